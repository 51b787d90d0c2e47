package dev.picket.bench.service;

import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Compares samples under a condition with the baseline samples that precede and follow them. */
final class Comparison {
  /** The baseline, measured and ratio metrics for each element of a sample. */
  private static final List<List<Metric>> METRICS =
      List.of(
          List.of(Metric.PUT_BASELINE, Metric.PUT_MEASURED, Metric.PUT_RATIO),
          List.of(Metric.LOAD_BASELINE, Metric.LOAD_MEASURED, Metric.LOAD_RATIO));

  private Comparison() {}

  /**
   * Takes {@code roundCount} samples with {@code condition} open, each between two without it. Each
   * is divided by the mean of those two, so that linear drift cancels.
   *
   * @param sampler returns a value for puts, optionally followed by one for loads
   */
  static Map<Metric, Measurement> measureInterleaved(
      int roundCount, Supplier<double[]> sampler, Supplier<Resource> condition) {
    Map<Metric, List<Measurement>> samples = new EnumMap<>(Metric.class);
    double[] before = sampler.get();
    for (int round = 0; round < roundCount; round++) {
      double[] during;
      try (Resource _ = condition.get()) {
        during = sampler.get();
      }
      double[] after = sampler.get();
      for (int i = 0; i < during.length; i++) {
        double baseline = (before[i] + after[i]) / 2;
        double[] values = {baseline, during[i], during[i] / baseline};
        for (int j = 0; j < values.length; j++) {
          if (!Double.isFinite(values[j])) {
            throw new IllegalStateException(
                "No call returned during a sample. Increase --duration");
          }
          samples
              .computeIfAbsent(METRICS.get(i).get(j), _ -> new ArrayList<>())
              .add(Measurement.ofSingleSample(values[j]));
        }
      }
      before = after;
    }
    Map<Metric, Measurement> means = new EnumMap<>(Metric.class);
    samples.forEach((metric, values) -> means.put(metric, Measurement.mean(values)));
    return means;
  }
}
