package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.ElectionRecords.Claim;
import dev.picket.internal.cql.ControlPartition;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.CqlClient;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each partition to one active epoch, even if Redis has two primaries. Each iteration writes
 * this instance's epochs to the control partition and then reads it, so of a permit for the old
 * leader and the election of a new one, at least one observes the other.
 */
public final class EpochElection implements PeriodicTask.Iteration {
  /** How long the probes fail before Scylla counts as down rather than overloaded. */
  private static final Duration OUTAGE_THRESHOLD = Duration.ofSeconds(3);

  /** Returns the consumer of the records from a read that starts after this call. */
  public interface ReadListener {
    Consumer<List<ControlRecord>> beginRead();
  }

  private final CqlClient cqlClient;
  private final ControlPartition control;
  private final String instanceName;
  private final ReadListener listener;
  private final Clock clock;
  private final ElectionRecords format;
  private final Partitioned<PartitionElection> elections;
  private volatile long failingSince = Clock.NEVER;

  public EpochElection(
      CqlClient cqlClient,
      ControlPartition control,
      String instanceName,
      Partitioned<Partition> partitions,
      ReadListener listener,
      Clock clock) {
    this.cqlClient = cqlClient;
    this.control = control;
    this.instanceName = instanceName;
    this.listener = listener;
    this.clock = clock;
    format = new ElectionRecords(instanceName, partitions.getCount());
    elections =
        partitions.map(partition -> new PartitionElection(partition, control, format, clock));
  }

  @Override
  public Duration run() {
    long start = clock.now();
    List<@Nullable Epoch> epochs =
        Lists.<PartitionElection, @Nullable Epoch>map(
            elections.all(), election -> election.partition.leaseState.getCurrentEpoch());
    // Before the read: an epoch that was active then, and is not the leader in it, has been
    // replaced.
    long[] terms = epochs.stream().mapToLong(epoch -> epoch == null ? 0 : epoch.term).toArray();
    Consumer<List<ControlRecord>> recordConsumer = listener.beginRead();
    List<ControlRecord> records;
    try {
      format.createClaims(epochs).forEach(control::probeWrite);
      records = control.probeReadAll();
    } catch (CacheException e) {
      for (int i = 0; i < epochs.size(); i++) {
        if (epochs.get(i) instanceof Epoch epoch) {
          elections
              .get(i)
              .partition
              .leaseState
              .extendReadPermit(epoch, start + PartitionElection.PERMIT_DURATION.toNanos());
        }
      }
      handleFailure(e, start);
      return PartitionElection.PERIOD.minusNanos(clock.now() - start);
    }
    failingSince = Clock.NEVER;
    recordConsumer.accept(records);
    if (!cqlClient.getHealth().isUp()) {
      setUnavailableReason(null);
      cqlClient.getHealth().markUp();
    }
    Partitioned<Map<String, Claim>> claims = format.parseClaims(records);
    List<Supplier<Duration>> steps = new ArrayList<>();
    for (int i = 0; i < epochs.size(); i++) {
      PartitionElection election = elections.get(i);
      long term = terms[i];
      election.updateObservations(claims.get(i));
      if (epochs.get(i) instanceof Epoch epoch
          && !election.tryRenewPermit(epoch, term, records, start)) {
        steps.add(() -> election.advance(epoch, term, records, start));
      }
    }
    // After all renewals, since a step can block.
    return steps.stream()
        .map(Supplier::get)
        .min(Comparator.naturalOrder())
        .orElseGet(() -> PartitionElection.PERIOD.minusNanos(clock.now() - start));
  }

  /** Records that an access to Scylla, which began at {@code start}, has failed. */
  public void handleFailure(CacheException cause, long start) {
    failingSince = Math.min(failingSince, start);
    if (!cqlClient.mayBeBusy(cause) || clock.now() - failingSince >= OUTAGE_THRESHOLD.toNanos()) {
      cqlClient.getHealth().markDown(cause.getCause() == null ? cause : cause.getCause());
      setUnavailableReason(String.valueOf(cause.getMessage()));
    }
  }

  private void setUnavailableReason(@Nullable String reason) {
    elections.all().forEach(election -> election.partition.leaseState.setUnavailableReason(reason));
  }

  /**
   * Reads whether no other instance has recently claimed an epoch in a partition of {@code
   * targets}.
   */
  public boolean areOtherInstancesInactive(List<Target> targets) {
    Map<Integer, BiPredicate<String, Claim>> testsByIndex = new HashMap<>();
    for (Target target : targets) {
      for (PartitionElection election : elections.select(target)) {
        testsByIndex.computeIfAbsent(
            election.partition.index, _ -> election.createInactivityTest());
      }
    }
    List<ControlRecord> records = new ArrayList<>();
    format.getClaimKinds().forEach(kind -> records.addAll(control.readRecords(kind)));
    records.removeIf(record -> record.name().equals(instanceName));
    Partitioned<Map<String, Claim>> claims = format.parseClaims(records);
    return testsByIndex.entrySet().stream()
        .allMatch(test ->
            claims.get(test.getKey()).entrySet().stream()
                .allMatch(claim -> test.getValue().test(claim.getKey(), claim.getValue())));
  }

  /** Whether every read of the control partition has failed for {@code duration}. */
  public boolean hasBeenFailingFor(Duration duration) {
    return clock.now() - failingSince >= duration.toNanos();
  }

  /** Call after the leases have ended. No later epoch then waits for this instance. */
  public void deleteInstanceRecords() {
    try {
      format.createDeletions().forEach(control::probeDelete);
    } catch (CacheUnavailableException _) {
      // The records become inactive, and then expire.
    }
  }
}
