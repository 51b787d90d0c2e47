package dev.picket.bench.report;

import static java.util.stream.Collectors.joining;

import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.CaseGroup;
import dev.picket.bench.catalog.Section;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.report.ResultTables.Column;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Renders the generated blocks of {@code docs/benchmarks.md}, each between two named markers. */
public final class MarkdownPage {
  /** The tables that have rows of several sections. */
  private static final Set<String> COMMON_TABLES = Set.of("checks", "verdicts");

  /** How much of a section a run has measured. */
  public enum Coverage {
    /** The results replace the section's tables. */
    SECTION,
    /** The results replace only their own rows. */
    CASES
  }

  private MarkdownPage() {}

  /**
   * Writes the results of a run of {@code section} to {@code page}, and keeps all other figures.
   */
  public static String updatePage(
      String page, Section section, Coverage coverage, Results results, ServiceOptions options) {
    String updated = page;
    for (var block : renderBlocks(results, options).entrySet()) {
      String name = block.getKey();
      String text = block.getValue();
      MarkdownTable previous = MarkdownTable.parse(readBlock(page, name));
      if (text.isEmpty()) {
        continue;
      }
      if (coverage == Coverage.CASES || COMMON_TABLES.contains(name)) {
        text = previous.mergeRows(MarkdownTable.parse(text), countKeyColumns(name)).format();
      }
      updated = replaceBlock(updated, name, text);
    }
    Stream<String> previousNotes =
        readBlock(page, "run")
            .lines()
            .filter(line -> line.startsWith("- "))
            .filter(
                line -> coverage == Coverage.CASES || !line.startsWith("- `" + section.id() + "`"));
    return replaceBlock(
        updated,
        "run",
        Stream.concat(previousNotes, results.getNotes().stream().map(note -> "- " + note))
            .collect(joining("\n", "", "\n")));
  }

  /** Returns the notes, and the blocks that have results, each under its name. */
  public static String renderForTerminal(Results results, ServiceOptions options) {
    return renderBlocks(results, options).entrySet().stream()
        .filter(block -> !block.getValue().isEmpty())
        .map(block -> "\n## " + block.getKey() + "\n\n" + block.getValue())
        .collect(joining("", String.join("\n", results.getNotes()) + "\n", ""));
  }

  static String readBlock(String page, String name) {
    return findBlock(page, name).group(1);
  }

  private static String replaceBlock(String page, String name, String text) {
    MatchResult block = findBlock(page, name);
    return page.substring(0, block.start(1)) + "\n" + text + "\n" + page.substring(block.end(1));
  }

  private static MatchResult findBlock(String page, String name) {
    return Pattern.compile("(?s)<!-- generated: " + name + " -->\n(.*?)<!-- end: " + name + " -->")
        .matcher(page)
        .results()
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "The page has no start and end markers for block " + name));
  }

  /** Returns the number of leading columns that identify a row of the block. */
  private static int countKeyColumns(String name) {
    return name.matches(".*(service|features|checks|verdicts).*") ? 3 : 1;
  }

  /** Returns each table by its block's name. A table with no results is an empty string. */
  private static Map<String, String> renderBlocks(Results results, ServiceOptions options) {
    var tables = new ResultTables(results);
    Map<String, String> blocks = new LinkedHashMap<>();
    blocks.put("local", tables.renderTimes(CaseGroup.LOCAL));
    blocks.put("local-more", tables.renderTimes(CaseGroup.LOCAL_MORE));
    blocks.put("shared", tables.renderTimes(CaseGroup.SHARED));
    blocks.put("shared-more", tables.renderTimes(CaseGroup.SHARED_MORE));
    blocks.put("stale", tables.renderStaleness(CaseGroup.STALE));
    blocks.put("redis", tables.renderTimes(CaseGroup.REDIS));
    blocks.put("redis-stale", tables.renderStaleness(CaseGroup.REDIS_STALE));
    blocks.put("redis-checks", PerformanceTargets.renderChecks(results, PerformanceTargets.REDIS));
    blocks.put(
        "redis-service",
        new ServiceTables(results, CaseCatalog.getByGroup(CaseGroup.REDIS_SERVICE))
            .renderReadThrough());
    blocks.putAll(new ServiceTables(results, options.createCases()).renderBlocks());
    blocks.put("features", FeatureTable.render(results));
    blocks.put("local-allocation", tables.renderAllocation(CaseGroup.LOCAL));
    blocks.put("shared-allocation", tables.renderAllocation(CaseGroup.SHARED));
    blocks.put("memory", tables.renderFootprint());
    blocks.put(
        "busy-and-idle",
        tables.renderInstanceScaling(
            new Column("32 writers: writes/s", Metric.CONCURRENT_RATE, Formats::formatNumber),
            new Column("commands per write", Metric.CONCURRENT_COMMANDS, Formats::formatNumber),
            new Column("Redis CPU per write", Metric.CONCURRENT_CPU, Formats::formatNanos),
            new Column("idle: commands/s", Metric.IDLE_COMMANDS, Formats::formatNumber),
            new Column("Redis CPU per second", Metric.IDLE_CPU, Formats::formatNanos)));
    blocks.put(
        "hot-key",
        tables.renderInstanceScaling(
            new Column("writes/s", Metric.HOT_KEY_RATE, Formats::formatNumber),
            new Column("median `put`", Metric.HOT_KEY_MEDIAN, Formats::formatNanos),
            new Column("99th percentile", Metric.HOT_KEY_P99, Formats::formatNanos)));
    blocks.put("entries", tables.renderEntryScaling());
    blocks.put("start", tables.renderStartup());
    blocks.put("checks", PerformanceTargets.renderChecks(results, PerformanceTargets.ALL));
    blocks.put("verdicts", PerformanceTargets.renderVerdicts(results));
    return blocks;
  }
}
