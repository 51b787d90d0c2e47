package dev.picket.bench.jmh;

import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.IterationPlan;
import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.workload.CacheSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs one timed case in this JVM, which was forked for {@code provider}. */
public final class JmhRunner {
  static final String CASE_ID_PARAMETER = "id";

  /** JMH interrupts an iteration after this time, so a blocked call fails only its own case. */
  private static final TimeValue ITERATION_TIMEOUT = TimeValue.seconds(30);

  private final Provider provider;
  private final CommandLineOptions userOptions;
  private final VerboseMode verbosity;

  /** {@code arguments} are JMH command-line options, which override a case's iteration plan. */
  public JmhRunner(Provider provider, List<String> arguments) throws CommandLineOptionException {
    this.provider = provider;
    userOptions = new CommandLineOptions(arguments.toArray(String[]::new));
    verbosity = arguments.isEmpty() ? VerboseMode.SILENT : VerboseMode.NORMAL;
  }

  static CacheSpec getCacheSpec(String id) {
    return ((MeasurementSpec.Timed) CaseCatalog.getById(id).spec()).cacheSpec();
  }

  public Map<Metric, Measurement> runCase(String id, IterationPlan plan) throws RunnerException {
    var timed = (MeasurementSpec.Timed) CaseCatalog.getById(id).spec();
    Class<?> benchmarkClass =
        switch (provider) {
          case MEMORY_BASELINE -> MemoryBaselineBenchmark.class;
          case NETWORK_BASELINE -> NetworkBaselineBenchmark.class;
          default -> CacheBenchmark.class;
        };
    TimeValue iterationTime = TimeValue.milliseconds(plan.iterationMillis);
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .parent(userOptions)
            .include(Pattern.quote(benchmarkClass.getName() + "." + timed.operation().method) + "$")
            .param(CASE_ID_PARAMETER, id)
            .param("provider", provider.name())
            .mode(Mode.Throughput)
            .timeUnit(TimeUnit.SECONDS)
            .shouldFailOnError(true)
            .threads(userOptions.getThreads().orElse(timed.threadCount()))
            .forks(userOptions.getForkCount().orElse(0))
            .warmupIterations(userOptions.getWarmupIterations().orElse(plan.warmupIterations))
            .warmupTime(userOptions.getWarmupTime().orElse(iterationTime))
            .measurementIterations(userOptions.getMeasurementIterations().orElse(plan.iterations))
            .measurementTime(userOptions.getMeasurementTime().orElse(iterationTime))
            .timeout(userOptions.getTimeout().orElse(ITERATION_TIMEOUT))
            .verbosity(userOptions.verbosity().orElse(verbosity));
    if (userOptions.getProfilers().stream()
        .noneMatch(profiler -> profiler.getKlass().equals("gc"))) {
      options.addProfiler(GCProfiler.class);
    }
    RunResult result = new Runner(options.build()).runSingle();
    Measurement rate = Measurement.of(result.getPrimaryResult().getStatistics());
    Measurement time = new Measurement(1e9, 0).dividedBy(rate);
    Result<?> allocated = result.getSecondaryResults().get("gc.alloc.rate.norm");
    // The median excludes the last iteration's tear-down. JMH reports no result for zero
    // allocation.
    return Map.of(
        Metric.TIME,
        time,
        Metric.ALLOCATED,
        Measurement.ofSingleSample(
            allocated == null ? 0 : allocated.getStatistics().getPercentile(50)));
  }
}
