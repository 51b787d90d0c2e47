package dev.picket.bench.service;

import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.RedisCounters;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.KeyKind;
import dev.picket.bench.workload.Preconditions;
import dev.picket.bench.workload.ValueKind;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;

/** Compares 16 partitions with one, on a Redis Cluster of three primaries with replicas. */
final class ClusterScenario {
  private static final int PARTITION_COUNT = 16;
  private static final int WRITER_COUNT = 32;
  private static final int SAMPLE_COUNT = 3;
  private static final int HIT_KEY_COUNT = 1000;

  private final Provider provider;
  private final int instanceCount;
  private final Duration warmup;
  private final Duration duration;
  private final PrivateKeys keys = new PrivateKeys();
  private final Map<Metric, Measurement> results = new EnumMap<>(Metric.class);
  private List<RedisServer> primaries = List.of();

  /** The fraction of a core that each primary uses for the heartbeats of the running instances. */
  private double[] idleLoads = new double[0];

  ClusterScenario(Provider provider, int instanceCount, ServiceOptions options) {
    this.provider = provider;
    this.instanceCount = instanceCount;
    warmup = options.getWarmup(Duration.ofSeconds(9));
    duration = options.getSampleDuration(Duration.ofSeconds(1));
  }

  Map<Metric, Measurement> measure() {
    try (RedisCluster cluster = RedisCluster.startWithReplicas()) {
      primaries = cluster.getPrimaries();
      Deployment single = createDeployment(cluster, 1);
      Deployment partitioned = createDeployment(cluster, PARTITION_COUNT);
      try (var baseline = single.startInstances(1);
          var spread = startOnEachShard(cluster, 1);
          var measured = partitioned.startInstances(1)) {
        compare(
            ClusterScenario::measureHitNanos,
            Map.of(
                Metric.BASELINE_TIME,
                openStringCache(baseline),
                Metric.TIME,
                openStringCache(measured)));
        compare(
            instances -> measureCpuPerPut(instances, 1),
            Map.of(
                Metric.PUT_BASELINE,
                baseline,
                Metric.PUT_SPREAD_BASELINE,
                spread,
                Metric.PUT_MEASURED,
                measured));
      }
      try (var measured = partitioned.startInstances(instanceCount)) {
        measureIdleCpu();
        try (var baseline = single.startInstances(instanceCount);
            var spread = startOnEachShard(cluster, Math.ceilDiv(instanceCount, primaries.size()))) {
          compare(
              instances -> measureCpuPerPut(instances, WRITER_COUNT),
              Map.of(
                  Metric.CONCURRENT_CPU_BASELINE,
                  baseline,
                  Metric.CONCURRENT_CPU_SPREAD_BASELINE,
                  spread,
                  Metric.CONCURRENT_CPU,
                  measured));
          double[] nanos = measureCpuWhileWriting(measured, WRITER_COUNT, duration.multipliedBy(2));
          results.put(
              Metric.MAX_SHARD_SHARE,
              Measurement.ofSingleSample(getMax(nanos) / Arrays.stream(nanos).sum()));
        }
      }
    }
    return results;
  }

  private Deployment createDeployment(RedisCluster cluster, int partitionCount) {
    Deployment deployment = Deployment.create(provider, Deployment.SMALL_OBJECTS);
    return deployment.withEndpoints(
        deployment
            .endpoints()
            .with(WorkerEnvironment.REDIS, cluster.getUrl())
            .with(WorkerEnvironment.PARTITIONS, Integer.toString(partitionCount)));
  }

  /** Starts a namespace with one partition on each shard, so that all three processes work. */
  private Deployment.Instances startOnEachShard(RedisCluster cluster, int instancesPerShard) {
    var all = new Deployment.Instances(new ArrayList<>(), new ArrayList<>());
    for (RedisServer primary : primaries) {
      Deployment.Instances instances =
          Stream.generate(() -> createDeployment(cluster, 1))
              .filter(each ->
                  cluster
                      .getPrimary(each.endpoints().get(WorkerEnvironment.NAMESPACE))
                      .equals(primary))
              .findFirst()
              .orElseThrow()
              .startInstances(instancesPerShard);
      all.clients().addAll(instances.clients());
      all.caches().addAll(instances.caches());
    }
    return all;
  }

