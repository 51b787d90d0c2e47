package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.ElectionRecords.Claim;
import dev.picket.internal.cluster.ElectionRecords.Leader;
import dev.picket.internal.cql.ControlPartition;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.util.Clock;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** This instance's part in one partition's election. {@link EpochElection} supplies the records. */
final class PartitionElection {
  static final Duration PERIOD = Duration.ofMillis(500);

  /** How long an iteration permits the use of its epoch, counted from its start. */
  static final Duration PERMIT_DURATION = Duration.ofSeconds(2);

  private static final System.Logger LOG = System.getLogger(EpochElection.class.getName());
  private static final Duration ACTIVATION_PERIOD = Duration.ofMillis(50);

  /** After this long without a new claim, an instance has neither a permit nor a lease. */
  private static final Duration INACTIVITY_TIMEOUT =
      PERMIT_DURATION.plus(LeaseState.LEASE_AND_MARGIN);

  private record ClaimObservation(Claim claim, long observedAt) {
    boolean isInactiveAt(long instant) {
      return instant - observedAt >= INACTIVITY_TIMEOUT.toNanos();
    }
  }

  /** When this instance first read that its epoch is the leader. */
  private record LeaderObservation(Leader leader, long since) {}

  final Partition partition;
  private final LeaseState leaseState;
  private final ControlPartition control;
  private final ElectionRecords format;
  private final Clock clock;
  private volatile Map<String, ClaimObservation> observations = Map.of();
  private @Nullable LeaderObservation leaderObservation;
  private @Nullable Epoch blockedEpoch;

  /** An epoch that had begun before the partition's first election, so that no lease is older. */
  private @Nullable Epoch initialEpoch;

  PartitionElection(
      Partition partition, ControlPartition control, ElectionRecords format, Clock clock) {
    this.partition = partition;
    this.control = control;
    this.format = format;
    this.clock = clock;
    leaseState = partition.leaseState;
  }

  void updateObservations(Map<String, Claim> claims) {
    Map<String, ClaimObservation> next = new HashMap<>();
    claims.forEach((name, claim) -> {
      ClaimObservation previous = observations.get(name);
      boolean unchanged = previous != null && previous.claim.equals(claim);
      next.put(name, unchanged ? previous : new ClaimObservation(claim, clock.now()));
    });
    observations = next;
  }

  /**
   * Returns a test of whether a claim that is read later has been unchanged for the timeout now.
   */
  BiPredicate<String, Claim> createInactivityTest() {
    long now = clock.now();
    Map<String, ClaimObservation> snapshot = observations;
    return (name, claim) ->
        snapshot.get(name) instanceof ClaimObservation observation
            && observation.claim.equals(claim)
            && observation.isInactiveAt(now);
  }

  /** Whether no instance whose epoch ID matches can have had a permit at {@code instant}. */
  private boolean areInstancesInactive(Predicate<String> epochFilter, long instant) {
    return observations.values().stream()
        .allMatch(observation ->
            !epochFilter.test(observation.claim.epochId()) || observation.isInactiveAt(instant));
  }

  /** Permits {@code epoch}, if it still leads in the {@code term} in which it became active. */
  boolean tryRenewPermit(Epoch epoch, long term, List<ControlRecord> records, long start) {
    if (!new Leader(format.getElectionId(epoch), term)
        .equals(format.findLeader(records, partition.index))) {
      return false;
    }
    leaseState.grantPermit(epoch, start + PERMIT_DURATION.toNanos());
    return true;
  }

  /** For an epoch without a permit. Returns the delay before the next iteration. */
  Duration advance(Epoch epoch, long term, List<ControlRecord> records, long start) {
    try {
      if (term == 0) {
        return runElection(epoch, records, start);
      }
      LOG.log(
          Level.WARNING, "Ending epoch %s: another epoch has replaced it".formatted(epoch.getId()));
      leaseState.revokePermit(epoch);
      partition.session.createCall(Script.END_EPOCH, epoch).execute();
    } catch (CacheUnavailableException _) {
      // The next iteration tries again.
    }
    return ACTIVATION_PERIOD;
  }

  private Duration runElection(Epoch epoch, List<ControlRecord> records, long start) {
    String epochId = format.getElectionId(epoch);
    Leader leader = format.findLeader(records, partition.index);
    if (leader != null && leader.epochId().equals(epochId)) {
      leaseState.setUnavailableReason(null);
      if (leaderObservation == null || !leaderObservation.leader.equals(leader)) {
        leaderObservation = new LeaderObservation(leader, clock.now());
        return Duration.ZERO;
      } else if ((epoch.equals(initialEpoch)
              || start - epoch.firstSeenAt >= LeaseState.LEASE_AND_MARGIN.toNanos())
          && (start - leaderObservation.since >= INACTIVITY_TIMEOUT.toNanos()
              || areInstancesInactive(
                  other -> !other.isEmpty() && !other.equals(epochId), start))) {
        var call = partition.session.createCall(Script.ACTIVATE_EPOCH, epoch, leader.term());
        epoch.term = call.executeExpectingOk().readLong();
        return Duration.ZERO;
      }
    } else if (leader == null || areInstancesInactive(leader.epochId()::equals, start)) {
      initialEpoch = leader == null ? epoch : null;
      control.probeWrite(format.createProposal(records, partition.index, epoch));
    } else if (start - epoch.firstSeenAt
        >= LeaseState.ACTIVATION_TIMEOUT.minus(PERMIT_DURATION).toNanos()) {
      String reason =
          "Other instances use this namespace through another Redis primary, release or partition"
              + " count, so this one may not write. Has Redis split, or does picket.redis.url differ"
              + " between instances?";
      leaseState.setUnavailableReason(reason);
      if (!epoch.equals(blockedEpoch)) {
        blockedEpoch = epoch;
        LOG.log(Level.ERROR, reason);
      }
      return PERIOD;
    } else {
      leaseState.setUnavailableReason(null);
    }
    return ACTIVATION_PERIOD;
  }
}
