package dev.picket.bench.report;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.catalog.ServicePart;
import dev.picket.bench.client.Provider;
import dev.picket.bench.report.PerformanceTargets.Verdict;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Renders the tables of the service section, with the verdict of each target in its row. */
final class ServiceTables {
  private static final int TARGET_INSTANCE_COUNT = 16;
  private static final double MIN_REDISSON_RATIO = 2;
  private static final double MIN_REDISSON_RATIO_ON_REDIS = 5;
  private static final double MAX_CPU_RATIO = 1.3;
  private static final double MIN_PEER_RATIO = 0.9;
  private static final double MIN_INVALIDATION_RATIO = 0.8;
  private static final double MAX_DIRECTORY_GROWTH = 1.1;
  private static final double MIN_SOAK_KEY_RATE = 0.95 * ServicePart.SOAK_KEYS_PER_SECOND;

  private final Results results;
  private final List<BenchmarkCase> cases;

  /** Every element of {@code cases} must be a service case. */
  ServiceTables(Results results, List<BenchmarkCase> cases) {
    this.results = results;
    this.cases = cases;
  }

  /** Returns each block of the page by its name. */
  Map<String, String> renderBlocks() {
    Map<String, String> blocks = new LinkedHashMap<>();
    blocks.put("service-read-through", renderReadThrough());
    blocks.put(
        "service-isolation",
        renderTable(Run::createIsolationRows, "case", "baseline", "measured", "ratio", "target"));
    blocks.put(
        "service-round-trips",
        renderTable(Run::createRoundTripRows, "call", "to Redis", "to the database", "target"));
    blocks.put(
        "service-soak",
        renderTable(
            Run::createSoakRows,
            "duration",
            "new keys/s",
            "directory: middle third",
            "directory: last third",
            "used memory: middle third",
            "used memory: last third",
            "target"));
    blocks.put(
        "service-cluster",
        renderTable(
            run -> run.createClusterRows(ClusterRows::createComparisons),
            "case",
            "one partition",
            "16 partitions",
            "ratio",
            "target"));
    blocks.put(
        "service-cluster-ceiling",
        renderTable(
            run -> run.createClusterRows(ClusterRows::createMaxThroughputRows),
            "shards",
            "partitions",
            "busiest shard's share",
            "puts/s, extrapolated"));
    return blocks;
  }

  String renderReadThrough() {
    return renderTable(
        Run::createReadThroughRows,
        "workload",
        "calls/s",
        "loads per 1,000 calls",
        "stale reads",
        "÷ Redisson",
        "target",
        "Redis CPU per call");
  }

  /** The provider and the instance count follow the first column. */
  private String renderTable(Function<Run, List<List<String>>> createRows, String... headings) {
    List<List<String>> rows = new ArrayList<>();
    for (BenchmarkCase benchmarkCase : cases) {
      var spec = (MeasurementSpec.Service) benchmarkCase.spec();
      for (Provider provider : benchmarkCase.providers()) {
        if (results.contains(benchmarkCase.id(), provider)) {
          for (List<String> row :
              createRows.apply(new Run(results, benchmarkCase.id(), spec, provider))) {
            rows.add(insertColumns(row, provider.label, Integer.toString(spec.instanceCount())));
          }
        }
      }
    }
    return Formats.formatTable(insertColumns(List.of(headings), "provider", "instances"), rows);
  }

  private static List<String> insertColumns(List<String> row, String... cells) {
    List<String> copy = new ArrayList<>(row);
    copy.addAll(1, List.of(cells));
    return copy;
  }

  static String formatRatio(Measurement ratio) {
    return Formats.formatNumber(ratio.value()) + "×" + Formats.formatError(ratio);
  }

  private static String formatMinimum(Measurement ratio, double minimum) {
    return "at least %s×: %s"
        .formatted(Formats.formatNumber(minimum), Verdict.ofMinimum(ratio, minimum).label);
  }

  static String formatMaximum(Measurement ratio, double maximum) {
    return "at most %s×: %s"
        .formatted(Formats.formatNumber(maximum), Verdict.ofMaximum(ratio, maximum).label);
  }

  /** The results of one provider in one case. It has no rows in the tables of other parts. */
  private record Run(Results results, String id, MeasurementSpec.Service spec, Provider provider) {
    List<List<String>> createReadThroughRows() {
      if (!spec.part().isReadThrough()) {
        return List.of();
      }
      Measurement rate = getMeasurement(Metric.CALL_RATE);
      Optional<Measurement> ratio =
          results
              .get(id, Provider.REDISSON, Metric.CALL_RATE)
              .filter(_ -> provider != Provider.REDISSON)
              .map(rate::dividedBy);
      boolean hasTarget =
          provider.isPicket()
              && (spec.part() == ServicePart.ZIPF || spec.part() == ServicePart.STEADY_STATE)
              && spec.instanceCount() == TARGET_INSTANCE_COUNT;
      return List.of(
          List.of(
              spec.title(),
              Formats.formatNumber(rate.value()) + Formats.formatError(rate),
              Formats.formatNumber(getValue(Metric.LOADS_PER_THOUSAND_CALLS)),
              String.format(
                  Locale.ROOT,
                  "%,.0f of %,.0f",
                  getValue(Metric.STALE_READS),
                  getValue(Metric.READS)),
              ratio.map(ServiceTables::formatRatio).orElse(""),
              hasTarget
                  ? ratio
                      .map(each ->
                          formatMinimum(
                              each,
                              provider.usesCql()
                                  ? MIN_REDISSON_RATIO
                                  : MIN_REDISSON_RATIO_ON_REDIS))
                      .orElse(Verdict.UNKNOWN.label)
                  : "",
              results
                  .get(id, provider, Metric.REDIS_CPU_PER_CALL)
                  .filter(cpu -> cpu.value() > 0)
                  .map(cpu -> Formats.formatNanos(cpu.value()))
                  .orElse("")));
    }

