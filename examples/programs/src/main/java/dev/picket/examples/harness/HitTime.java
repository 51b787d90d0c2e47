package dev.picket.examples.harness;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import javax.cache.Cache;
import javax.cache.Caching;

/** Nanoseconds per hit on an {@link Order}, in Picket and in Caffeine's JCache adapter. */
record HitTime(double picket, double caffeine) {
  static final Duration FULL_DURATION = Duration.ofSeconds(8);

  private static final String CAFFEINE =
      "com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider";
  private static final int ITERATION_COUNT = 40;

  /**
   * Measures both caches in alternating iterations on this thread. The first half are warm-up, and
   * each result is the median of the second half.
   */
  static HitTime measure(Cache<String, Order> picket, Duration time) {
    try (var manager = Caching.getCachingProvider(CAFFEINE).getCacheManager()) {
      Cache<String, Order> caffeine = Order.createCache(manager);
      caffeine.put(Order.KEY, picket.get(Order.KEY));
      long iterationNanos = time.toNanos() / ITERATION_COUNT / 2;
      double[] picketSamples = new double[ITERATION_COUNT];
      double[] caffeineSamples = new double[ITERATION_COUNT];
      for (int i = 0; i < ITERATION_COUNT; i++) {
        picketSamples[i] = measureNanosPerHit(picket, iterationNanos);
        caffeineSamples[i] = measureNanosPerHit(caffeine, iterationNanos);
      }
      return new HitTime(
          computeMedianAfterWarmup(picketSamples), computeMedianAfterWarmup(caffeineSamples));
    }
  }

  private static double measureNanosPerHit(Cache<String, Order> cache, long iterationNanos) {
    // Storing the results prevents the JIT from eliminating the copies.
    var results = new Order[256];
    long hitCount = 0;
    long start = System.nanoTime();
    do {
      for (int i = 0; i < results.length; i++) {
        results[i] = requireNonNull(cache.get(Order.KEY), "Expected a hit for " + Order.KEY);
      }
      hitCount += results.length;
    } while (System.nanoTime() - start < iterationNanos);
    return (double) (System.nanoTime() - start) / hitCount;
  }

  private static double computeMedianAfterWarmup(double[] samples) {
    return Arrays.stream(samples, ITERATION_COUNT / 2, ITERATION_COUNT)
        .sorted()
        .toArray()[ITERATION_COUNT / 4];
  }

  String formatText() {
    return """
    Time per hit on an order with five lines, a Date and a map, copied for each reader
      Picket                     %,8.0f ns
      Caffeine's JCache adapter  %,8.0f ns
      Picket / Caffeine          %8.3f
    """
        .formatted(picket, caffeine, picket / caffeine);
  }
}
