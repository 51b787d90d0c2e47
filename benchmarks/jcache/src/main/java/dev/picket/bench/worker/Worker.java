package dev.picket.bench.worker;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.CaseGroup;
import dev.picket.bench.catalog.IterationPlan;
import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.Provider;
import dev.picket.bench.feature.FeatureScenarios;
import dev.picket.bench.jmh.CacheBenchmark;
import dev.picket.bench.jmh.InterleavedRunner;
import dev.picket.bench.jmh.JmhRunner;
import dev.picket.bench.report.Formats;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import dev.picket.bench.service.ServiceScenarios;
import dev.picket.bench.workload.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The JVM of one provider. It prints one line per measurement, and continues after a failed case.
 */
public final class Worker {
  public static final String MEASUREMENT_PREFIX = "measurement\t";
  public static final String FAILURE_PREFIX = "failed\t";
  public static final String DONE = "done";
  public static final String SMOKE_PROPERTY = "bench.smoke";
  public static final String JMH_PROPERTY = "bench.jmh";

  /** A task that runs {@link #WARMUP_CASE_IDS} without recording results. */
  public static final String WARMUP_TASK = "warmup";

  /** Prefix of a case id whose provider pair runs interleaved. */
  public static final String INTERLEAVED_PREFIX = "interleaved:";

  private static final List<String> WARMUP_CASE_IDS =
      List.of(
          "shared/put-all/small",
          "shared/put/small/32-threads",
          "shared/cold-get-all/small",
          "shared/cold-get/small",
          "shared/invoke/small",
          "shared/put/small");

  private static final ServiceOptions SERVICE_OPTIONS = ServiceOptions.fromSystemProperties();

  private Worker() {}

  /** The arguments are the provider's name, followed by the tasks. */
  public static void main(String[] args) throws Exception {
    Logger.getLogger("").setLevel(Level.WARNING);
    Provider provider = Provider.valueOf(args[0]);
    for (String id : List.of(args).subList(1, args.length)) {
      try {
        // Excludes the previous case's garbage from this case's time.
        System.gc();
        if (id.equals(WARMUP_TASK)) {
          for (String warmupCaseId : WARMUP_CASE_IDS) {
            new JmhRunner(provider, List.of())
                .runCase(warmupCaseId, selectPlan(IterationPlan.JIT_WARMUP));
          }
        } else if (id.startsWith(INTERLEAVED_PREFIX)) {
          BenchmarkCase benchmarkCase =
              CaseCatalog.getById(id.substring(INTERLEAVED_PREFIX.length()));
          boolean isShort = benchmarkCase.group() == CaseGroup.REDIS;
          InterleavedRunner.runCase(
                  benchmarkCase,
                  getJmhOptions(),
                  plan -> selectPlan(isShort ? IterationPlan.SHORT : plan))
              .forEach((each, measurements) ->
                  printMeasurements(each, benchmarkCase.id(), measurements));
        } else {
          printMeasurements(
              provider, id, measureCase(provider, CaseCatalog.getById(id, SERVICE_OPTIONS)));
        }
      } catch (Exception e) {
        System.out.println(FAILURE_PREFIX + id);
        e.printStackTrace(System.out);
      }
    }
    CacheBenchmark.closeClients();
    System.out.println(DONE);
    System.exit(0);
  }

  private static Map<Metric, Measurement> measureCase(
      Provider provider, BenchmarkCase benchmarkCase) throws Exception {
    IterationPlan plan = selectPlan(benchmarkCase.getIterationPlan());
    if (!(benchmarkCase.spec() instanceof MeasurementSpec.Timed)) {
      // An open client would be an additional instance in the namespace.
      CacheBenchmark.closeClients();
    }
    return switch (benchmarkCase.spec()) {
      case MeasurementSpec.Timed _ ->
          new JmhRunner(provider, getJmhOptions()).runCase(benchmarkCase.id(), plan);
      case MeasurementSpec.Footprint(ValueKind value) ->
          SingleShotScenarios.measureFootprint(provider, value, plan);
      case MeasurementSpec.Feature feature ->
          FeatureScenarios.measure(provider, feature.feature(), plan);
      case MeasurementSpec.Staleness _ -> SingleShotScenarios.measureStaleness(provider, plan);
      case MeasurementSpec.Startup _ -> SingleShotScenarios.measureStartup(provider);
      case MeasurementSpec.Instances(int count) -> WriteLoadScenario.measure(count, plan);
      case MeasurementSpec.Service service ->
          ServiceScenarios.measure(
              provider, service, SERVICE_OPTIONS.withDefaultsOf(benchmarkCase.group().section));
    };
  }

  private static void printMeasurements(
      Provider provider, String id, Map<Metric, Measurement> measurements) {
    measurements.forEach((metric, measurement) ->
        System.out.println(
            MEASUREMENT_PREFIX + Results.formatLine(id, provider, metric, measurement)));
    String progress =
        measurements.get(Metric.TIME) instanceof Measurement time
            ? Formats.formatTime(time)
            : "measured";
    System.out.printf("%-24s %-48s %s%n", provider.label, id, progress);
  }

  private static List<String> getJmhOptions() {
    return new Scanner(System.getProperty(JMH_PROPERTY, "")).tokens().toList();
  }

  private static IterationPlan selectPlan(IterationPlan defaultPlan) {
    return Boolean.getBoolean(SMOKE_PROPERTY) ? IterationPlan.SMOKE : defaultPlan;
  }
}
