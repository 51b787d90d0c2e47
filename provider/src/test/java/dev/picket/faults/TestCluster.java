package dev.picket.faults;

import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.testkit.support.Polling.await;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.faults.RecordedOperation.Kind;
import dev.picket.faults.RecordedOperation.Outcome;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.ProxiedServers;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Three workers on one namespace, the last with leases off, and the times of the faults that
 * affected them.
 */
final class TestCluster implements AutoCloseable {
  /** Small, so that the workload's new keys begin a directory generation every few seconds. */
  private static final int DIRECTORY_SIZE = 50;

  private static final int WORKER_COUNT = 3;
  private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(2);

  /**
   * The time that a worker has, once it can write again, to recover its in-doubt keys or store
   * in-doubt records.
   */
  private static final Duration IN_DOUBT_PERSIST_TIME = Duration.ofSeconds(2);

  private static final Duration RECOVERY_TIMEOUT = Duration.ofSeconds(20);

  /** One worker's settings and proxies, which its replacement reuses after a kill. */
  final class WorkerSlot {
    final ProxiedServers proxies;
    private final Properties settings;
    ChildJvm jvm;
    private int workerId;

    private WorkerSlot(String leases) {
      proxies = backend instanceof Backend.Proxied ? backend.getServers().proxied() : null;
      settings =
          proxies == null
              ? backend.createWorkerSettings(namespace, slots.size())
              : proxies.settings(namespace);
      settings.setProperty("picket.leases", leases);
      settings.setProperty("picket.redis.partitions", "" + partitionCount);
      settings.setProperty("picket.directory-size", "" + DIRECTORY_SIZE);
      // The second worker writes without the row cache, as an earlier release does.
      settings.setProperty("picket.row-cache-size", slots.size() == 1 ? "none" : "64M");
      start();
    }

    private void start() {
      workerId = ++workersStarted;
      jvm =
          ChildJvm.of(Worker.class)
              .jvmOptions("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
              .properties(settings)
              .arguments("" + workerId, directory.toString(), "" + seed, mutation.name())
              .start();
    }

    void kill() {
      jvm.kill();
      killedAt.put(workerId, System.nanoTime());
      long cutoff = System.nanoTime() - IN_DOUBT_PERSIST_TIME.toNanos();
      long lastRecovery =
          recoveryTimes.stream().filter(time -> time < cutoff).reduce(Long.MIN_VALUE, Math::max);
      unrecoveredSince.put(workerId, lastRecovery);
    }

    void restart() {
      jvm.close();
      start();
      assertDone(jvm.ask("run", COMMAND_TIMEOUT));
    }

    void putManyKeys() {
      assertDone(jvm.ask("bulk", COMMAND_TIMEOUT));
    }

    void fillDirectoryGeneration() {
      assertDone(jvm.ask("register " + DIRECTORY_SIZE, COMMAND_TIMEOUT));
    }

    void skewClock(long millis) {
      assertDone(jvm.ask("skew " + millis));
    }
  }

  final Backend backend;
  final Random random;
  final List<WorkerSlot> slots = new ArrayList<>();
  final List<Interval> clockSkews = new ArrayList<>();
  final String namespace = "faults-" + UUID.randomUUID();
  final int partitionCount;

  private final Path directory;
  private final long seed;
  private final Mutation mutation;
  private final Map<Integer, Long> killedAt = new HashMap<>();
  private final Map<Integer, Long> unrecoveredSince = new HashMap<>();
  private final List<Long> recoveryTimes = new ArrayList<>();
  private int workersStarted;
  private long faultFreeUntil = Long.MIN_VALUE;
  private long rowsDurableSince = Long.MIN_VALUE;

  TestCluster(Backend backend, int partitionCount, Path directory, long seed, Mutation mutation) {
    this.partitionCount = partitionCount;
    this.backend = backend;
    this.directory = directory;
    this.seed = seed;
    this.mutation = mutation;
    random = new Random(seed);
    for (int i = 1; i <= WORKER_COUNT; i++) {
      slots.add(new WorkerSlot(i < WORKER_COUNT ? "on" : "off"));
    }
    broadcastCommand("recover");
    broadcastCommand("run");
  }

  WorkerSlot pickWorker() {
    return slots.get(random.nextInt(WORKER_COUNT));
  }

  WorkerSlot pickWorkerWithLeases() {
    return slots.get(random.nextInt(WORKER_COUNT - 1));
  }

