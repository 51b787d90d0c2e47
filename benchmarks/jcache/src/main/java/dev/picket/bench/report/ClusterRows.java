package dev.picket.bench.report;

import dev.picket.bench.report.PerformanceTargets.Verdict;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.util.List;
import java.util.function.Function;

/** The rows of one provider in the two tables of the cluster case. */
record ClusterRows(Function<Metric, Measurement> measurements) {
  private static final double MAX_CPU_RATIO = 1.25;
  private static final double MAX_HIT_RATIO = 1.05;
  private static final double MAX_SHARD_SHARE = 0.45;
  private static final double MAX_IDLE_SHARE = 0.05;

  List<List<String>> createComparisons() {
    Measurement second = new Measurement(1e9, 0);
    return List.of(
        createComparison("time of a hit", Metric.BASELINE_TIME, Metric.TIME, MAX_HIT_RATIO),
        createComparison(
            "Redis CPU for a `put`, one writer",
            Metric.PUT_BASELINE,
            Metric.PUT_MEASURED,
            MAX_CPU_RATIO),
        createComparison(
            "one writer, with the baseline on every shard",
            Metric.PUT_SPREAD_BASELINE,
            Metric.PUT_MEASURED,
            MAX_CPU_RATIO),
        createComparison(
            "Redis CPU for a `put`, 32 writers",
            Metric.CONCURRENT_CPU_BASELINE,
            Metric.CONCURRENT_CPU,
            MAX_CPU_RATIO),
        createComparison(
            "32 writers, with the baseline on every shard",
            Metric.CONCURRENT_CPU_SPREAD_BASELINE,
            Metric.CONCURRENT_CPU,
            MAX_CPU_RATIO),
        createShare(
            "busiest primary's share of the writes' CPU",
            measurements.apply(Metric.MAX_SHARD_SHARE),
            MAX_SHARD_SHARE),
        createShare(
            "busiest primary's core, all idle",
            measurements.apply(Metric.IDLE_CPU).dividedBy(second),
            MAX_IDLE_SHARE));
  }

  private List<String> createComparison(
      String title, Metric baseline, Metric measured, double maxRatio) {
    Measurement ratio = measurements.apply(measured).dividedBy(measurements.apply(baseline));
    return List.of(
        title,
        Formats.formatTime(measurements.apply(baseline)),
        Formats.formatTime(measurements.apply(measured)),
        ServiceTables.formatRatio(ratio),
        ServiceTables.formatMaximum(ratio, maxRatio));
  }

  private static List<String> createShare(String title, Measurement share, double maxShare) {
    return List.of(
        title,
        "",
        formatPercent(share.value()),
        "",
        "at most %s: %s"
            .formatted(formatPercent(maxShare), Verdict.ofMaximum(share, maxShare).label));
  }

  List<List<String>> createMaxThroughputRows() {
    return List.of(
        createMaxThroughputRow(3, 16),
        createMaxThroughputRow(10, 64),
        createMaxThroughputRow(30, 256));
  }

  /** Extrapolates the put rate at which the shard with the most partitions saturates one core. */
  private List<String> createMaxThroughputRow(int shardCount, int partitionCount) {
    double share = (double) Math.ceilDiv(partitionCount, shardCount) / partitionCount;
    double rate =
        (1e9 - measurements.apply(Metric.IDLE_CPU).value())
            / measurements.apply(Metric.CONCURRENT_CPU).value()
            / share;
    return List.of(
        Integer.toString(shardCount),
        Integer.toString(partitionCount),
        formatPercent(share),
        Formats.formatNumber(rate));
  }

  private static String formatPercent(double share) {
    return Formats.formatNumber(100 * share) + "%";
  }
}
