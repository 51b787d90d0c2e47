package dev.picket.internal.namespace;

import static java.util.stream.Collectors.groupingBy;

import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.namespace.InstanceReport.Lease;
import dev.picket.internal.namespace.InstanceReport.State;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of a namespace's instances. It times revocations of a cache that no instance has,
 * which take the path of a writer's and invalidate nothing.
 */
final class InstanceProbe {
  private static final Target UNUSED_CACHE = Target.ofCache("$picket.probe");
  private static final Duration ITERATION_INTERVAL = Duration.ofMillis(100);
  private static final int MIN_ITERATION_COUNT = 3;

  /** An acknowledgement's median and maximum, after this instance's own round trips to Redis. */
  private static final Duration SLOW_MEDIAN = Duration.ofMillis(20);

  private static final Duration SLOW_MAX = Duration.ofMillis(500);

  /** One to send the revocation, one to signal it, and one to read the acknowledgement. */
  private static final int OWN_ROUND_TRIP_COUNT = 3;

  private record Sample(Member member, int partitionIndex, long takenAt) {}

  private final Partitioned<Partition> partitions;
  private final Executor executor;
  private final List<Duration> roundTripTimes = new ArrayList<>();
  private final Map<String, List<Duration>> ackTimesByName = new ConcurrentHashMap<>();

  InstanceProbe(Partitioned<Partition> partitions, Executor executor) {
    this.partitions = partitions;
    this.executor = executor;
  }

  /** Reports every instance that is a member once {@code duration} has passed. */
  List<InstanceReport> measureInstances(Duration duration) {
    Map<String, List<Sample>> before = takeSamples();
    var deadline = Deadline.after(duration);
    for (int iteration = 0; iteration < MIN_ITERATION_COUNT || !deadline.isExpired(); iteration++) {
      measureAcks(partitions.get(iteration % partitions.getCount()));
      LockSupport.parkNanos(ITERATION_INTERVAL.toNanos());
    }
    List<InstanceReport> reports = new ArrayList<>();
    takeSamples()
        .forEach((name, after) ->
            reports.add(createReport(name, before.getOrDefault(name, List.of()), after)));
    return reports;
  }

  private Map<String, List<Sample>> takeSamples() {
    List<Sample> samples = new ArrayList<>();
    for (Partition partition : partitions.all()) {
      for (Member member : readMembers(partition, getLastPosition(partition))) {
        samples.add(new Sample(member, partition.index, System.nanoTime()));
      }
    }
    return samples.stream().collect(groupingBy(sample -> sample.member.name()));
  }

  /** Needs no permit to lock, so that the probe also works while Scylla is down. */
  private static Fence getLastPosition(Partition partition) {
    return partition.leaseState.getLastPosition() instanceof Fence position
        ? position
        : new Fence(partition.leaseState.awaitWritableEpoch(), 0);
  }

  private List<Member> readMembers(Partition partition, Fence position) {
    long start = System.nanoTime();
    Map<String, Member> members = Member.readAll(partition, position.epoch());
    roundTripTimes.add(Duration.ofNanos(System.nanoTime() - start));
    return List.copyOf(members.values());
  }

  private void measureAcks(Partition partition) {
    Fence position = getLastPosition(partition);
    Tasks.runForEach(
        Lists.filter(readMembers(partition, position), member -> member.lease() == Lease.HELD),
        executor,
        member -> {
          long start = System.nanoTime();
          partition.sender.revokeSharers(position, Map.of(UNUSED_CACHE, Set.of(member.id())));
          Duration ackTime = Duration.ofNanos(System.nanoTime() - start);
          ackTimesByName.computeIfAbsent(member.name(), _ -> new ArrayList<>()).add(ackTime);
        });
  }

  private InstanceReport createReport(String name, List<Sample> before, List<Sample> after) {
    List<Member> members = Lists.map(after, Sample::member);
    Lease lease = Collections.max(Lists.map(members, Member::lease));
    Double heartbeatRate = computeHeartbeatRate(before, after);
    List<Duration> ackTimes = ackTimesByName.getOrDefault(name, List.of());
    State state;
    if (heartbeatRate != null && heartbeatRate == 0) {
      state = State.STALLED;
    } else if (isSlow(ackTimes)) {
      state = State.SLOW;
    } else {
      // An instance that has just joined gets its lease with its second heartbeat.
      state = lease == Lease.LOST && heartbeatRate != null ? State.NO_LEASE : State.OK;
    }
    return new InstanceReport(
        name,
        state,
        lease,
        heartbeatRate,
        ackTimes.isEmpty() ? null : Lists.getMedian(ackTimes),
        ackTimes.isEmpty() ? null : Collections.max(ackTimes),
        members.stream().mapToLong(Member::pendingRevocationCount).sum(),
        members.stream().mapToLong(Member::entryCount).sum());
  }

  private boolean isSlow(List<Duration> ackTimes) {
    Duration ownTime = Lists.getMedian(roundTripTimes).multipliedBy(OWN_ROUND_TRIP_COUNT);
    return !ackTimes.isEmpty()
        && (Lists.getMedian(ackTimes).minus(ownTime).compareTo(SLOW_MEDIAN) > 0
            || Collections.max(ackTimes).minus(ownTime).compareTo(SLOW_MAX) > 0);
  }

  private static @Nullable Double computeHeartbeatRate(List<Sample> before, List<Sample> after) {
    Map<Integer, Sample> firstByPartition = new HashMap<>();
    before.forEach(sample -> firstByPartition.put(sample.partitionIndex, sample));
    List<Double> rates = new ArrayList<>();
    for (Sample last : after) {
      if (firstByPartition.get(last.partitionIndex) instanceof Sample first) {
        long heartbeatCount = last.member.heartbeatNumber() - first.member.heartbeatNumber();
        rates.add(heartbeatCount * 1e9 / (last.takenAt - first.takenAt));
      }
    }
    return rates.isEmpty() ? null : Collections.min(rates);
  }
}
