package dev.picket.internal.cluster;

import dev.picket.internal.redis.RedisConnection.StreamAppend;
import dev.picket.internal.redis.StreamEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Applies and acknowledges the revocations that are sent to one member, and receives the
 * acknowledgements of its own. Only the heartbeat thread uses it.
 */
final class Inbox {
  private static final int MAX_ACK_COUNT = 256;

  // The indexes of a revocation's values. See send_revocations.lua.
  private static final int CACHE = 1;
  private static final int DIGESTS = 2;
  private static final int POSITION = 3;
  private static final int SENDER = 4;
  private static final int PREVIOUS_CHECKSUM = 5;
  private static final int CHECKSUM = 6;

  // The indexes of an acknowledgement's values.
  private static final int MEMBER_ID = 1;
  private static final int APPLIED_NUMBER = 2;

  /** The member ID of a signal. See {@code signal.lua}. */
  private static final long NO_MEMBER = 0;

  final Epoch epoch;
  final long memberId;
  final String key;
  final String acksKey;

  /** The last entry of {@code acksKey} that has been read. */
  StreamEntry.Id lastAckId = new StreamEntry.Id(0, 0);

  private final RedisKeys keys;
  private final NearCaches nearCaches;
  private final RevocationSender sender;
  private final Set<String> unacknowledgedSenders = new HashSet<>();
  private long appliedNumber;
  private long appliedChecksum;
  private boolean signalled;

  Inbox(
      Epoch epoch,
      long memberId,
      RedisSession session,
      NearCaches nearCaches,
      RevocationSender sender) {
    this.epoch = epoch;
    this.memberId = memberId;
    this.nearCaches = nearCaches;
    this.sender = sender;
    keys = session.keys;
    key = keys.getInboxKey(epoch, memberId);
    acksKey = keys.getAcksKey(session.instanceId);
  }

  long getAppliedNumber() {
    return appliedNumber;
  }

  long getAppliedChecksum() {
    return appliedChecksum;
  }

  StreamEntry.Id getLastAppliedId() {
    return new StreamEntry.Id(appliedNumber, 1);
  }

  /**
   * Adds the pending acknowledgements, for the senders' streams in the partition of {@code anchor}.
   */
  void drainAcks(Inbox anchor, List<StreamAppend> acks) {
    for (String instanceId : unacknowledgedSenders) {
      List<Object> fields =
          List.of("epoch", epoch.getId(), "member", memberId, "applied", appliedNumber);
      acks.add(new StreamAppend(anchor.keys.getAcksKey(instanceId), MAX_ACK_COUNT, fields));
    }
    unacknowledgedSenders.clear();
  }

  /** Takes an acknowledgement or a signal, and ignores it unless it is for this inbox's epoch. */
  void receiveAck(StreamEntry ack) {
    if (!epoch.owns(ack)) {
      return;
    }
    if (ack.getLong(MEMBER_ID) == NO_MEMBER) {
      signalled = true;
    } else {
      sender.recordAck(epoch, ack.getLong(MEMBER_ID), ack.getLong(APPLIED_NUMBER));
    }
  }

  /** Returns whether a writer has signalled a revocation since the last call. */
  boolean pollSignal() {
    boolean result = signalled;
    signalled = false;
    return result;
  }

  /**
   * Applies every revocation up to {@code sentNumber}, by emptying the near caches if {@code
   * revocations} lacks one. Returns false in that case.
   */
  boolean catchUp(List<StreamEntry> revocations, long sentNumber, long sentChecksum) {
    applyRevocations(revocations);
    if (appliedNumber >= sentNumber) {
      return true;
    }
    nearCaches.invalidateAll();
    appliedNumber = sentNumber;
    appliedChecksum = sentChecksum;
    return false;
  }

  /** Applies {@code revocations} up to the first gap, and returns whether there was none. */
  boolean applyRevocations(List<StreamEntry> revocations) {
    for (StreamEntry entry : revocations) {
      try {
        if (!epoch.owns(entry)
            || entry.id().major() != appliedNumber + 1
            || entry.getLong(PREVIOUS_CHECKSUM) != appliedChecksum) {
          return false;
        }
        Fence revocation = epoch.advanceTo(entry.getLong(POSITION));
        for (Target target : Target.parseAll(entry.getString(CACHE), entry.getString(DIGESTS))) {
          nearCaches.revoke(target, revocation);
        }
        appliedChecksum = entry.getLong(CHECKSUM);
      } catch (IllegalArgumentException _) {
        // A corrupt entry is a gap.
        return false;
      }
      appliedNumber++;
      unacknowledgedSenders.add(entry.getString(SENDER));
    }
    return true;
  }
}
