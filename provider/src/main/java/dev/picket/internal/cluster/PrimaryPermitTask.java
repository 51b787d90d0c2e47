package dev.picket.internal.cluster;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.redis.PrimaryQuorum;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Replaces {@link EpochElection} with Redis alone. It permits a partition's epoch while a majority
 * of the sentinels, or of a cluster's primaries, name its server as the primary. It activates a new
 * epoch only after the leases and permits of an earlier one have expired.
 */
public final class PrimaryPermitTask implements PeriodicTask.Iteration {
  private static final System.Logger LOG = System.getLogger(PrimaryPermitTask.class.getName());
  private static final Duration PERIOD = Duration.ofMillis(250);
  private static final Duration ACTIVATION_PERIOD = Duration.ofMillis(50);

  /** How long an iteration permits the use of its epoch, counted from its start. */
  private static final Duration PERMIT_DURATION = Duration.ofSeconds(2);

  private static final Duration PERMIT_AND_MARGIN = PERMIT_DURATION.plusMillis(200);

  private final List<Candidate> candidates;
  private final @Nullable PrimaryQuorum quorum;
  private final Clock clock;

  /** {@code quorum} is null for a single server, which has no voters. */
  public PrimaryPermitTask(
      Partitioned<Partition> partitions, @Nullable PrimaryQuorum quorum, Clock clock) {
    candidates = Lists.map(partitions.all(), Candidate::new);
    this.quorum = quorum;
    this.clock = clock;
  }

  @Override
  public Duration run() {
    long start = clock.now();
    Map<Integer, Candidate> unconfirmed = new HashMap<>();
    Map<Integer, String> primariesBySlot = new HashMap<>();
    for (Candidate candidate : candidates) {
      candidate.epoch = candidate.leaseState.getCurrentEpoch();
      if (candidate.epoch != null) {
        unconfirmed.put(candidate.session.keys.slot, candidate);
        primariesBySlot.put(candidate.session.keys.slot, candidate.epoch.primaryAddress);
      }
    }
    List<Candidate> inactive = new ArrayList<>();
    IntConsumer onConfirmed =
        slot -> {
          Candidate candidate = requireNonNull(unconfirmed.remove(slot));
          if (!candidate.tryGrantPermit(start)) {
            inactive.add(candidate);
          }
        };
    confirmPrimaries(primariesBySlot, onConfirmed);
    unconfirmed.values().forEach(candidate -> candidate.recordMissingMajority(start));
    // Last, since a script can block.
    return inactive.stream()
        .map(candidate -> candidate.tryActivate(start))
        .min(Comparator.naturalOrder())
        .orElse(PERIOD);
  }

  private void confirmPrimaries(Map<Integer, String> primariesBySlot, IntConsumer onConfirmed) {
    if (quorum == null || primariesBySlot.isEmpty()) {
      primariesBySlot.keySet().forEach(onConfirmed::accept);
    } else {
      quorum.confirmPrimaries(primariesBySlot, onConfirmed);
    }
  }

  /** One partition's progress towards a permit. */
  private final class Candidate {
    final RedisSession session;
    final LeaseState leaseState;

    /** The epoch at the start of the current iteration. */
    @Nullable Epoch epoch;

    /** The last epoch that a majority confirmed, and when one first did. */
    private @Nullable Epoch confirmedEpoch;

    private long firstConfirmedAt;
    private long unconfirmedSince = Clock.NEVER;

    Candidate(Partition partition) {
      session = partition.session;
      leaseState = partition.leaseState;
    }

    void recordMissingMajority(long start) {
      unconfirmedSince = Math.min(unconfirmedSince, start);
      if (start - unconfirmedSince >= PERMIT_DURATION.toNanos()) {
        String reason =
            "No majority of the sentinels or cluster primaries names %s as the primary"
                .formatted(requireNonNull(epoch).primaryAddress);
        if (leaseState.isActivationPending()) {
          LOG.log(System.Logger.Level.WARNING, reason + ", so reads miss and writes throw");
        }
        leaseState.setUnavailableReason(reason);
      }
    }

    /** Records a confirmation. Returns false if the epoch is not active yet. */
    boolean tryGrantPermit(long start) {
      Epoch confirmed = requireNonNull(epoch);
      unconfirmedSince = Clock.NEVER;
      leaseState.setUnavailableReason(null);
      if (confirmed.hasBeenActivated()) {
        leaseState.grantPermit(
            confirmed, quorum == null ? Clock.NEVER : start + PERMIT_DURATION.toNanos());
        return true;
      }
      if (!confirmed.equals(confirmedEpoch)) {
        confirmedEpoch = confirmed;
        firstConfirmedAt = clock.now();
      }
      return false;
    }

    /** Returns the delay before the next iteration. */
    Duration tryActivate(long start) {
      // A former primary can still grant leases, but no majority renews its permits.
      Duration wait = quorum == null ? LeaseState.LEASE_AND_MARGIN : PERMIT_AND_MARGIN;
      if (start - firstConfirmedAt < wait.toNanos()) {
        return ACTIVATION_PERIOD;
      }
      try {
        requireNonNull(epoch).term =
            session.createCall(Script.ACTIVATE_EPOCH, epoch, 1).executeExpectingOk().readLong();
        return Duration.ZERO;
      } catch (CacheUnavailableException _) {
        return ACTIVATION_PERIOD;
      }
    }
  }
}