    List<List<String>> createIsolationRows() {
      return Stream.of(
              createComparisonRow(
                  "`put`", Metric.PUT_BASELINE, Metric.PUT_MEASURED, Metric.PUT_RATIO),
              createComparisonRow(
                  "load", Metric.LOAD_BASELINE, Metric.LOAD_MEASURED, Metric.LOAD_RATIO))
          .flatMap(Optional::stream)
          .toList();
    }

    private Optional<List<String>> createComparisonRow(
        String call, Metric baseline, Metric measured, Metric ratioMetric) {
      DoubleFunction<String> format =
          spec.part() == ServicePart.REDIS_CPU
              ? Formats::formatNanos
              : rate -> Formats.formatNumber(rate) + "/s";
      return results
          .get(id, provider, ratioMetric)
          .map(ratio ->
              List.of(
                  call + ", " + spec.title(),
                  format.apply(getValue(baseline)),
                  format.apply(getValue(measured)),
                  formatRatio(ratio),
                  switch (spec.part()) {
                    case REDIS_CPU -> formatMaximum(ratio, MAX_CPU_RATIO);
                    case INVALIDATION -> formatMinimum(ratio, MIN_INVALIDATION_RATIO);
                    default -> formatMinimum(ratio, MIN_PEER_RATIO);
                  }));
    }

    List<List<String>> createClusterRows(Function<ClusterRows, List<List<String>>> selector) {
      return spec.part() == ServicePart.CLUSTER
          ? selector.apply(new ClusterRows(this::getMeasurement))
          : List.of();
    }

    List<List<String>> createRoundTripRows() {
      if (spec.part() != ServicePart.ROUND_TRIPS) {
        return List.of();
      }
      return List.of(
          createRoundTripRow(
              "`put`", Metric.PUT_REDIS_ROUND_TRIPS, 2, Metric.PUT_CQL_ROUND_TRIPS, 1),
          createRoundTripRow(
              "`remove`", Metric.REMOVE_REDIS_ROUND_TRIPS, 2, Metric.REMOVE_CQL_ROUND_TRIPS, 1),
          createRoundTripRow(
              "read-through miss",
              Metric.LOAD_REDIS_ROUND_TRIPS,
              3,
              Metric.LOAD_CQL_ROUND_TRIPS,
              2));
    }

    private List<String> createRoundTripRow(
        String call, Metric redis, int redisLimit, Metric cql, int cqlLimit) {
      double redisCount = getValue(redis);
      double cqlCount = provider.usesCql() ? getValue(cql) : 0;
      boolean isMet = Math.round(redisCount) <= redisLimit && Math.round(cqlCount) <= cqlLimit;
      return List.of(
          call,
          String.format(Locale.ROOT, "%.1f", redisCount),
          String.format(Locale.ROOT, "%.1f", cqlCount),
          "%d and %d: %s"
              .formatted(redisLimit, cqlLimit, (isMet ? Verdict.MET : Verdict.MISSED).label));
    }

    List<List<String>> createSoakRows() {
      if (spec.part() != ServicePart.SOAK) {
        return List.of();
      }
      return List.of(
          List.of(
              Formats.formatNanos(getValue(Metric.SOAK_DURATION)),
              Formats.formatNumber(getValue(Metric.NEW_KEY_RATE)),
              Formats.formatBytes(getValue(Metric.DIRECTORY_MIDDLE_PEAK)),
              Formats.formatBytes(getValue(Metric.DIRECTORY_LAST_PEAK)),
              Formats.formatBytes(getValue(Metric.USED_MEMORY_MIDDLE_PEAK)),
              Formats.formatBytes(getValue(Metric.USED_MEMORY_LAST_PEAK)),
              formatSoakVerdict()));
    }

    private String formatSoakVerdict() {
      Measurement middlePeak = getMeasurement(Metric.DIRECTORY_MIDDLE_PEAK);
      if (middlePeak.value() == 0) {
        return Verdict.UNKNOWN.label + ": no directory keys";
      }
      if (getValue(Metric.NEW_KEY_RATE) < MIN_SOAK_KEY_RATE) {
        return Verdict.UNKNOWN.label + ": too few new keys";
      }
      return "growth "
          + formatMaximum(
              getMeasurement(Metric.DIRECTORY_LAST_PEAK).dividedBy(middlePeak),
              MAX_DIRECTORY_GROWTH);
    }

    private Measurement getMeasurement(Metric metric) {
      return results.get(id, provider, metric).orElseThrow();
    }

    private double getValue(Metric metric) {
      return getMeasurement(metric).value();
    }
  }
}
