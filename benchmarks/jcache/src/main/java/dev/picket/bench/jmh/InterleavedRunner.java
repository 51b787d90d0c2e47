package dev.picket.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.IterationPlan;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/**
 * Alternates between a case's two providers in one JVM, so that both run with the same JIT-compiled
 * libraries and server state. Each run uses a new cache and yields one sample.
 */
public final class InterleavedRunner {
  private static final int ROUND_COUNT = 8;

  private InterleavedRunner() {}

  public static Map<Provider, Map<Metric, Measurement>> runCase(
      BenchmarkCase benchmarkCase,
      List<String> jmhOptions,
      UnaryOperator<IterationPlan> planOverride)
      throws CommandLineOptionException, RunnerException {
    List<Provider> providers = benchmarkCase.getInterleavedPair();
    Map<Provider, List<Map<Metric, Measurement>>> samplesByProvider = new EnumMap<>(Provider.class);
    for (Provider provider : providers) {
      new JmhRunner(provider, List.of())
          .runCase(benchmarkCase.id(), planOverride.apply(IterationPlan.JIT_WARMUP));
    }
    for (int round = 0; round < ROUND_COUNT; round++) {
      for (Provider provider : round % 2 == 0 ? providers : providers.reversed()) {
        samplesByProvider
            .computeIfAbsent(provider, _ -> new ArrayList<>())
            .add(
                new JmhRunner(provider, jmhOptions)
                    .runCase(benchmarkCase.id(), planOverride.apply(IterationPlan.INTERLEAVED)));
      }
    }
    Map<Provider, Map<Metric, Measurement>> means = new EnumMap<>(Provider.class);
    samplesByProvider.forEach((provider, samples) -> means.put(provider, computeMeans(samples)));
    return means;
  }

  private static Map<Metric, Measurement> computeMeans(List<Map<Metric, Measurement>> samples) {
    Map<Metric, Measurement> mean = new EnumMap<>(Metric.class);
    for (Metric metric : samples.getFirst().keySet()) {
      mean.put(
          metric,
          Measurement.mean(samples.stream().map(s -> requireNonNull(s.get(metric))).toList()));
    }
    return mean;
  }
}
