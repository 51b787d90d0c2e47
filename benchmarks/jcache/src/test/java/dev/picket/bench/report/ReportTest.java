package dev.picket.bench.report;

import static dev.picket.bench.client.Provider.CACHE2K;
import static dev.picket.bench.client.Provider.CAFFEINE;
import static dev.picket.bench.client.Provider.EHCACHE;
import static dev.picket.bench.client.Provider.HAZELCAST;
import static dev.picket.bench.client.Provider.MEMORY_BASELINE;
import static dev.picket.bench.client.Provider.PICKET;
import static dev.picket.bench.client.Provider.PICKET_SHARED;
import static dev.picket.bench.client.Provider.REDISSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.bench.catalog.CaseGroup;
import dev.picket.bench.catalog.Section;
import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.Provider;
import dev.picket.bench.report.MarkdownPage.Coverage;
import dev.picket.bench.report.PerformanceTargets.Verdict;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests verdicts, tables and the page with synthetic measurements. */
class ReportTest {
  private static final String ACCESS_EXPIRY_CASE = "local/hit/string/access-expiry";

  private final Results results = new Results();

  @ParameterizedTest
  @CsvSource({
    "40, 1, MET",
    "50, 0, MET",
    "49, 5, NARROWLY_MET",
    "51, 5, NARROWLY_MISSED",
    "60, 1, MISSED"
  })
  void verdictComparesWithFastestPeer(double picketNanos, double error, Verdict expected) {
    addMeasurement(ACCESS_EXPIRY_CASE, PICKET, Metric.TIME, new Measurement(picketNanos, error));
    addTime(ACCESS_EXPIRY_CASE, CAFFEINE, 300);
    addTime(ACCESS_EXPIRY_CASE, CACHE2K, 100);
    addTime(ACCESS_EXPIRY_CASE, EHCACHE, 900);
    assertThat(findTarget("hit under access expiry").computeVerdict(results)).isEqualTo(expected);
  }

  @Test
  void verdictIsUnknownIfPeerHasNoResult() {
    addTime(ACCESS_EXPIRY_CASE, PICKET, 1);
    addTime(ACCESS_EXPIRY_CASE, CAFFEINE, 300);
    addTime(ACCESS_EXPIRY_CASE, EHCACHE, 900);
    assertThat(findTarget("hit under access expiry").computeVerdict(results))
        .isEqualTo(Verdict.UNKNOWN);
    assertThat(new ResultTables(results).renderTimes(CaseGroup.LOCAL)).doesNotContain("faster");
  }

  @Test
  void targetRequiresAllChecks() {
    PerformanceTargets.Target memory = findTarget("memory per entry");
    addMeasurement("memory/entry/string", PICKET, Metric.HEAP, Measurement.ofSingleSample(199));
    assertThat(memory.computeVerdict(results)).isEqualTo(Verdict.UNKNOWN);
    addMeasurement(
        "memory/entry/string", PICKET_SHARED, Metric.HEAP, Measurement.ofSingleSample(350));
    assertThat(memory.computeVerdict(results)).isEqualTo(Verdict.MISSED);
    addMeasurement(
        "memory/entry/string", PICKET_SHARED, Metric.HEAP, Measurement.ofSingleSample(349));
    assertThat(memory.computeVerdict(results)).isEqualTo(Verdict.MET);
  }

  @Test
  void stringWritesAreComparedWithCaffeineAndEhcacheOnly() {
    addTime("local/put/string", PICKET, 100);
    addTime("local/put/string", CACHE2K, 50);
    addTime("local/put/string", CAFFEINE, 400);
    addTime("local/put/string", EHCACHE, 200);

    assertThat(PerformanceTargets.renderChecks(results, PerformanceTargets.ALL))
        .contains("| 2× ±0% | met |");
  }

  @Test
  void hitBaselineIsCaffeinePlusClockRead() {
    addTime("local/clock", MEMORY_BASELINE, 30);
    addTime("local/hit/string", MEMORY_BASELINE, 10);
    addTime("local/hit/string", PICKET, 49);
    assertThat(PerformanceTargets.renderChecks(results, PerformanceTargets.ALL))
        .contains("| 0.816× ±0% | met |");
    addTime("local/hit/string", PICKET, 51);
    assertThat(PerformanceTargets.renderChecks(results, PerformanceTargets.ALL))
        .contains("| 0.784× ±0% | **missed** |");
  }

  @Test
  void timeTableShowsSlowdownAndStaleReads() {
    addTime("shared/put/small", PICKET_SHARED, 300_000);
    addTime("shared/put/small", HAZELCAST, 150_000);
    addTime("shared/put/small", REDISSON, 100_000);
    addMeasurement("shared/stale", HAZELCAST, Metric.READS, Measurement.ofSingleSample(1000));
    addMeasurement("shared/stale", HAZELCAST, Metric.STALE_READS, Measurement.ofSingleSample(7));
    assertThat(new ResultTables(results).renderTimes(CaseGroup.SHARED))
        .contains("Hazelcast (stale reads: 7 of 1000)")
        .contains("| 300 µs ±0% | 150 µs ±0% | 100 µs ±0% | **3× slower** |");
  }

