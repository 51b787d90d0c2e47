package dev.picket.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.picket.faults.FaultRunner.RunStatistics;
import dev.picket.testkit.CqlRing;
import dev.picket.testkit.CqlServer;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Injects each fault many times. Runs are mostly idle, so they execute concurrently. */
@EnabledIfSystemProperty(named = "faults.long", matches = "true")
class LongFaultTest {
  private static final int MIN_FAULT_COUNT = 500;
  private static final int MIN_CALL_COUNT = 10_000_000;
  private static final int CONCURRENT_RUN_COUNT = 3;
  private static final Set<Fault> SLOW_FAULTS =
      Set.of(
          Fault.INSTANCE_FROZEN_PAST_MEMBER_TIMEOUT,
          Fault.LATE_ROW_WRITES,
          Fault.BULK_WRITE_DURING_REDIS_PARTITION,
          Fault.CQL_KILLED,
          Fault.REDIS_HAS_TWO_PRIMARIES);
  private static final int FAULT_FREE_MILLIS = 15_000;

  @TempDir Path directory;
  private final AtomicLong seeds = new AtomicLong(FaultRunner.SEED * 1000);
  private RunStatistics total = new RunStatistics(0, 0, 0, 0, 0, 0);

  /** Injects at least 500 faults during at least ten million calls. */
  @Test
  void guaranteesHoldWithScylla() {
    // Runs alone: with few cores, a CQL node cannot restart in time while other runs are active.
    runFaults(new Backend.MultiNodeCql(RedisServer.start(), CqlRing.start()), 3);
    List<CompletableFuture<Void>> concurrentRuns =
        Stream.generate(() ->
                CompletableFuture.runAsync(
                    this::runOnDedicatedServers, Thread.ofPlatform().daemon()::start))
            .limit(CONCURRENT_RUN_COUNT)
            .toList();
    try {
      runFaults(new Backend.SentinelRedis(SentinelGroup.start()), 5);
    } finally {
      CompletableFuture.allOf(concurrentRuns.toArray(CompletableFuture<?>[]::new)).join();
    }
    while (!hasReachedMinimumCounts()) {
      runOnDedicatedServers();
    }

    assertThat(total.linearizedCount()).isPositive();
    assertThat(total.inDoubtCount()).isPositive();
  }

  @Test
  void guaranteesHoldWithRedisAlone() {
    runConcurrently(
        () -> runFaults(new Backend.RedisAlone(RedisServer.start()), 6),
        () -> runFaults(new Backend.SentinelRedisAlone(SentinelGroup.start()), 12),
        // Without the faults that lose rows, every acknowledged write must remain.
        () ->
            runFaults(
                new Backend.RedisAlone(RedisServer.start()),
                1,
                9,
                fault -> !fault.losesRedisRows()));
  }

  /** The faults of a single server need its proxies, so they run with several partitions on one. */
  @Test
  void guaranteesHoldAcrossPartitions() {
    runConcurrently(
        () -> {
          runFaults(
              new Backend.Clustered(RedisCluster.startWithReplicas(), Servers.shared()),
              16,
              5,
              _ -> true);
          runFaults(
              new Backend.Clustered(RedisCluster.startWithReplicas(), Servers.redisAlone("")),
              16,
              5,
              _ -> true);
        },
        () ->
            runFaults(
                new Backend.DedicatedRedisAndCql(RedisServer.start(), CqlServer.start()),
                4,
                3,
                _ -> true),
        () -> {
          runFaults(new Backend.RedisAlone(RedisServer.start()), 4, 3, _ -> true);
          runFaults(
              new Backend.RedisAlone(RedisServer.start()), 4, 3, fault -> !fault.losesRedisRows());
        });
  }

  private void runConcurrently(Runnable... runs) {
    // Reports the failure of every run.
    assertAll(
        Stream.of(runs)
            .map(run -> CompletableFuture.runAsync(run, Thread.ofPlatform().daemon()::start))
            .toList()
            .stream()
            .map(result -> result::join));

    assertThat(total.linearizedCount()).isPositive();
    assertThat(total.inDoubtCount()).isPositive();
  }

  private void runOnDedicatedServers() {
    runFaults(new Backend.DedicatedRedisAndCql(RedisServer.start(), CqlServer.start()), 9);
  }

  private synchronized boolean hasReachedMinimumCounts() {
    return total.faultCount() >= MIN_FAULT_COUNT && total.callCount() >= MIN_CALL_COUNT;
  }

  private void runFaults(Backend backend, int repetitions) {
    runFaults(backend, 1, repetitions, _ -> true);
  }

  private void runFaults(
      Backend backend, int partitionCount, int repetitions, Predicate<Fault> faultFilter) {
    long seed = seeds.incrementAndGet();
    List<Fault> faults =
        Fault.listSupportedBy(backend).stream()
            .filter(faultFilter)
            .flatMap(fault ->
                Collections.nCopies(
                    SLOW_FAULTS.contains(fault) ? repetitions / 3 : repetitions, fault)
                    .stream())
            .toList();
    Path runDirectory = directory.resolve("seed-" + seed);
    try {
      RunStatistics statistics =
          FaultRunner.runFaults(
              backend,
              partitionCount,
              faults,
              FAULT_FREE_MILLIS,
              Files.createDirectory(runDirectory),
              seed);
      synchronized (this) {
        total = total.plus(statistics);
        IO.println(
            "After seed %d on %s: %s".formatted(seed, backend.getClass().getSimpleName(), total));
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
