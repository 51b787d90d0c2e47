package dev.picket.bench.report;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.CaseGroup;
import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.catalog.Operation;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;

/** Renders results as Markdown tables. A case that did not run has no row. */
final class ResultTables {
  private static final String MISSING = "no result";

  record Column(String heading, Metric metric, DoubleFunction<String> format) {}

  private final Results results;

  ResultTables(Results results) {
    this.results = results;
  }

  /** Renders the times of {@code group}, and Picket's ratio to its fastest peer. */
  String renderTimes(CaseGroup group) {
    List<BenchmarkCase> cases = filterMeasured(CaseCatalog.getByGroup(group));
    List<Provider> providers = getMeasuredProviders(cases);
    List<String> header = createHeader("time per call", providers);
    header.add("Picket against the fastest peer");
    List<List<String>> rows = new ArrayList<>();
    for (BenchmarkCase benchmarkCase : cases) {
      List<String> row = createRow(benchmarkCase, providers, Metric.TIME, Formats::formatTime);
      row.add(formatComparison(benchmarkCase));
      rows.add(row);
    }
    return Formats.formatTable(header, rows);
  }

  /** Renders the bytes allocated by the single-threaded hits of {@code group}. */
  String renderAllocation(CaseGroup group) {
    List<BenchmarkCase> hits =
        CaseCatalog.getByGroup(group).stream()
            .filter(benchmarkCase ->
                benchmarkCase.spec() instanceof MeasurementSpec.Timed timed
                    && timed.operation() == Operation.HIT
                    && timed.threadCount() == 1)
            .toList();
    return renderByProvider(
        "allocated per call", hits, Metric.ALLOCATED, size -> Formats.formatBytes(size.value()));
  }

  String renderFootprint() {
    return renderByProvider(
        "beyond key and value",
        CaseCatalog.getByGroup(CaseGroup.MEMORY),
        Metric.HEAP,
        size -> Formats.formatBytes(size.value()));
  }

  String renderEntryScaling() {
    return renderByProvider(
        "time per call",
        CaseCatalog.getByGroup(CaseGroup.ENTRIES),
        Metric.TIME,
        Formats::formatTime);
  }

  String renderStaleness(CaseGroup group) {
    List<List<String>> rows = new ArrayList<>();
    for (Provider provider : CaseCatalog.getByGroup(group).getFirst().providers()) {
      formatStaleReads(results, group, provider)
          .ifPresent(count -> rows.add(List.of(provider.label, count)));
    }
    return Formats.formatTable(List.of("provider", "stale reads"), rows);
  }

  String renderStartup() {
    List<List<String>> rows = new ArrayList<>();
    for (BenchmarkCase benchmarkCase : filterMeasured(CaseCatalog.getByGroup(CaseGroup.START))) {
      for (Provider provider : benchmarkCase.providers()) {
        rows.add(
            List.of(
                provider.label + ", " + benchmarkCase.spec().title(),
                formatCell(benchmarkCase, provider, Metric.FIRST_GET, Formats::formatTime),
                formatCell(benchmarkCase, provider, Metric.FIRST_PUT, Formats::formatTime)));
      }
    }
    return Formats.formatTable(List.of("", "to the first `get`", "to the first `put`"), rows);
  }

  String renderInstanceScaling(Column... columns) {
    List<String> header = new ArrayList<>(List.of("instances"));
    List.of(columns).forEach(column -> header.add(column.heading));
    List<List<String>> rows = new ArrayList<>();
    for (BenchmarkCase benchmarkCase :
        filterMeasured(CaseCatalog.getByGroup(CaseGroup.INSTANCES))) {
      List<String> row = new ArrayList<>(List.of(benchmarkCase.spec().title()));
      for (Column column : columns) {
        row.add(
            formatCell(
                benchmarkCase,
                Provider.PICKET_SHARED,
                column.metric,
                measurement -> column.format.apply(measurement.value())));
      }
      rows.add(row);
    }
    return Formats.formatTable(header, rows);
  }