  /** Alternates between the deployments, and discards the samples of the warm-up. */
  private void compare(
      ToDoubleFunction<Deployment.Instances> sampler,
      Map<Metric, Deployment.Instances> deployments) {
    idleLoads = measureIdleLoads();
    long warmupEnd = System.nanoTime() + warmup.toNanos();
    while (System.nanoTime() < warmupEnd) {
      for (Deployment.Instances instances : deployments.values()) {
        var _ = sampler.applyAsDouble(instances);
      }
    }
    Map<Metric, List<Measurement>> samples = new EnumMap<>(Metric.class);
    for (int sampleIndex = 0; sampleIndex < SAMPLE_COUNT; sampleIndex++) {
      deployments.forEach((metric, instances) ->
          samples
              .computeIfAbsent(metric, _ -> new ArrayList<>())
              .add(Measurement.ofSingleSample(sampler.applyAsDouble(instances))));
    }
    samples.forEach((metric, values) -> results.put(metric, Measurement.mean(values)));
  }

  /** A string needs no copy, so the time of its hit is that of the lookup and the lease check. */
  private static Deployment.Instances openStringCache(Deployment.Instances instances) {
    CacheSpec spec = CacheSpec.of(ValueKind.STRING);
    Cache<Object, Object> cache =
        instances.clients().getFirst().openCache(CacheClient.createCacheName(spec), spec);
    return new Deployment.Instances(instances.clients(), List.of(cache));
  }

  private static double measureHitNanos(Deployment.Instances instances) {
    int passCount = 2000;
    Cache<Object, Object> cache = instances.getCache(0);
    Object[] hitKeys =
        IntStream.range(0, HIT_KEY_COUNT).mapToObj(KeyKind.STRING::createKey).toArray();
    for (int i = 0; i < hitKeys.length; i++) {
      cache.putIfAbsent(hitKeys[i], ValueKind.STRING.createValue(i));
    }
    long startNanos = System.nanoTime();
    for (int pass = 0; pass < passCount; pass++) {
      for (Object key : hitKeys) {
        Preconditions.requireHit(cache.get(key));
      }
    }
    return (double) (System.nanoTime() - startNanos) / passCount / hitKeys.length;
  }

  private void measureIdleCpu() {
    CallLoop.sleep(duration.multipliedBy(2));
    List<Measurement> samples =
        Stream.generate(this::measureIdleLoads)
            .limit(SAMPLE_COUNT)
            .map(loads -> Measurement.ofSingleSample(1e9 * getMax(loads)))
            .toList();
    results.put(Metric.IDLE_CPU, Measurement.mean(samples));
  }

  private double[] measureIdleLoads() {
    long startNanos = System.nanoTime();
    double[] before = readCpuNanos();
    CallLoop.sleep(duration.multipliedBy(2));
    return Arrays.stream(readCpuNanosSince(before))
        .map(nanos -> nanos / (System.nanoTime() - startNanos))
        .toArray();
  }

  private double measureCpuPerPut(Deployment.Instances instances, int threadCount) {
    return Arrays.stream(measureCpuWhileWriting(instances, threadCount, duration)).sum();
  }

  /** Returns each primary's CPU time beyond its idle load, divided by the number of puts. */
  private double[] measureCpuWhileWriting(
      Deployment.Instances instances, int threadCount, Duration writeDuration) {
    long startNanos = System.nanoTime();
    double[] before = readCpuNanos();
    // No key has a second sharer: a thread keeps its instance, unless each has its own namespace.
    var loop =
        CallLoop.start(
            threadCount,
            thread ->
                keys.putOwnKey(
                    instances.getCache(
                        threadCount == 1
                            ? ThreadLocalRandom.current().nextInt(primaries.size())
                            : thread),
                    threadCount + thread));
    try (loop) {
      CallLoop.sleep(writeDuration);
    }
    double[] nanos = readCpuNanosSince(before);
    long elapsedNanos = System.nanoTime() - startNanos;
    return IntStream.range(0, nanos.length)
        .mapToDouble(i -> (nanos[i] - idleLoads[i] * elapsedNanos) / loop.getCallCount())
        .toArray();
  }

  private double[] readCpuNanosSince(double[] before) {
    double[] after = readCpuNanos();
    return IntStream.range(0, after.length).mapToDouble(i -> after[i] - before[i]).toArray();
  }

  private double[] readCpuNanos() {
    return primaries.stream()
        .mapToDouble(
            node -> RedisCounters.parse(String.valueOf(node.execute("INFO", "stats", "cpu"))).cpu())
        .toArray();
  }

  private static double getMax(double[] values) {
    return Arrays.stream(values).max().orElseThrow();
  }
}
