package dev.picket.bench.report;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.CaseGroup;
import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Renders the section {@code features}: one row for each case and provider. */
final class FeatureTable {
  private static final List<String> HEADER =
      List.of(
          "call", "baseline", "provider", "time", "baseline's time", "÷ baseline", "÷ Redisson");

  private FeatureTable() {}

  static String render(Results results) {
    List<List<String>> rows = new ArrayList<>();
    for (BenchmarkCase each : CaseCatalog.getByGroup(CaseGroup.FEATURES)) {
      for (Provider provider : each.providers()) {
        if (results.contains(each.id(), provider)) {
          rows.add(renderRow(results, each, provider));
        }
      }
    }
    return Formats.formatTable(HEADER, rows);
  }

  private static List<String> renderRow(Results results, BenchmarkCase each, Provider provider) {
    Measurement time = results.getTime(each.id(), provider).orElseThrow();
    Measurement baseline = results.get(each.id(), provider, Metric.BASELINE_TIME).orElseThrow();
    Optional<Measurement> peer =
        results
            .getTime(each.id(), Provider.REDISSON)
            .filter(_ -> provider == Provider.PICKET_REDIS);
    return List.of(
        each.spec().title(),
        ((MeasurementSpec.Feature) each.spec()).feature().baselineTitle,
        provider.label,
        Formats.formatTime(time),
        Formats.formatTime(baseline),
        ServiceTables.formatRatio(time.dividedBy(baseline)),
        peer.map(peerTime -> ServiceTables.formatRatio(time.dividedBy(peerTime))).orElse(""));
  }
}
