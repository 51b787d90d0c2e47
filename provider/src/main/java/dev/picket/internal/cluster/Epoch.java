package dev.picket.internal.cluster;

import dev.picket.internal.redis.StreamEntry;
import dev.picket.internal.util.Clock;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An uninterrupted lifetime of a namespace's state in Redis. Objects are compared by identity: an
 * instance that left an epoch and rejoined it has missed revocations.
 */
public final class Epoch {
  /**
   * Part of every Redis key, and the prefix of every epoch ID. Releases with different protocols
   * therefore have different epochs, of which only one is active.
   */
  public static final String PROTOCOL_VERSION = "v3";

  private final String id;

  /** An instant at which the epoch had already begun. */
  final long firstSeenAt;

  /** The time from which this epoch's tokens are issued. */
  public final TokenClock tokenClock;

  /** This instance's member ID, or 0 if it uses no leases and therefore is no sharer. */
  volatile long sharerId;

  /** A position that the epoch is known to have reached. */
  final AtomicLong lastPosition = new AtomicLong();

  /** The number of this instance's last request that the state is known to have recorded. */
  volatile long lastRequestNumber;

  /** The election term under which the epoch became active, or 0 before that. */
  volatile long term;

  /** The address of the server that has the state. */
  volatile String primaryAddress = "";

  /** Whether, at the last heartbeat, rows in Redis awaited reclamation. */
  public volatile boolean hasInvalidRows;

  volatile long readPermitDeadline = Clock.PAST;
  volatile long lockPermitDeadline = Clock.PAST;
  volatile StreamEntry.Id lastEventId = new StreamEntry.Id(0, 0);

  Epoch(String id, Clock clock) {
    this.id = id;
    firstSeenAt = clock.now();
    tokenClock = new TokenClock(clock);
  }

  public String getId() {
    return id;
  }

  public boolean hasBeenActivated() {
    return term > 0;
  }

  /** Records that the epoch has reached {@code position}. */
  public Fence advanceTo(long position) {
    lastPosition.accumulateAndGet(position, Math::max);
    return new Fence(this, position);
  }

  synchronized void advanceLastEventId(StreamEntry.Id eventId) {
    if (eventId.minor() > lastEventId.minor()) {
      lastEventId = eventId;
    }
  }

  /** Whether {@code entry} was written in this epoch, whose ID is then its first value. */
  boolean owns(StreamEntry entry) {
    return entry.getString(0).equals(id);
  }
}
