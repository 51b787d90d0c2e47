package dev.picket.bench.catalog;

import dev.picket.bench.client.Provider;
import dev.picket.bench.workload.ValueKind;
import java.util.List;

/** One row of a result table: a measurement and the providers that it runs on. */
public record BenchmarkCase(CaseGroup group, MeasurementSpec spec, List<Provider> providers) {

  public String id() {
    return group.section.id() + "/" + spec.id();
  }

  public IterationPlan getIterationPlan() {
    if (group == CaseGroup.REDIS) {
      return group.iterationPlan;
    }
    if (group == CaseGroup.SHARED
        && spec instanceof MeasurementSpec.Timed timed
        && timed.operation() != Operation.HIT
        && timed.operation() != Operation.GET_ALL) {
      return IterationPlan.ROUND_TRIPS;
    }
    return spec instanceof MeasurementSpec.Timed timed && timed.threadCount() > 2
        ? IterationPlan.OVERSUBSCRIBED
        : group.iterationPlan;
  }

  /**
   * Returns shared Picket and its baseline, which run interleaved in one JVM, or an empty list
   * unless {@code providers} has both.
   */
  public List<Provider> getInterleavedPair() {
    List<Provider> pair =
        providers.stream()
            .filter(provider -> provider.isPicket() || provider == Provider.NETWORK_BASELINE)
            .toList();
    return (group == CaseGroup.SHARED || group == CaseGroup.REDIS) && pair.size() == 2
        ? pair
        : List.of();
  }

  /** Whether the case runs in {@code provider}'s JVM. An interleaved baseline runs in Picket's. */
  public boolean runsInJvmOf(Provider provider) {
    return providers.contains(provider) && getInterleavedPair().indexOf(provider) <= 0;
  }

  /**
   * Whether earlier cases in the same JVM would distort the result: start-up time, heap size and
   * nanosecond-scale hits.
   */
  public boolean needsOwnJvm() {
    return switch (spec) {
      case MeasurementSpec.Startup _, MeasurementSpec.Footprint _ -> true;
      case MeasurementSpec.Timed timed ->
          group == CaseGroup.LOCAL
              && timed.operation() == Operation.HIT
              && timed.cacheSpec().value() == ValueKind.STRING;
      default -> false;
    };
  }
}
