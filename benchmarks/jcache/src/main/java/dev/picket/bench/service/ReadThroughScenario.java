package dev.picket.bench.service;

import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.catalog.ServicePart;
import dev.picket.bench.client.Endpoints;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.RedisCounters;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import javax.cache.Cache;
import redis.clients.jedis.RedisClient;

/** Measures a service whose threads read through a cache, and occasionally update a random key. */
final class ReadThroughScenario {
  private static final int THREAD_COUNT = 32;
  private static final int UPDATE_PERCENT = 2;
  private static final int SLICE_COUNT = 8;

  private final Provider provider;
  private final MeasurementSpec.Service spec;
  private final ServiceOptions options;
  private final KeySequence keys;
  private final VersionedSource source;
  private final CheckedService service;

  ReadThroughScenario(Provider provider, MeasurementSpec.Service spec, ServiceOptions options) {
    this.provider = provider;
    this.spec = spec;
    this.options = options;
    keys =
        switch (spec.part()) {
          case TRACE -> KeySequence.readTrace(options.getTraceFile().orElseThrow());
          case LARGE_KEY_SET -> KeySequence.createZipf(200_000);
          default -> KeySequence.createZipf(20_000);
        };
    source = VersionedSource.createTemporary(keys.keyCount());
    service = new CheckedService(source);
  }

  Map<Metric, Measurement> measure() {
    Deployment deployment =
        Deployment.create(
            provider, Deployment.SMALL_OBJECTS.withLoader(source).withEntries(keys.keyCount()));
    if (spec.part() != ServicePart.LATENCY) {
      return measureDeployment(deployment);
    }
    try (var proxies = new ServerProxies(deployment)) {
      provider.servers.forEach(server -> proxies.setRoundTripTime(server, options.getLatency()));
      return measureDeployment(proxies.deployment);
    }
  }

  private Map<Metric, Measurement> measureDeployment(Deployment deployment) {
    Duration slice = options.getSampleDuration(Duration.ofSeconds(4)).dividedBy(SLICE_COUNT);
    List<Measurement> rates = new ArrayList<>();
    long callCount;
    long loadCount;
    double redisCpuNanos;
    try (Deployment.Instances instances = deployment.startInstances(spec.instanceCount())) {
      try (var loop =
          CallLoop.start(THREAD_COUNT, thread -> callService(instances.getCache(thread)))) {
        CallLoop.sleep(options.getWarmup(getDefaultWarmup()));
        long initialCallCount = loop.getCallCount();
        long initialLoadCount = source.getLoadCount();
        double initialRedisCpuNanos = readRedisCpuNanos();
        for (int i = 0; i < SLICE_COUNT; i++) {
          rates.add(Measurement.ofSingleSample(CallLoop.measureRates(slice, loop)[0]));
        }
        callCount = loop.getCallCount() - initialCallCount;
        loadCount = source.getLoadCount() - initialLoadCount;
        redisCpuNanos = readRedisCpuNanos() - initialRedisCpuNanos;
      }
      instances.destroyCache();
    }
    if (callCount == 0) {
      throw new IllegalStateException("No call returned during the sample. Increase --duration");
    }
    return Map.of(
        Metric.CALL_RATE,
        Measurement.mean(rates),
        Metric.LOADS_PER_THOUSAND_CALLS,
        Measurement.ofSingleSample(1000.0 * loadCount / callCount),
        Metric.REDIS_CPU_PER_CALL,
        Measurement.ofSingleSample(redisCpuNanos / callCount),
        Metric.READS,
        Measurement.ofSingleSample(service.readCount.doubleValue()),
        Metric.STALE_READS,
        Measurement.ofSingleSample(service.staleReadCount.doubleValue()));
  }

  /** Returns 0 for a provider that does not use Redis. */
  private double readRedisCpuNanos() {
    if (!provider.servers.contains(WorkerEnvironment.REDIS)) {
      return 0;
    }
    try (RedisClient redis = Endpoints.DEFAULT.openRedis()) {
      return RedisCounters.read(redis).cpu();
    }
  }

  /** Redisson has no near cache to fill. The variants run in a JVM that is already compiled. */
  private Duration getDefaultWarmup() {
    if (spec.part() == ServicePart.STEADY_STATE) {
      return Duration.ofSeconds(60);
    }
    Duration warmup = Duration.ofSeconds(provider == Provider.REDISSON ? 15 : 30);
    return spec.part() == ServicePart.ZIPF ? warmup : warmup.dividedBy(2);
  }

  private void callService(Cache<Object, Object> cache) {
    var random = ThreadLocalRandom.current();
    if (random.nextInt(100) < UPDATE_PERCENT) {
      service.updateKey(cache, random.nextInt(keys.keyCount()));
    } else {
      service.readKey(cache, keys.nextIndex(random));
    }
  }
}
