package dev.picket.bench.service;

import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.util.Map;

/** Runs the scenario of a service case. */
public final class ServiceScenarios {
  private ServiceScenarios() {}

  public static Map<Metric, Measurement> measure(
      Provider provider, MeasurementSpec.Service spec, ServiceOptions options) {
    int count = spec.instanceCount();
    var isolation = new IsolationScenarios(provider, count, options);
    return switch (spec.part()) {
      case CLUSTER -> new ClusterScenario(provider, count, options).measure();
      case ZIPF, STEADY_STATE, LARGE_KEY_SET, LATENCY, TRACE ->
          new ReadThroughScenario(provider, spec, options).measure();
      case REDIS_CPU -> isolation.measureRedisCpu();
      case SLOW_PEER -> isolation.measureBesidePeer(FaultyPeer.Fault.SLOW);
      case PAUSED_PEER -> isolation.measureBesidePeer(FaultyPeer.Fault.PAUSED);
      case CRASHING_PEER -> isolation.measureBesidePeer(FaultyPeer.Fault.CRASHING);
      case INVALIDATION -> isolation.measureDuringInvalidation();
      case ROUND_TRIPS -> RoundTripScenario.measure(provider, count);
      case SOAK -> SoakScenario.measure(provider, count, options.getSoakDuration());
    };
  }
}
