package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.ServerHealth;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Holds an instance's epoch and lease, which come from its {@link Membership} in one partition, and
 * its permit to use that epoch, which comes from {@link EpochElection} or {@link
 * PrimaryPermitTask}. Other packages can only read it.
 */
public final class LeaseState {
  /** How long a heartbeat allows reads from memory, counted from before it was sent. */
  static final Duration LEASE = Duration.ofSeconds(1);

  /** The duration of a lease on another instance's clock, whose rate may differ. */
  static final Duration LEASE_AND_MARGIN = LEASE.plusMillis(100);

  /** The maximum time that a new epoch takes to become active while both servers respond. */
  static final Duration ACTIVATION_TIMEOUT = Duration.ofSeconds(6);

  private static final Duration MAX_BACKOFF = Duration.ofMillis(10);

  final ServerHealth health;
  private final Clock clock;
  private volatile @Nullable Epoch epoch;
  private volatile @Nullable String unavailableReason;
  private volatile long leaseDeadline = Clock.PAST;
  private volatile int generation;
  private long heartbeatDeadline = Clock.PAST;
  private boolean closed;

  public LeaseState(String redisName, Clock clock) {
    health = new ServerHealth(redisName);
    this.clock = clock;
  }

  /** Returns the end of the lease. Read it before looking up a near cache entry. */
  public long getLeaseDeadline() {
    return leaseDeadline;
  }

  /** Whether near cache entries may be served. Call it before looking one up. */
  public boolean hasLease() {
    return clock.now() < leaseDeadline;
  }

  /** Returns the sharer directory's generation. Read it after the lease, which it qualifies. */
  public int getGeneration() {
    return generation;
  }

  /** Whether the lease covers entries that were registered in {@code registeredIn}. */
  public boolean coversGeneration(int registeredIn) {
    return registeredIn >= generation - 1;
  }

  /** Returns the lowest generation that can be read under a lease from any heartbeat so far. */
  synchronized int getMinLeasedGeneration() {
    return clock.now() < heartbeatDeadline ? generation : Integer.MAX_VALUE;
  }

  /** Call it before {@link #setHeartbeatDeadline} extends the lease. */
  void setGeneration(int current) {
    generation = current;
  }

  /** Returns the epoch of the last heartbeat, or null if that failed. */
  public @Nullable Epoch getCurrentEpoch() {
    return health.isUp() ? epoch : null;
  }

  /** Returns the current epoch if its fences may be used. */
  public @Nullable Epoch getReadableEpoch() {
    Epoch current = getCurrentEpoch();
    return current != null && clock.now() < current.readPermitDeadline ? current : null;
  }

  /** Returns a position that the epoch has reached, without calling Redis, or null in an outage. */
  public @Nullable Fence getLastPosition() {
    Epoch current = getCurrentEpoch();
    return current == null ? null : new Fence(current, current.lastPosition.get());
  }

  /** Returns the health of Redis, for components that keep rows there. */
  public ServerHealth getRedisHealth() {
    return health;
  }

  public boolean canLock() {
    return getCurrentEpoch() instanceof Epoch current && clock.now() < current.lockPermitDeadline;
  }

  /** Returns why Redis is unavailable, or null. */
  public @Nullable String getRedisProblem() {
    return health.getFailureReason();
  }

  /** Returns why no permit is expected although Redis responds, or null. */
  public @Nullable String getUnavailableReason() {
    return unavailableReason;
  }

  /** Whether a missing permit is expected within {@code ACTIVATION_TIMEOUT}. */
  public boolean isActivationPending() {
    return health.isUp() && unavailableReason == null;
  }

  /** Returns the epoch once its locks may be used. Throws immediately in an outage. */
  public Epoch awaitWritableEpoch() {
    Deadline deadline = null;
    while (true) {
      health.checkAvailable();
      Epoch current = epoch;
      if (current != null && clock.now() < current.lockPermitDeadline) {
        return current;
      }
      if (unavailableReason instanceof String reason) {
        throw new CacheUnavailableException(reason);
      }
      deadline = deadline == null ? Deadline.after(ACTIVATION_TIMEOUT) : deadline;
      if (!deadline.backOff(MAX_BACKOFF)) {
        throw new CacheUnavailableException(
            "No epoch became active within %d s".formatted(ACTIVATION_TIMEOUT.toSeconds()));
      }
    }
  }

  /** Throws unless {@code expected} is the only active epoch, as it then has been throughout. */
  public void checkEpochActive(Epoch expected) {
    if (!expected.equals(epoch) || !expected.equals(awaitWritableEpoch())) {
      throw createEpochEndedException();
    }
  }

  static CacheUnavailableException createEpochEndedException() {
    return new CacheUnavailableException(
        "The epoch ended during the call: Redis lost its state, or became unreachable");
  }

  synchronized void grantPermit(Epoch permitted, long expiresAt) {
    permitted.readPermitDeadline = expiresAt;
    permitted.lockPermitDeadline = expiresAt;
    setUnavailableReason(null);
    updateLeaseDeadline();
  }

  /** Keeps leases and fences usable while Scylla is unreachable, if they were before. */
  synchronized void extendReadPermit(Epoch permitted, long expiresAt) {
    if (permitted.readPermitDeadline != Clock.PAST) {
      permitted.readPermitDeadline = expiresAt;
      updateLeaseDeadline();
    }
  }

  /** Sets why no permit is expected. Null means that one is. */
  synchronized void setUnavailableReason(@Nullable String reason) {
    unavailableReason = closed ? unavailableReason : reason;
  }

  synchronized void revokePermit(@Nullable Epoch ended) {
    if (ended != null && epoch instanceof Epoch current && current.getId().equals(ended.getId())) {
      current.readPermitDeadline = Clock.PAST;
      current.lockPermitDeadline = Clock.PAST;
      updateLeaseDeadline();
    }
  }

  synchronized void setEpoch(@Nullable Epoch next) {
    epoch = closed ? null : next;
    setHeartbeatDeadline(Clock.PAST);
  }

  synchronized void setHeartbeatDeadline(long expiresAt) {
    heartbeatDeadline = expiresAt;
    updateLeaseDeadline();
  }

  /** Ends the lease permanently. */
  synchronized void close() {
    unavailableReason = "The cache manager is closed";
    closed = true;
    setEpoch(null);
  }

  private void updateLeaseDeadline() {
    Epoch current = epoch;
    leaseDeadline =
        current == null ? Clock.PAST : Math.min(heartbeatDeadline, current.readPermitDeadline);
  }
}
