package dev.picket.bench;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.MeasurementSpec;
import dev.picket.bench.catalog.Section;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.Provider;
import dev.picket.bench.report.PerformanceTargets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Scanner;
import java.util.regex.Pattern;

/** The parsed arguments of {@code bin/bench}. */
final class CommandLine {
  static final String USAGE =
      """
      bin/bench [OPTION...]                      everything; rewrites docs/benchmarks.md and its chart
      bin/bench SECTION                          one section; rewrites its tables in the docs
      bin/bench [OPTION...] SECTION FILTER [PROVIDERS]   prints the selected cases
      bin/bench list [FILTER]                    the cases
      bin/bench page                             rewrites the docs from the saved results

        SECTION     local, shared, redis, features, growth, memory, service or all
        FILTER      a regular expression to find in a case's name; . for every case
        PROVIDERS   comma-separated: picket, picket-redis, picket-row-cache, caffeine, cache2k,
                    ehcache, hazelcast, redisson, redisson-map, jedis, baseline

        --no-build       skips Maven
        --targets        only the cases that a target needs
        --update         also rewrites the rows of the selected cases in the docs
        --smoke          minimal iterations, to check that cases run; writes only under target/
        --jmh 'OPTIONS'  JMH's options, such as '-wi 10 -i 10 -r 1s -prof stack'; shows its output
        --jvm 'OPTIONS'  options for each measured JVM, such as -XX:StartFlightRecording:filename=%p.jfr

      For the service section:
        --instances N,...   the instance counts; a case with one count uses the largest
        --warmup SECONDS    the warm-up of each case
        --duration SECONDS  the length of each sample
        --latency MILLIS    the round-trip time that the latency variant adds; 0 shows the proxy's own cost
        --soak SECONDS      the length of the soak
        --trace FILE        adds a variant that reads the keys in FILE, one on each line

      A complete section, run with no options but --no-build, --soak and --trace, is saved in
      benchmarks/jcache/target/results.
      PICKET_TEST_REDIS_URL and PICKET_TEST_CQL name servers to use instead of new ones.
      """;

  enum Command {
    RUN,
    LIST,
    PAGE,
    HELP
  }

  Command command = Command.RUN;
  List<Section> sections = List.of(Section.values());
  boolean smokeTest;
  boolean updatesRows;
  String jmhOptions = "";
  final List<String> jvmOptions = new ArrayList<>();
  ServiceOptions serviceOptions = ServiceOptions.DEFAULT;
  private boolean targetsOnly;
  Pattern filter = Pattern.compile(".*");
  private List<Provider> providers = List.of(Provider.values());

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  CommandLine(String... arguments) {
    Deque<String> remaining = new ArrayDeque<>(List.of(arguments));
    List<String> positional = new ArrayList<>();
    while (remaining.poll() instanceof String argument) {
      switch (argument) {
        case "--no-build" -> {}
        case "--smoke" -> smokeTest = true;
        case "--update" -> updatesRows = true;
        case "--targets" -> targetsOnly = true;
        case "--jmh" -> jmhOptions += " " + takeOptionValue(argument, remaining);
        case "--jvm" ->
            jvmOptions.addAll(new Scanner(takeOptionValue(argument, remaining)).tokens().toList());
        case "--help", "-h" -> {
          command = Command.HELP;
          return;
        }
        case String name when ServiceOptions.NAMES.contains(name) ->
            serviceOptions = serviceOptions.with(name, takeOptionValue(name, remaining));
        case String unknown when unknown.startsWith("--") ->
            throw new IllegalArgumentException("Unknown option: " + unknown);
        default -> positional.add(argument);
      }
    }
    if (smokeTest) {
      serviceOptions = serviceOptions.withSmokeDefaults();
    }
    if (!positional.isEmpty()) {
      parsePositional(positional);
    }
    if (updatesRows && !sections.stream().allMatch(this::hasPublishableRows)) {
      throw new IllegalArgumentException(
          "--update requires the default measurement options and, except in the service section, all providers");
    }
  }

  private void parsePositional(List<String> positional) {
    if (positional.size() > 3) {
      throw new IllegalArgumentException("Too many arguments: " + positional);
    }
    String first = positional.getFirst();
    command =
        switch (first) {
          case "list" -> Command.LIST;
          case "page" -> Command.PAGE;
          default -> Command.RUN;
        };
    if (command == Command.RUN && !first.equals("all")) {
      sections = sections.stream().filter(section -> section.id().equals(first)).toList();
      if (sections.isEmpty()) {
        throw new IllegalArgumentException("Unknown section: " + first);
      }
    }
    if (positional.size() > 1) {
      filter = Pattern.compile(positional.get(1));
    }
    if (positional.size() > 2) {
      // "floor" is an alias of "baseline".
      List<String> names =
          Arrays.stream(positional.get(2).split(",", -1))
              .map(name -> name.equals("floor") ? "baseline" : name)
              .toList();
      for (String name : names) {
        if (providers.stream().noneMatch(provider -> provider.id.equals(name))) {
          throw new IllegalArgumentException("Unknown provider: " + name);
        }
      }
      providers = providers.stream().filter(provider -> names.contains(provider.id)).toList();
    }
    if (sections.stream().allMatch(section -> getCases(section).isEmpty())) {
      throw new IllegalArgumentException("No case matches. \"bin/bench list\" shows them all");
    }
  }

  /** Returns the selected cases of {@code section}, each with only the selected providers. */
  List<BenchmarkCase> getCases(Section section) {
    return getUnfilteredCases(section).stream()
        .filter(benchmarkCase -> filter.matcher(benchmarkCase.id()).find())
        .filter(benchmarkCase ->
            !targetsOnly
                || benchmarkCase.spec() instanceof MeasurementSpec.Service
                || PerformanceTargets.requiresCase(benchmarkCase.id()))
        .map(benchmarkCase ->
            new BenchmarkCase(
                benchmarkCase.group(),
                benchmarkCase.spec(),
                benchmarkCase.providers().stream().filter(providers::contains).toList()))
        .filter(benchmarkCase -> !benchmarkCase.providers().isEmpty())
        .toList();
  }

  /** Whether all cases of {@code section} run with default options, so its results can be saved. */
  boolean isCompleteRun(Section section) {
    return isStandardMethod(section) && getCases(section).equals(getUnfilteredCases(section));
  }

  /** A row has the figures of all providers, except in the service section. */
  private boolean hasPublishableRows(Section section) {
    return isStandardMethod(section)
        && (section == Section.SERVICE
            || getUnfilteredCases(section).containsAll(getCases(section)));
  }

  private boolean isStandardMethod(Section section) {
    return jmhOptions.isEmpty()
        && jvmOptions.isEmpty()
        && (!section.hasServiceCases() || smokeTest || serviceOptions.isStandardMethod());
  }

  private List<BenchmarkCase> getUnfilteredCases(Section section) {
    return CaseCatalog.getAll(serviceOptions).stream()
        .filter(benchmarkCase -> benchmarkCase.group().section == section)
        .toList();
  }

  private static String takeOptionValue(String option, Deque<String> remaining) {
    if (remaining.isEmpty()) {
      throw new IllegalArgumentException(option + " requires a value");
    }
    return remaining.remove();
  }
}
