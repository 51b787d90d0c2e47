package dev.picket.bench.settings;

import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.RedisCounters;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.service.HitRates;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.ValueKind;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * The main class of {@code bin/bench-settings}. Its arguments are JMH's, and select timed cases.
 * Without any, it prints the results that are not timed: hit rates and the sizes of rows.
 */
public final class SettingsBenchmarkMain {
  private static final TimeValue ITERATION_TIME = TimeValue.seconds(1);

  private SettingsBenchmarkMain() {}

  public static void main(String[] args) throws CommandLineOptionException, RunnerException {
    try (RedisServer redis = RedisServer.start()) {
      System.setProperty(WorkerEnvironment.REDIS.getPropertyName(), redis.getUrl());
      if (args.length == 0) {
        printHitRates();
        printRowSizes();
      } else {
        runTimedCases(new CommandLineOptions(args));
      }
    }
  }

  private static void runTimedCases(CommandLineOptions user) throws RunnerException {
    new Runner(
            new OptionsBuilder()
                .parent(user)
                .exclude("\\.bench\\.jmh\\.")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.MICROSECONDS)
                .shouldFailOnError(true)
                .forks(user.getForkCount().orElse(1))
                .warmupIterations(user.getWarmupIterations().orElse(5))
                .warmupTime(user.getWarmupTime().orElse(ITERATION_TIME))
                .measurementIterations(user.getMeasurementIterations().orElse(3))
                .measurementTime(user.getMeasurementTime().orElse(ITERATION_TIME))
                .jvmArgs(
                    "-Xms1g",
                    "-Xmx1g",
                    "-XX:+UseG1GC",
                    "-XX:+AlwaysPreTouch",
                    "-D%s=%s"
                        .formatted(
                            WorkerEnvironment.REDIS.getPropertyName(),
                            WorkerEnvironment.REDIS.get()))
                .build())
        .run();
  }

  private static void printHitRates() {
    for (int maxEntries : List.of(100, 1_000, 10_000)) {
      for (BoundedCache bound :
          List.of(BoundedCache.PICKET_MAX_ENTRIES, BoundedCache.CAFFEINE_MAXIMUM_SIZE)) {
        Cache<Object, Object> cache = bound.openCache(maxEntries);
        System.out.printf(
            Locale.ROOT,
            "hit rate, %,d entries, %s: %.1f%%%n",
            maxEntries,
            bound,
            100 * HitRates.measureHitRate(cache));
        cache.getCacheManager().close();
      }
    }
  }

  private static void printRowSizes() {
    CacheSpec spec = CacheSpec.of(ValueKind.LARGE);
    for (CodecClient codec : CodecClient.values()) {
      try (CacheClient client = codec.connect();
          var redis = Servers.redisAlone(WorkerEnvironment.REDIS.get()).openRedis()) {
        Cache<Object, Object> cache = client.openCache(CacheClient.createCacheName(spec), spec);
        // The first write also grows the connection's buffers.
        cache.put("first", spec.value().createValue(0));
        long initialBytes = RedisCounters.readUsedMemory(redis);
        for (int i = 0; i < spec.entryCount(); i++) {
          cache.put("key-" + i, spec.value().createValue(i));
        }
        System.out.printf(
            Locale.ROOT,
            "Redis memory for each %s, %s: %,d bytes%n",
            spec.value().label,
            codec,
            (RedisCounters.readUsedMemory(redis) - initialBytes) / spec.entryCount());
      }
    }
  }
}
