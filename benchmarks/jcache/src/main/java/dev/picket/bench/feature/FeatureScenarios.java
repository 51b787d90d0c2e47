package dev.picket.bench.feature;

import dev.picket.bench.catalog.FeatureCase;
import dev.picket.bench.catalog.IterationPlan;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;

/** Times a call and its baseline in alternating samples, on one thread of one JVM. */
public final class FeatureScenarios {
  private FeatureScenarios() {}

  public static Map<Metric, Measurement> measure(
      Provider provider, FeatureCase feature, IterationPlan plan) {
    if (feature == FeatureCase.INVALIDATE_SMALL_TAG
        || feature == FeatureCase.INVALIDATE_LARGE_TAG) {
      return measureInvalidation(provider, feature, plan);
    }
    try (CacheClient client = CacheClient.of(provider);
        Fixture fixture =
            client instanceof CacheClient.RedissonJCacheClient redisson
                ? new RedissonFixture(redisson.redisson())
                : new PicketFixture(client)) {
      Calls.Pair calls = fixture.prepareCalls(feature);
      return alternateSamples(
          plan.warmupIterations,
          plan.iterations,
          () -> timeBatches(calls.measured(), plan),
          () -> timeBatches(calls.baseline(), plan));
    }
  }

  private static Map<Metric, Measurement> measureInvalidation(
      Provider provider, FeatureCase feature, IterationPlan plan) {
    // Each sample refills the cache. The small case precedes the large one, and is its warm-up.
    boolean isLarge = feature == FeatureCase.INVALIDATE_LARGE_TAG && plan != IterationPlan.SMOKE;
    try (var scenario = new InvalidationScenario(provider, isLarge ? 100_000 : 1000)) {
      return alternateSamples(
          isLarge ? 0 : 4 * plan.warmupIterations,
          isLarge ? 3 : 4 * plan.iterations,
          scenario::timeInvalidateTag,
          scenario::timeEvictIf);
    }
  }

  private static Map<Metric, Measurement> alternateSamples(
      int warmupCount, int sampleCount, DoubleSupplier measured, DoubleSupplier baseline) {
    List<Measurement> times = new ArrayList<>();
    List<Measurement> baselineTimes = new ArrayList<>();
    for (int index = -warmupCount; index < sampleCount; index++) {
      double baselineNanos = baseline.getAsDouble();
      double nanos = measured.getAsDouble();
      if (index >= 0) {
        baselineTimes.add(Measurement.ofSingleSample(baselineNanos));
        times.add(Measurement.ofSingleSample(nanos));
      }
    }
    return Map.of(
        Metric.TIME,
        Measurement.mean(times),
        Metric.BASELINE_TIME,
        Measurement.mean(baselineTimes));
  }

  /** Returns the nanoseconds per call. */
  private static double timeBatches(IntSupplier batch, IterationPlan plan) {
    long startNanos = System.nanoTime();
    long callCount = 0;
    long elapsedNanos;
    do {
      callCount += batch.getAsInt();
      elapsedNanos = System.nanoTime() - startNanos;
    } while (elapsedNanos < TimeUnit.MILLISECONDS.toNanos(plan.iterationMillis));
    return (double) elapsedNanos / callCount;
  }
}
