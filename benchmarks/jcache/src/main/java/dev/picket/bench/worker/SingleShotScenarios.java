package dev.picket.bench.worker;

import dev.picket.bench.catalog.IterationPlan;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.jmh.CacheBenchmark;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.Preconditions;
import dev.picket.bench.workload.ValueKind;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import javax.management.JMException;
import javax.management.ObjectName;

/** The measurements that are taken once, without JMH: heap size, stale reads and start-up time. */
final class SingleShotScenarios {
  private static final CacheSpec STRING_CACHE = CacheSpec.of(ValueKind.STRING);

  private SingleShotScenarios() {}

  /**
   * Measures the growth of the live heap while the entry count doubles, minus the size of the added
   * keys and values. Fixed overhead cancels out.
   */
  static Map<Metric, Measurement> measureFootprint(
      Provider provider, ValueKind value, IterationPlan plan) throws JMException {
    int count = plan == IterationPlan.SMOKE ? 500 : 10_000;
    CacheSpec spec = CacheSpec.of(value);
    // Measured before the client starts, so that no provider thread changes the heap.
    long payloadBytes = measurePayloadBytes(spec, count, 2 * count);
    try (CacheClient client = CacheClient.of(provider)) {
      Cache<Object, Object> cache = client.openCache(CacheClient.createCacheName(spec), spec);
      CacheBenchmark.populateCache(cache, spec, 0, count);
      long before = measureLiveBytes();
      CacheBenchmark.populateCache(cache, spec, count, 2 * count);
      long heapGrowthBytes = measureLiveBytes() - before;
      client.destroyCache(cache);
      return Map.of(
          Metric.HEAP,
          Measurement.ofSingleSample((double) (heapGrowthBytes - payloadBytes) / count));
    }
  }

  private static long measurePayloadBytes(CacheSpec spec, int from, int to) throws JMException {
    var payload = new Object[2 * to];
    try {
      long before = 0;
      for (int i = 0; i < to; i++) {
        if (i == 0 || i == from) {
          // The call at i == 0 only loads the classes that measureLiveBytes needs.
          before = measureLiveBytes();
        }
        payload[2 * i] = spec.key().createKey(i);
        payload[2 * i + 1] = spec.value().createValue(i);
      }
      return measureLiveBytes() - before;
    } finally {
      Reference.reachabilityFence(payload);
    }
  }

  /**
   * In each iteration one client writes a new key and the other reads it; then the first overwrites
   * it and the second reads again.
   */
  static Map<Metric, Measurement> measureStaleness(Provider provider, IterationPlan plan) {
    try (CacheClient writerClient = CacheClient.of(provider);
        CacheClient readerClient = CacheClient.of(provider)) {
      String name = CacheClient.createCacheName(STRING_CACHE);
      Cache<Object, Object> writer = writerClient.openCache(name, STRING_CACHE);
      Cache<Object, Object> reader = readerClient.openCache(name, STRING_CACHE);
      int iterationCount = plan == IterationPlan.SMOKE ? 20 : 1000;
      int staleCount = 0;
      for (int i = 0; i < iterationCount; i++) {
        Object key = STRING_CACHE.key().createKey(i);
        writer.put(key, "old");
        Preconditions.checkOutcome("old".equals(reader.get(key)));
        writer.put(key, "new");
        if (!Preconditions.requireHit(reader.get(key)).equals("new")) {
          staleCount++;
        }
      }
      writerClient.destroyCache(writer);
      return Map.of(
          Metric.READS,
          Measurement.ofSingleSample(iterationCount),
          Metric.STALE_READS,
          Measurement.ofSingleSample(staleCount));
    }
  }

  /** Measures the time from before class loading until the first get and the first put return. */
  static Map<Metric, Measurement> measureStartup(Provider provider) {
    String name = CacheClient.createCacheName(STRING_CACHE);
    long startNanos = System.nanoTime();
    try (CacheClient client = CacheClient.of(provider)) {
      Cache<Object, Object> cache = client.openCache(name, STRING_CACHE);
      Preconditions.checkOutcome(cache.get("key") == null);
      long firstGetNanos = System.nanoTime() - startNanos;
      cache.put("key", "value");
      long firstPutNanos = System.nanoTime() - startNanos;
      client.destroyCache(cache);
      return Map.of(
          Metric.FIRST_GET,
          Measurement.ofSingleSample((double) firstGetNanos),
          Metric.FIRST_PUT,
          Measurement.ofSingleSample((double) firstPutNanos));
    }
  }

  /**
   * Returns the total of a class histogram, which counts exactly the objects live after a full GC.
   */
  private static long measureLiveBytes() throws JMException {
    // Allows pending cache maintenance and reference cleaners to finish.
    System.gc();
    WriteLoadScenario.sleepNanos(TimeUnit.MILLISECONDS.toNanos(100));
    var histogram =
        (String)
            ManagementFactory.getPlatformMBeanServer()
                .invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"),
                    "gcClassHistogram",
                    new Object[] {new String[0]},
                    new String[] {String[].class.getName()});
    String total = histogram.strip();
    return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
  }
}