  @Test
  void sectionReplacesOnlyItsOwnFigures() throws IOException {
    String page = readPage();
    results.addNote("`redis`: a run");
    addTime("redis/put/small/32-threads", Provider.PICKET_REDIS, 10_000);
    addTime("redis/put/small/32-threads", REDISSON, 19_000);
    String updated = updatePage(page, Section.REDIS, Coverage.SECTION);

    assertThat(MarkdownPage.readBlock(updated, "redis-checks"))
        .contains("| 2× Redisson | 1.9× ±0% | **missed** |");
    assertThat(MarkdownPage.readBlock(updated, "run"))
        .contains("- `local`")
        .containsOnlyOnce("- `redis`");
    String ownBlocks = "(?s)<!-- generated: (run|redis|redis-checks) -->.*?<!-- end";
    assertThat(updated.replaceAll(ownBlocks, "")).isEqualTo(page.replaceAll(ownBlocks, ""));
    assertThat(updatePage(updated, Section.REDIS, Coverage.SECTION)).isEqualTo(updated);
    assertThatThrownBy(() -> updatePage("# A page", Section.REDIS, Coverage.SECTION))
        .hasMessageContaining("markers");
  }

  @Test
  void casesReplaceOnlyTheirOwnRows() throws IOException {
    String page = readPage();
    Provider.LOCAL_PEERS.forEach(peer -> addTime(ACCESS_EXPIRY_CASE, peer, 100));
    addTime(ACCESS_EXPIRY_CASE, PICKET, 12_345);
    Provider.LOCAL.forEach(provider ->
        addMeasurement(
            ACCESS_EXPIRY_CASE, provider, Metric.ALLOCATED, Measurement.ofSingleSample(7)));
    List<String> lines = updatePage(page, Section.LOCAL, Coverage.CASES).lines().toList();

    assertThat(lines).hasSameSizeAs(page.lines().toList());
    assertThat(lines)
        .filteredOn(line -> !page.contains(line))
        .containsExactly(
            "| local | hit under access expiry | twice the fastest peer | **missed** |",
            "| local | hit, string, access expiry | 2× fastest peer | 0.0081× ±0% | **missed** |",
            "| hit, string, access expiry | 12.3 µs ±0% | 100 ns ±0% | 100 ns ±0% | 100 ns ±0% |  | **123× slower** |",
            "| hit, string, access expiry | 7 B | 7 B | 7 B | 7 B |  |");
  }

  @Test
  void chartIsWellFormedXml() throws Exception {
    addTime("local/hit/string", PICKET, 100);
    byte[] svg =
        SvgChart.render(updatePage(readPage(), Section.LOCAL, Coverage.CASES))
            .getBytes(StandardCharsets.UTF_8);
    var chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(svg));
    assertThat(
            chart
                .getElementsByTagName("rect")
                .item(1)
                .getAttributes()
                .getNamedItem("width")
                .getNodeValue())
        .isEqualTo("140");
  }

  @Test
  void errorOfMeanIsComputedFromSampleVariance() {
    Measurement mean =
        Measurement.mean(
            List.of(new Measurement(9, 0), new Measurement(10, 0), new Measurement(11, 0)));
    assertThat(mean.value()).isEqualTo(10);
    // Student's t for two degrees of freedom is 4.303.
    assertThat(mean.error()).isBetween(2.48, 2.49);
  }

  @Test
  void resultsRoundTripThroughText() {
    results.addNote("a note");
    addMeasurement(ACCESS_EXPIRY_CASE, PICKET, Metric.ALLOCATED, Measurement.ofSingleSample(0.25));
    var read = new Results();
    results.toLines().forEach(read::addLine);
    assertThat(read.getNotes()).containsExactly("a note");
    assertThat(read.get(ACCESS_EXPIRY_CASE, PICKET, Metric.ALLOCATED))
        .contains(Measurement.ofSingleSample(0.25));
  }

  private static String readPage() throws IOException {
    return Files.readString(Path.of("../../docs/benchmarks.md"));
  }

  private String updatePage(String page, Section section, Coverage coverage) {
    return MarkdownPage.updatePage(page, section, coverage, results, ServiceOptions.DEFAULT);
  }

  private static PerformanceTargets.Target findTarget(String start) {
    return PerformanceTargets.ALL.stream()
        .filter(each -> each.cases().startsWith(start))
        .findFirst()
        .orElseThrow();
  }

  private void addTime(String id, Provider provider, double nanos) {
    addMeasurement(id, provider, Metric.TIME, new Measurement(nanos, 0));
  }

  private void addMeasurement(
      String id, Provider provider, Metric metric, Measurement measurement) {
    results.addLine(Results.formatLine(id, provider, metric, measurement));
  }
}