  /** Blocks for a random time from {@code minMillis} to {@code maxMillis} while the workers run. */
  void runFor(int minMillis, int maxMillis) {
    sleep(Duration.ofMillis(random.nextInt(minMillis, maxMillis + 1)));
  }

  /**
   * Runs the workload for {@code millis}. Must precede the first fault: these calls are checked for
   * linearizability.
   */
  void runWithoutFaults(int millis) {
    runFor(millis, millis);
    broadcastCommand("pause");
    faultFreeUntil = System.nanoTime();
    broadcastCommand("run");
  }

  /** Waits until every worker can write again. */
  void awaitWritable() {
    broadcastCommand("recover");
    recoveryTimes.add(System.nanoTime());
    if (rowsDurableSince == Long.MAX_VALUE) {
      rowsDurableSince = recoveryTimes.getLast();
    }
  }

  /** Allows the loss of every write that starts before the next {@link #awaitWritable} returns. */
  void recordRowLoss() {
    rowsDurableSince = Long.MAX_VALUE;
  }

  private void broadcastCommand(String command) {
    slots.forEach(slot -> slot.jvm.send(command));
    slots.forEach(slot -> assertDone(slot.jvm.receive(COMMAND_TIMEOUT)));
  }

  // Any other line would misalign commands and replies, and a pause would appear complete while
  // calls still ran.
  private static void assertDone(String reply) {
    assertThat(reply).isEqualTo("done");
  }

  /** Returns the operations recorded so far, including those in progress. */
  List<RecordedOperation> readHistory() {
    return new HistoryLog(directory)
        .readOperations().stream()
            .map(op ->
                op.outcome() == Outcome.UNFINISHED && killedAt.containsKey(op.worker())
                    ? op.withEndTime(killedAt.get(op.worker()))
                    : op)
            .toList();
  }

  /** Pauses the workers, checks the history so far, and resumes them. */
  HistoryChecker checkCurrentHistory() {
    broadcastCommand("pause");
    var checker = checkHistory(readHistory());
    broadcastCommand("run");
    return checker;
  }

  /**
   * Pauses the workers, and checks the history together with the values that a new instance reads.
   */
  HistoryChecker stopAndCheckHistory() {
    broadcastCommand("pause");
    List<RecordedOperation> history = readHistory();
    var checker = new AtomicReference<HistoryChecker>();
    try {
      await()
          .atMost(RECOVERY_TIMEOUT)
          .until(() -> {
            checker.set(
                checkHistory(
                    Stream.concat(history.stream(), readFinalValues(history).stream()).toList()));
            return !checker.get().isAwaitingRecovery();
          });
    } catch (ConditionTimeoutException _) {
      // The caller reports the violations of the last check.
    }
    return checker.get();
  }

  private HistoryChecker checkHistory(List<RecordedOperation> history) {
    return new HistoryChecker(
        history,
        new HistoryChecker.FaultTimeline(
            faultFreeUntil, rowsDurableSince, clockSkews, unrecoveredSince));
  }

  private List<RecordedOperation> readFinalValues(List<RecordedOperation> history) {
    Map<CacheKind, Set<Long>> written =
        history.stream()
            .filter(op -> op.isWrite() && op.key() != RecordedOperation.ALL_KEYS)
            .collect(
                groupingBy(RecordedOperation::cacheKind, mapping(RecordedOperation::key, toSet())));
    List<RecordedOperation> reads = new ArrayList<>();
    Properties settings = backend.createSettings(namespace);
    settings.setProperty("picket.redis.partitions", "" + partitionCount);
    try (CacheManager manager =
        Caching.getCachingProvider()
            .getCacheManager(URI.create("urn:" + namespace), null, settings)) {
      written.forEach((cacheKind, keys) -> {
        long start = System.nanoTime();
        Map<Long, Long> found = cacheKind.createCache(manager).getAll(keys);
        long end = System.nanoTime();
        for (long key : keys) {
          long value = found.getOrDefault(key, RecordedOperation.ABSENT);
          reads.add(
              new RecordedOperation(
                  0,
                  cacheKind,
                  Kind.AUDIT,
                  key,
                  RecordedOperation.NONE,
                  value,
                  start,
                  end,
                  Outcome.RETURNED));
        }
      });
    }
    return reads;
  }

  String getLogs() {
    return String.join("\n", slots.stream().map(slot -> slot.jvm.log()).toList());
  }

  @Override
  public void close() {
    for (WorkerSlot slot : slots) {
      slot.jvm.close();
      if (slot.proxies != null) {
        slot.proxies.close();
      }
    }
  }
}