  /** Returns {@code provider}'s label, with its stale read count if that was measured. */
  private String formatHeading(Provider provider) {
    return provider.label
        + formatStaleReads(results, CaseGroup.STALE, provider)
            .or(() -> formatStaleReads(results, CaseGroup.REDIS_STALE, provider))
            .map(count -> " (stale reads: " + count + ")")
            .orElse("");
  }

  private static Optional<String> formatStaleReads(
      Results results, CaseGroup group, Provider provider) {
    String id = CaseCatalog.getByGroup(group).getFirst().id();
    return results
        .get(id, provider, Metric.STALE_READS)
        .flatMap(stale ->
            results
                .get(id, provider, Metric.READS)
                .map(reads -> Math.round(stale.value()) + " of " + Math.round(reads.value())));
  }

  private String formatComparison(BenchmarkCase benchmarkCase) {
    List<Provider> peers =
        benchmarkCase.providers().stream()
            .filter(provider -> !provider.isPicket() && !provider.isBaseline())
            .toList();
    return results
        .getFastestTime(benchmarkCase.id(), peers)
        .flatMap(peer ->
            results
                .getTime(benchmarkCase.id(), benchmarkCase.providers().getFirst())
                .map(peer::dividedBy))
        .map(ResultTables::formatRatio)
        .orElse("");
  }

  private static String formatRatio(Measurement ratio) {
    String text =
        ratio.value() >= 1
            ? Formats.formatNumber(ratio.value()) + "× faster"
            : "**" + Formats.formatNumber(1 / ratio.value()) + "× slower**";
    // Symmetric in ratio and 1 / ratio, so that slower and faster results get the same test.
    double distance = 1 - Math.min(ratio.value(), 1 / ratio.value());
    return distance < ratio.relativeError() ? text + ", within the error" : text;
  }

  private String renderByProvider(
      String firstHeading,
      List<BenchmarkCase> all,
      Metric metric,
      Function<Measurement, String> format) {
    List<BenchmarkCase> cases = filterMeasured(all);
    List<Provider> providers = getMeasuredProviders(cases);
    return Formats.formatTable(
        createHeader(firstHeading, providers),
        cases.stream()
            .map(benchmarkCase -> createRow(benchmarkCase, providers, metric, format))
            .toList());
  }

  private List<String> createHeader(String firstHeading, List<Provider> providers) {
    List<String> header = new ArrayList<>(List.of(firstHeading));
    providers.forEach(provider -> header.add(formatHeading(provider)));
    return header;
  }

  private List<String> createRow(
      BenchmarkCase benchmarkCase,
      List<Provider> providers,
      Metric metric,
      Function<Measurement, String> format) {
    List<String> row = new ArrayList<>(List.of(benchmarkCase.spec().title()));
    providers.forEach(provider -> row.add(formatCell(benchmarkCase, provider, metric, format)));
    return row;
  }

  private String formatCell(
      BenchmarkCase benchmarkCase,
      Provider provider,
      Metric metric,
      Function<Measurement, String> format) {
    return benchmarkCase.providers().contains(provider)
        ? results.get(benchmarkCase.id(), provider, metric).map(format).orElse(MISSING)
        : "";
  }

  private List<BenchmarkCase> filterMeasured(List<BenchmarkCase> cases) {
    return cases.stream().filter(benchmarkCase -> results.contains(benchmarkCase.id())).toList();
  }

  /** Returns the providers with a measurement in {@code cases}, baselines last. */
  private List<Provider> getMeasuredProviders(List<BenchmarkCase> cases) {
    return cases.stream()
        .flatMap(benchmarkCase ->
            benchmarkCase.providers().stream()
                .filter(provider -> results.contains(benchmarkCase.id(), provider)))
        .distinct()
        .sorted(Comparator.comparing(Provider::isBaseline))
        .toList();
  }
}
