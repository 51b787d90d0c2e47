package dev.picket.bench.service;

import static dev.picket.bench.catalog.ServicePart.SOAK_KEYS_PER_SECOND;
import static java.util.stream.Collectors.toSet;

import dev.picket.bench.client.Provider;
import dev.picket.bench.client.RedisCounters;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.Preconditions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import redis.clients.jedis.RedisClient;

/** Samples Redis's memory while instances read new, absent keys at a fixed rate. */
final class SoakScenario {
  private static final String DIRECTORY_PATTERN = "*:sharers:*";
  private static final int THREAD_COUNT = 4;
  private static final int BATCH_SIZE = 250;
  private static final long BATCH_INTERVAL_NANOS =
      1_000_000_000L * BATCH_SIZE / SOAK_KEYS_PER_SECOND;

  private SoakScenario() {}

  static Map<Metric, Measurement> measure(Provider provider, int instanceCount, Duration duration) {
    Deployment deployment = Deployment.create(provider, Deployment.SMALL_OBJECTS);
    // About one sample a second, and the same number in each third.
    int sampleCount = 3 * Math.toIntExact(Math.max(1, duration.toSeconds() / 3));
    var directoryBytes = new long[sampleCount];
    var usedBytes = new long[sampleCount];
    double keyRate;
    try (RedisClient redis = deployment.endpoints().openRedis()) {
      Set<String> otherNamespacesKeys = findDirectoryKeys(redis);
      try (Deployment.Instances instances = deployment.startInstances(instanceCount);
          CallLoop readers = startReaders(instances)) {
        long startNanos = System.nanoTime();
        for (int i = 0; i < sampleCount; i++) {
          Duration elapsed = duration.multipliedBy(i + 1).dividedBy(sampleCount);
          CallLoop.sleep(elapsed.minusNanos(System.nanoTime() - startNanos));
          directoryBytes[i] = measureDirectoryBytes(redis, otherNamespacesKeys);
          usedBytes[i] = RedisCounters.readUsedMemory(redis);
          System.out.printf(
              "soak: %d s, %,d keys, directory %,d B, used memory %,d B%n",
              elapsed.toSeconds(),
              readers.getCallCount() * BATCH_SIZE,
              directoryBytes[i],
              usedBytes[i]);
        }
        keyRate = 1e9 * readers.getCallCount() * BATCH_SIZE / (System.nanoTime() - startNanos);
      }
    }
    return Map.of(
        Metric.SOAK_DURATION, Measurement.ofSingleSample((double) duration.toNanos()),
        Metric.NEW_KEY_RATE, Measurement.ofSingleSample(keyRate),
        Metric.DIRECTORY_MIDDLE_PEAK, findPeak(directoryBytes, 1),
        Metric.DIRECTORY_LAST_PEAK, findPeak(directoryBytes, 2),
        Metric.USED_MEMORY_MIDDLE_PEAK, findPeak(usedBytes, 1),
        Metric.USED_MEMORY_LAST_PEAK, findPeak(usedBytes, 2));
  }

  /** Returns the maximum of one third of {@code samples}; {@code thirdIndex} is 0, 1 or 2. */
  static Measurement findPeak(long[] samples, int thirdIndex) {
    int length = samples.length / 3;
    return Measurement.ofSingleSample(
        (double)
            Arrays.stream(samples, thirdIndex * length, (thirdIndex + 1) * length)
                .max()
                .orElseThrow());
  }

  /** Batches have a fixed schedule, so the readers catch up after a delay. */
  private static CallLoop startReaders(Deployment.Instances instances) {
    var keys = new PrivateKeys();
    var nextBatchNanos = new AtomicLong(System.nanoTime());
    return CallLoop.start(
        Math.max(THREAD_COUNT, instances.caches().size()),
        thread -> {
          Set<Object> batch =
              Stream.generate(keys::createNewKey).limit(BATCH_SIZE).collect(toSet());
          CallLoop.sleep(
              Duration.ofNanos(nextBatchNanos.getAndAdd(BATCH_INTERVAL_NANOS) - System.nanoTime()));
          Preconditions.checkOutcome(instances.getCache(thread).getAll(batch).isEmpty());
        });
  }

  private static long measureDirectoryBytes(RedisClient redis, Set<String> excludedKeys) {
    return findDirectoryKeys(redis).stream()
        .filter(key -> !excludedKeys.contains(key))
        // SAMPLES 0 measures every element. The reply is null for a key deleted since the scan.
        .map(key -> redis.memoryUsage(key, 0))
        .filter(Objects::nonNull)
        .mapToLong(Long::longValue)
        .sum();
  }

  private static Set<String> findDirectoryKeys(RedisClient redis) {
    Set<String> keys = new HashSet<>();
    redis.scanIteration(1000, DIRECTORY_PATTERN).collect(keys);
    return keys;
  }
}
