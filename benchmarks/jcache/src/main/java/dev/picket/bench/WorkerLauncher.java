package dev.picket.bench;

import static java.util.stream.Collectors.joining;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.Section;
import dev.picket.bench.client.HazelcastSetup;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.result.Results;
import dev.picket.bench.worker.Worker;
import dev.picket.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.CompilerHints;

/** Runs cases in worker JVMs, one JVM at a time, and parses their output. */
final class WorkerLauncher {
  static final List<String> JVM_OPTIONS =
      List.of(
          "-Xms1g",
          "-Xmx1g",
          "-XX:+UseG1GC",
          "-XX:+AlwaysPreTouch",
          "--sun-misc-unsafe-memory-access=allow",
          "--enable-native-access=ALL-UNNAMED");

  private static final Duration OUTPUT_TIMEOUT = Duration.ofMinutes(10);

  final List<String> failures = new ArrayList<>();
  private final CommandLine options;
  private final BackendServers backends = new BackendServers();
  private final List<String> jmhHints = new ArrayList<>();
  private final String picketClassPath;
  private String namespace = "";

  WorkerLauncher(CommandLine options) throws IOException {
    this.options = options;
    // The options that JMH passes to its own forks: inlining rules and compiler blackholes.
    CompilerHints.addCompilerHints(jmhHints);
    // Redisson and the CQL driver require different versions of Netty.
    String providerClassPath =
        Files.readString(Path.of("provider/target/runtime.classpath")).strip();
    picketClassPath =
        Stream.concat(
                splitClassPath(providerClassPath),
                splitClassPath(System.getProperty("java.class.path"))
                    .filter(jar -> !new File(jar).getName().startsWith("netty-")))
            .distinct()
            .collect(joining(File.pathSeparator));
  }

  Results runSection(Section section) {
    var results = new Results();
    namespace = "bench-" + UUID.randomUUID();
    for (Provider provider : Provider.values()) {
      List<BenchmarkCase> cases =
          options.getCases(section).stream()
              .filter(benchmarkCase -> benchmarkCase.runsInJvmOf(provider))
              .toList();
      if (cases.isEmpty()) {
        continue;
      }
      // The service cases have their own warm-up.
      boolean needsWarmup = provider.usesNetwork() && !section.hasServiceCases();
      if (provider.usesCql() && !backends.hasCql() && section != Section.MEMORY) {
        // A new Cassandra process is slow until it is JIT-compiled.
        runWorker(section, Provider.NETWORK_BASELINE, List.of(Worker.WARMUP_TASK), results);
      }
      List<String> sharedJvmTasks = new ArrayList<>();
      for (BenchmarkCase benchmarkCase : cases) {
        if (benchmarkCase.needsOwnJvm()) {
          runWorker(section, provider, List.of(benchmarkCase.id()), results);
        } else {
          sharedJvmTasks.add(
              benchmarkCase.getInterleavedPair().contains(provider)
                  ? Worker.INTERLEAVED_PREFIX + benchmarkCase.id()
                  : benchmarkCase.id());
        }
      }
      if (!sharedJvmTasks.isEmpty()) {
        if (needsWarmup) {
          sharedJvmTasks.addFirst(Worker.WARMUP_TASK);
        }
        runWorker(section, provider, sharedJvmTasks, results);
      }
    }
    return results;
  }

  private void runWorker(Section section, Provider provider, List<String> tasks, Results results) {
    List<String> jvmOptions = new ArrayList<>(JVM_OPTIONS);
    jvmOptions.addAll(jmhHints);
    if (provider == Provider.HAZELCAST) {
      jvmOptions.addAll(HazelcastSetup.JVM_OPTIONS);
    } else if (provider.usesNetwork() && (provider.isPicket() || provider.isBaseline())) {
      jvmOptions.addAll(List.of("-cp", picketClassPath));
    }
    if (section == Section.MEMORY) {
      // Forces full compaction; a class histogram would count the remaining dead objects.
      jvmOptions.add("-XX:MarkSweepDeadRatio=0");
    }
    if (section.hasServiceCases()) {
      // One JVM holds the near caches of all instances.
      jvmOptions.addAll(List.of("-Xms3g", "-Xmx3g"));
    }
    if (options.smokeTest) {
      jvmOptions.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:-AlwaysPreTouch"));
    }
    jvmOptions.addAll(options.jvmOptions);
    ChildJvm.Builder builder =
        ChildJvm.of(Worker.class)
            .jvmOptions(jvmOptions.toArray(String[]::new))
            .property("jmh.ignoreLock", "true")
            .property(Worker.SMOKE_PROPERTY, Boolean.toString(options.smokeTest))
            .property(Worker.JMH_PROPERTY, options.jmhOptions)
            .property(WorkerEnvironment.NAMESPACE.getPropertyName(), namespace)
            .properties(options.serviceOptions.toSystemProperties())
            .arguments(provider.name())
            .arguments(tasks.toArray(String[]::new));
    backends
        .prepareServers(provider)
        .forEach((setting, address) -> builder.property(setting.getPropertyName(), address));
    try (ChildJvm worker = builder.start()) {
      collectResults(worker, provider, results);
      // The worker may still be writing a profile.
      worker.awaitExit(OUTPUT_TIMEOUT);
    } catch (IllegalStateException e) {
      failures.add(
          provider.label + " in " + section.id() + ": the worker JVM exited early or timed out");
      System.err.println(e.getMessage());
    }
  }

  private void collectResults(ChildJvm worker, Provider provider, Results results) {
    for (String line = worker.receive(OUTPUT_TIMEOUT);
        !line.equals(Worker.DONE);
        line = worker.receive(OUTPUT_TIMEOUT)) {
      if (line.startsWith(Worker.MEASUREMENT_PREFIX)) {
        results.addLine(line.substring(Worker.MEASUREMENT_PREFIX.length()));
      } else if (line.startsWith(Worker.FAILURE_PREFIX)) {
        failures.add(provider.label + ": " + line.substring(Worker.FAILURE_PREFIX.length()));
        System.err.println("FAILED " + failures.getLast());
      } else {
        System.err.println(line);
      }
    }
  }

  private static Stream<String> splitClassPath(String classPath) {
    return Stream.of(classPath.split(File.pathSeparator, -1));
  }
}
