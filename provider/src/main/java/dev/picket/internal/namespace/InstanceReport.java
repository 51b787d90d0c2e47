package dev.picket.internal.namespace;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What {@link InstanceProbe} has measured of another instance.
 *
 * @param name its ID, its process ID and its host
 * @param lease null if it is {@code DISCONNECTED}
 * @param heartbeatsPerSecond in its slowest partition; null if it joined during the measurement
 * @param medianAck how long it took to acknowledge a revocation; null if it had no lease, as is
 *     {@code maxAck}
 * @param pendingRevocationCount the revocations that its last heartbeats did not report as applied
 * @param entryCount the size of its near caches
 */
public record InstanceReport(
    String name,
    State state,
    @Nullable Lease lease,
    @Nullable Double heartbeatsPerSecond,
    @Nullable Duration medianAck,
    @Nullable Duration maxAck,
    long pendingRevocationCount,
    long entryCount) {
  /** The instance's effect on writers. */
  public enum State {
    OK,
    /** It delays the writers of the keys that it shares. */
    SLOW,
    /** It sends heartbeats, but has lost its lease. */
    NO_LEASE,
    /** It has sent no heartbeat during the measurement. */
    STALLED,
    /** Only Scylla lists it. */
    DISCONNECTED
  }

  /** The lease as Redis records it. An instance has the last of those of its partitions. */
  public enum Lease {
    OFF,
    HELD,
    LOST
  }
}
