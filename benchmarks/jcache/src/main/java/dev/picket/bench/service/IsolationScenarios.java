package dev.picket.bench.service;

import static java.util.stream.Collectors.toSet;

import dev.picket.PicketCache;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.RedisCounters;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.CacheSpec;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.cache.Cache;
import redis.clients.jedis.RedisClient;

/**
 * Measures how much other instances and other caches cost the calls on keys that they do not hold.
 */
final class IsolationScenarios {
  private static final int ROUND_COUNT = 3;
  private static final int INVALIDATED_KEY_COUNT = 10_000;

  private final Deployment deployment;
  private final int instanceCount;
  private final ServiceOptions options;
  private final Duration warmup;
  private final PrivateKeys keys = new PrivateKeys();

  IsolationScenarios(Provider provider, int instanceCount, ServiceOptions options) {
    deployment = Deployment.create(provider, Deployment.READ_THROUGH);
    this.instanceCount = instanceCount;
    this.options = options;
    warmup = options.getWarmup(Duration.ofSeconds(2));
  }

  /** Compares Redis's CPU time per call on one thread, with and without the other instances. */
  Map<Metric, Measurement> measureRedisCpu() {
    Duration duration = options.getSampleDuration(Duration.ofSeconds(1));
    try (RedisClient redis = deployment.endpoints().openRedis();
        Deployment.Instances instances = deployment.startInstances(1)) {
      Cache<Object, Object> cache = instances.getCache(0);
      Runnable put = () -> keys.putOwnKey(cache, 0);
      Runnable load = () -> keys.loadNewKey(cache);
      Stream.of(put, load).forEach(call -> measureCpuPerCall(redis, call, warmup.dividedBy(2)));
      return Comparison.measureInterleaved(
          2,
          () ->
              Stream.of(put, load)
                  .mapToDouble(call -> measureCpuPerCall(redis, call, duration))
                  .toArray(),
          () -> deployment.startInstances(instanceCount - 1));
    }
  }

  private static double measureCpuPerCall(RedisClient redis, Runnable call, Duration duration) {
    RedisCounters before = RedisCounters.read(redis);
    var loop = CallLoop.start(1, _ -> call.run());
    try (loop) {
      CallLoop.sleep(duration);
    }
    return RedisCounters.read(redis).minus(before).cpu() / loop.getCallCount();
  }

  /** Compares the rates of one writing and one loading thread on each instance. */
  Map<Metric, Measurement> measureBesidePeer(FaultyPeer.Fault fault) {
    Duration duration = options.getSampleDuration(FaultyPeer.PERIOD);
    try (Deployment.Instances instances = deployment.startInstances(instanceCount);
        CallLoop puts = startWriters(instances);
        var loads =
            CallLoop.start(instanceCount, thread -> keys.loadNewKey(instances.getCache(thread)))) {
      CallLoop.sleep(warmup);
      Supplier<Resource> condition =
          () -> {
            var peer = new FaultyPeer(deployment, fault);
            return () -> {
              peer.close();
              // A clear waits for every member, so no lease of the peer delays the next baseline.
              clearOtherCache(instances);
            };
          };
      return Comparison.measureInterleaved(
          ROUND_COUNT, () -> CallLoop.measureRates(duration, puts, loads), condition);
    }
  }

  /**
   * Compares the rate of one writing thread on each instance. The invalidation is in another cache.
   */
  Map<Metric, Measurement> measureDuringInvalidation() {
    Duration duration = options.getSampleDuration(Duration.ofSeconds(1));
    Set<Object> invalidatedKeys =
        Stream.generate(keys::createNewKey).limit(INVALIDATED_KEY_COUNT).collect(toSet());
    try (Deployment.Instances instances = deployment.startInstances(instanceCount)) {
      @SuppressWarnings("unchecked") // The types are those of the unwrapped cache.
      PicketCache<Object, Object> other = openOtherCache(instances).unwrap(PicketCache.class);
      try (CallLoop puts = startWriters(instances)) {
        CallLoop.sleep(warmup);
        return Comparison.measureInterleaved(
            ROUND_COUNT,
            () -> CallLoop.measureRates(duration, puts),
            () -> other.beginInvalidation(invalidatedKeys)::close);
      }
    }
  }

  private CallLoop startWriters(Deployment.Instances instances) {
    return CallLoop.start(
        instanceCount, thread -> keys.putOwnKey(instances.getCache(thread), thread));
  }

  private static void clearOtherCache(Deployment.Instances instances) {
    try (Cache<Object, Object> other = openOtherCache(instances)) {
      other.clear();
    }
  }

  private static Cache<Object, Object> openOtherCache(Deployment.Instances instances) {
    CacheSpec spec = Deployment.SMALL_OBJECTS;
    return instances.clients().getFirst().openCache(CacheClient.createCacheName(spec), spec);
  }
}
