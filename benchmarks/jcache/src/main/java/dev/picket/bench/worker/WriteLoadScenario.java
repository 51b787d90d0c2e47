package dev.picket.bench.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.picket.bench.catalog.IterationPlan;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.RedisCounters;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.DataSet;
import dev.picket.bench.workload.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.cache.Cache;
import redis.clients.jedis.RedisClient;

/** Measures write latency and Redis load with several instances in one namespace. */
final class WriteLoadScenario {
  private static final CacheSpec CACHE_SPEC = CacheSpec.of(ValueKind.STRING);
  private static final int CONCURRENT_WRITER_COUNT = 32;

  /** One measurement interval: the sorted write latencies, and the change in Redis's counters. */
  private record Sample(List<Long> latencies, RedisCounters redis) {
    double perSecond(double amount) {
      return amount * 1e9 / redis.nanoTime();
    }

    double perWrite(double amount) {
      return amount / latencies.size();
    }

    double percentile(int percent) {
      return latencies.get((latencies.size() - 1) * percent / 100).doubleValue();
    }
  }

  private final List<Cache<Object, Object>> caches = new ArrayList<>();
  private final DataSet data = new DataSet(CACHE_SPEC);
  private final RedisClient redis;
  private final IterationPlan plan;

  private WriteLoadScenario(RedisClient redis, IterationPlan plan) {
    this.redis = redis;
    this.plan = plan;
  }

  static Map<Metric, Measurement> measure(int instanceCount, IterationPlan plan) {
    List<CacheClient> clients = new ArrayList<>();
    try (RedisClient redis = WorkerEnvironment.getServers().openRedis()) {
      var scenario = new WriteLoadScenario(redis, plan);
      String name = CacheClient.createCacheName(CACHE_SPEC);
      while (clients.size() < instanceCount) {
        clients.add(CacheClient.of(Provider.PICKET_SHARED));
        scenario.caches.add(clients.getLast().openCache(name, CACHE_SPEC));
        // The first write makes the instance a member of the namespace.
        scenario.caches.getLast().put("joined", "yes");
      }
      return scenario.measure();
    } finally {
      clients.forEach(CacheClient::close);
    }
  }

  private Map<Metric, Measurement> measure() {
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    Sample idle = sampleWrites(0, data.keys, plan.iterations);
    values.put(Metric.IDLE_COMMANDS, idle.perSecond(idle.redis.commands()));
    values.put(Metric.IDLE_CPU, idle.perSecond(idle.redis.cpu()));

    Sample concurrent = sampleAfterWarmup(CONCURRENT_WRITER_COUNT, data.keys);
    values.put(Metric.CONCURRENT_RATE, concurrent.perSecond(concurrent.latencies.size()));
    values.put(Metric.CONCURRENT_COMMANDS, concurrent.perWrite(concurrent.redis.commands()));
    values.put(Metric.CONCURRENT_CPU, concurrent.perWrite(concurrent.redis.cpu()));

    Sample hot = sampleAfterWarmup(caches.size(), new Object[] {"hot"});
    values.put(Metric.HOT_KEY_RATE, hot.perSecond(hot.latencies.size()));
    values.put(Metric.HOT_KEY_MEDIAN, hot.percentile(50));
    values.put(Metric.HOT_KEY_P99, hot.percentile(99));

    Map<Metric, Measurement> measurements = new EnumMap<>(Metric.class);
    values.forEach((metric, value) -> measurements.put(metric, Measurement.ofSingleSample(value)));
    return measurements;
  }

  private Sample sampleAfterWarmup(int writerCount, Object[] keys) {
    sampleWrites(writerCount, keys, plan.warmupIterations);
    return sampleWrites(writerCount, keys, plan.iterations);
  }

  /**
   * Distributes {@code writerCount} threads over the instances. They write disjoint subsets of
   * {@code keys}, unless there are fewer keys than threads.
   */
  private Sample sampleWrites(int writerCount, Object[] keys, int iterations) {
    RedisCounters before = RedisCounters.read(redis);
    long end = System.nanoTime() + MILLISECONDS.toNanos((long) iterations * plan.iterationMillis);
    List<Long> latencies;
    try (var threads = Executors.newCachedThreadPool()) {
      List<CompletableFuture<long[]>> futures =
          IntStream.range(0, writerCount)
              .mapToObj(n ->
                  CompletableFuture.supplyAsync(
                      () -> writeUntil(end, n, writerCount, keys), threads))
              .toList();
      sleepNanos(end - System.nanoTime());
      futures.forEach(CompletableFuture::join);
      RedisCounters delta = RedisCounters.read(redis).minus(before);
      latencies =
          futures.stream()
              .flatMapToLong(each -> Arrays.stream(each.join()))
              .sorted()
              .boxed()
              .toList();
      return new Sample(latencies, delta);
    }
  }

  private long[] writeUntil(long end, int writerIndex, int writerCount, Object[] keys) {
    Cache<Object, Object> cache = caches.get(writerIndex % caches.size());
    LongStream.Builder latencies = LongStream.builder();
    int first = writerIndex % keys.length;
    int i = first;
    long now = System.nanoTime();
    do {
      long startNanos = now;
      cache.put(keys[i], data.values[i]);
      now = System.nanoTime();
      latencies.add(now - startNanos);
      i = i + writerCount < keys.length ? i + writerCount : first;
    } while (now - end < 0);
    return latencies.build().toArray();
  }

  static void sleepNanos(long nanos) {
    long end = System.nanoTime() + nanos;
    for (long remainingNanos = nanos;
        remainingNanos > 0;
        remainingNanos = end - System.nanoTime()) {
      LockSupport.parkNanos(remainingNanos);
    }
  }
}
