package dev.picket.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.faults.RecordedOperation.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Injects faults in sequence, and fails if the recorded history violates a guarantee. */
final class FaultRunner {
  static final long SEED = Long.getLong("faults.seed", 1);

  /**
   * The counts of one fault run.
   *
   * @param hitCount calls that were served from memory without a request to a server
   * @param writeCount writes that returned normally
   * @param inDoubtCount writes that threw, or whose worker was killed
   * @param linearizedCount calls that were checked for linearizability
   */
  record RunStatistics(
      long faultCount,
      long callCount,
      long hitCount,
      long writeCount,
      long inDoubtCount,
      long linearizedCount) {
    RunStatistics plus(RunStatistics other) {
      return new RunStatistics(
          faultCount + other.faultCount,
          callCount + other.callCount,
          hitCount + other.hitCount,
          writeCount + other.writeCount,
          inDoubtCount + other.inDoubtCount,
          linearizedCount + other.linearizedCount);
    }
  }

  private FaultRunner() {}

  static RunStatistics runFaults(
      Backend backend,
      int partitionCount,
      List<Fault> faults,
      int faultFreeMillis,
      Path directory,
      long seed) {
    List<Fault> shuffledFaults = new ArrayList<>(faults);
    Collections.shuffle(shuffledFaults, new Random(seed));
    try (backend;
        var cluster = new TestCluster(backend, partitionCount, directory, seed, Mutation.NONE)) {
      cluster.runWithoutFaults(faultFreeMillis);
      var timeline = new StringBuilder();
      for (Fault fault : shuffledFaults) {
        timeline.append("%d %s%n".formatted(System.nanoTime(), fault));
        fault.inject(cluster);
        // One fault in three is injected before the workers have recovered from the previous one.
        if (cluster.random.nextInt(3) > 0) {
          cluster.awaitWritable();
          cluster.runFor(300, 600);
        }
      }
      cluster.awaitWritable();
      HistoryChecker checker = cluster.stopAndCheckHistory();
      assertThat(checker.getViolations().stream().limit(10))
          .as(() -> "Seed %d%n%s%s".formatted(seed, timeline, cluster.getLogs()))
          .isEmpty();
      List<RecordedOperation> calls =
          cluster.readHistory().stream()
              .filter(
                  op -> op.kind() == Kind.CALL || op.kind() == Kind.INSERT || op.kind() == Kind.HIT)
              .toList();
      return new RunStatistics(
          shuffledFaults.size(),
          calls.size(),
          calls.stream().filter(op -> op.kind() == Kind.HIT).count(),
          calls.stream().filter(op -> op.isWrite() && op.hasReturned()).count(),
          calls.stream().filter(op -> op.isWrite() && !op.hasReturned()).count(),
          checker.getLinearizedCount());
    }
  }
}
