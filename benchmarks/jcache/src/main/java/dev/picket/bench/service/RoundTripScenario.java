package dev.picket.bench.service;

import static dev.picket.bench.client.WorkerEnvironment.CQL;
import static dev.picket.bench.client.WorkerEnvironment.REDIS;
import static java.util.Objects.requireNonNull;

import dev.picket.bench.client.Provider;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.Preconditions;
import dev.picket.bench.workload.ValueKind;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.cache.Cache;
import org.openjdk.jmh.util.ListStatistics;

/**
 * Counts a call's sequential round trips to a server: the increase in its median time when all
 * instances get a latency to that server, divided by the latency.
 */
final class RoundTripScenario {
  private static final Duration LATENCY = Duration.ofMillis(40);
  private static final int CALL_COUNT = 5;
  private static final int WARMUP_CALL_COUNT = 100;

  /** The metrics of each server, in the order of {@link #measureMedianNanos}. */
  private static final Map<WorkerEnvironment, List<Metric>> METRICS =
      Map.of(
          REDIS,
          List.of(
              Metric.LOAD_REDIS_ROUND_TRIPS,
              Metric.PUT_REDIS_ROUND_TRIPS,
              Metric.REMOVE_REDIS_ROUND_TRIPS),
          CQL,
          List.of(
              Metric.LOAD_CQL_ROUND_TRIPS,
              Metric.PUT_CQL_ROUND_TRIPS,
              Metric.REMOVE_CQL_ROUND_TRIPS));

  private RoundTripScenario() {}

  static Map<Metric, Measurement> measure(Provider provider, int instanceCount) {
    Map<Metric, Measurement> roundTrips = new EnumMap<>(Metric.class);
    var keys = new PrivateKeys();
    try (var proxies = new ServerProxies(Deployment.create(provider, Deployment.READ_THROUGH));
        Deployment.Instances instances = proxies.deployment.startInstances(instanceCount)) {
      Cache<Object, Object> cache = instances.getCache(0);
      measureMedianNanos(cache, keys, WARMUP_CALL_COUNT);
      double[] baseline = measureMedianNanos(cache, keys, CALL_COUNT);
      for (WorkerEnvironment server : provider.servers) {
        proxies.setRoundTripTime(server, LATENCY);
        double[] delayed = measureMedianNanos(cache, keys, CALL_COUNT);
        proxies.setRoundTripTime(server, Duration.ZERO);
        List<Metric> metrics = requireNonNull(METRICS.get(server));
        for (int i = 0; i < delayed.length; i++) {
          double count = (delayed[i] - baseline[i]) / LATENCY.toNanos();
          roundTrips.put(metrics.get(i), Measurement.ofSingleSample(count));
        }
      }
    }
    return roundTrips;
  }

  /** Returns the median times of a read-through miss, then a put and a remove of the same key. */
  private static double[] measureMedianNanos(
      Cache<Object, Object> cache, PrivateKeys keys, int callCount) {
    Object value = ValueKind.SMALL.createValue(0);
    List<Object> newKeys = Stream.generate(keys::createNewKey).limit(callCount).toList();
    return Stream.<Consumer<Object>>of(
            key -> Preconditions.requireHit(cache.get(key)),
            key -> cache.put(key, value),
            key -> Preconditions.checkOutcome(cache.remove(key)))
        .mapToDouble(call -> {
          var times = new ListStatistics();
          for (Object key : newKeys) {
            long startNanos = System.nanoTime();
            call.accept(key);
            times.addValue((double) (System.nanoTime() - startNanos));
          }
          return times.getPercentile(50);
        })
        .toArray();
  }
}
