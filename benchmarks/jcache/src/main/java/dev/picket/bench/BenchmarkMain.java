package dev.picket.bench;

import dev.picket.bench.catalog.Section;
import dev.picket.bench.report.MarkdownPage;
import dev.picket.bench.report.MarkdownPage.Coverage;
import dev.picket.bench.report.SvgChart;
import dev.picket.bench.result.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** The entry point of {@code bin/bench}. Paths are relative to the repository root. */
final class BenchmarkMain {
  private static final Path BUILD_DIRECTORY = Path.of("benchmarks/jcache/target");
  private static final Path DOCS_DIRECTORY = Path.of("docs");
  private static final String PAGE_FILE = "benchmarks.md";

  private final CommandLine options;
  private final Path resultsDirectory;

  /** The latest version of the page. A smoke run writes it to {@link #resultsDirectory}. */
  private Path pageFile = DOCS_DIRECTORY.resolve(PAGE_FILE);

  private BenchmarkMain(CommandLine options) {
    this.options = options;
    resultsDirectory = BUILD_DIRECTORY.resolve(options.smokeTest ? "smoke" : "results");
  }

  public static void main(String[] args) throws IOException {
    CommandLine options;
    try {
      options = new CommandLine(args);
    } catch (IllegalArgumentException e) {
      System.err.println("bin/bench: " + e.getMessage() + "\n\n" + CommandLine.USAGE);
      System.exit(2);
      return;
    }
    List<String> failures = new BenchmarkMain(options).executeCommand();
    failures.forEach(failure -> System.err.println("bin/bench: failed: " + failure));
    System.exit(failures.isEmpty() ? 0 : 1);
  }

  private List<String> executeCommand() throws IOException {
    return switch (options.command) {
      case HELP -> {
        System.out.print(CommandLine.USAGE);
        yield List.of();
      }
      case LIST -> {
        options.sections.forEach(
            section -> options.getCases(section).forEach(each -> System.out.println(each.id())));
        yield List.of();
      }
      case PAGE -> publishSavedResults();
      case RUN -> runSections();
    };
  }

  private List<String> runSections() throws IOException {
    var launcher = new WorkerLauncher(options);
    for (Section section : options.sections) {
      if (options.getCases(section).isEmpty()) {
        continue;
      }
      long startNanos = System.nanoTime();
      Results results = launcher.runSection(section);
      results.addNote(describeRun(section, Duration.ofNanos(System.nanoTime() - startNanos)));
      System.out.println(MarkdownPage.renderForTerminal(results, options.serviceOptions));
      if (options.isCompleteRun(section)) {
        Files.createDirectories(resultsDirectory);
        Files.write(getResultsFile(section), results.toLines());
        updatePage(section, Coverage.SECTION, results);
      } else if (options.updatesRows) {
        updatePage(section, Coverage.CASES, results);
      }
    }
    return launcher.failures;
  }

  private List<String> publishSavedResults() throws IOException {
    List<Section> savedSections =
        options.sections.stream().filter(section -> Files.exists(getResultsFile(section))).toList();
    for (Section section : savedSections) {
      var results = new Results();
      Files.readAllLines(getResultsFile(section)).forEach(results::addLine);
      updatePage(section, Coverage.SECTION, results);
    }
    return savedSections.isEmpty()
        ? List.of(resultsDirectory + " has no saved section")
        : List.of();
  }

  private void updatePage(Section section, Coverage coverage, Results results) throws IOException {
    String page =
        MarkdownPage.updatePage(
            Files.readString(pageFile), section, coverage, results, options.serviceOptions);
    Path directory = Files.createDirectories(options.smokeTest ? resultsDirectory : DOCS_DIRECTORY);
    pageFile = Files.writeString(directory.resolve(PAGE_FILE), page);
    Files.writeString(directory.resolve(SvgChart.FILE_NAME), SvgChart.render(page));
    System.err.println("bin/bench: wrote the " + section.id() + " results to " + pageFile);
  }

  private Path getResultsFile(Section section) {
    return resultsDirectory.resolve(section.id() + ".tsv");
  }

  private String describeRun(Section section, Duration elapsed) {
    return "`%s`%s: %s, %d cores, %s %s, Java %s, %d s%s%s%s"
        .formatted(
            section.id(),
            options.isCompleteRun(section) ? "" : ", the cases `" + options.filter + "`",
            LocalDate.now(ZoneOffset.UTC),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            System.getProperty("java.version"),
            elapsed.toSeconds(),
            section != Section.LOCAL && BackendServers.areExternal() ? ", on external servers" : "",
            options
                .serviceOptions
                .getTraceFile()
                .filter(_ -> section == Section.SERVICE)
                .map(file -> ", with the trace `" + file.getFileName() + "`")
                .orElse(""),
            options.smokeTest ? ", **a smoke run: its measurements are not valid**" : "");
  }
}
