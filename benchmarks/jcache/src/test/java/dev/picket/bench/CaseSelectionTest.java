package dev.picket.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.catalog.Section;
import dev.picket.bench.client.Provider;
import dev.picket.bench.report.PerformanceTargets;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import dev.picket.bench.workload.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaseSelectionTest {
  @Test
  void caseIdsAreUnique() {
    assertThat(CaseCatalog.ALL).extracting(BenchmarkCase::id).doesNotHaveDuplicates();
  }

  @Test
  void fullRunMeasuresEveryTargetCheck() {
    var results = new Results();
    for (BenchmarkCase benchmarkCase : CaseCatalog.ALL) {
      for (Provider provider : benchmarkCase.providers()) {
        for (Metric metric : Metric.values()) {
          results.addLine(
              Results.formatLine(benchmarkCase.id(), provider, metric, new Measurement(1, 0)));
        }
      }
    }
    assertThat(Stream.concat(PerformanceTargets.ALL.stream(), PerformanceTargets.REDIS.stream()))
        .flatExtracting(PerformanceTargets.Target::checks)
        .extracting(check -> check.evaluate(results).verdict())
        .doesNotContain(PerformanceTargets.Verdict.UNKNOWN);
  }

  @Test
  void baselineRunsInPicketJvmUnlessSelectedAlone() {
    BenchmarkCase put =
        new CommandLine("shared", "shared/put/small$").getCases(Section.SHARED).getFirst();
    assertThat(put.getInterleavedPair())
        .containsExactly(Provider.PICKET_SHARED, Provider.NETWORK_BASELINE);
    assertThat(put.providers()).filteredOn(put::runsInJvmOf).isEqualTo(Provider.SHARED);
    assertThat(CaseCatalog.getById("shared/hit/small").getInterleavedPair())
        .containsExactly(Provider.PICKET_SHARED, Provider.PICKET);

    BenchmarkCase alone =
        new CommandLine("shared", "put/small$", "baseline").getCases(Section.SHARED).getFirst();
    assertThat(alone.runsInJvmOf(Provider.NETWORK_BASELINE)).isTrue();
  }

  @Test
  void largeObjectSerializesTo250Kilobytes() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(ValueKind.LARGE.createValue(0));
    }
    assertThat(bytes.size()).isBetween(249_500, 250_500);
  }

  @Test
  void onlyCompleteSectionIsSaved() {
    assertThat(new CommandLine("local", "--no-build").isCompleteRun(Section.LOCAL)).isTrue();
    assertThat(new CommandLine("local", "hit").isCompleteRun(Section.LOCAL)).isFalse();
    assertThat(new CommandLine("local", ".", "picket").isCompleteRun(Section.LOCAL)).isFalse();
    assertThat(new CommandLine("local", "--targets").isCompleteRun(Section.LOCAL)).isFalse();
    assertThat(new CommandLine("local", "--jmh", "-i 1").isCompleteRun(Section.LOCAL)).isFalse();
  }

  @Test
  void serviceOptionsSelectCases() {
    var options = new CommandLine("service", "zipf|cpu|trace", "--instances", "8,2,8");
    assertThat(options.getCases(Section.SERVICE))
        .extracting(BenchmarkCase::id)
        .containsExactly(
            "service/redis-cpu/8", "service/read-through/zipf/2", "service/read-through/zipf/8");
    assertThat(new CommandLine("service", "trace", "--trace", "pom.xml").getCases(Section.SERVICE))
        .singleElement()
        .satisfies(trace -> assertThat(trace.providers()).containsAll(Provider.SHARED));
  }

  @Test
  void serviceIsPublishedOnlyWithStandardMethod() {
    assertThat(
            new CommandLine("service", "--soak", "90", "--trace", "pom.xml")
                .isCompleteRun(Section.SERVICE))
        .isTrue();
    assertThat(new CommandLine("service", "--warmup", "1").isCompleteRun(Section.SERVICE))
        .isFalse();
    assertThat(new CommandLine("service", "soak").isCompleteRun(Section.SERVICE)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "--instances, 0",
    "--instances, '1,'",
    "--warmup, -1",
    "--duration, 0",
    "--soak, NaN",
    "--trace, absent"
  })
  void rejectsInvalidServiceOption(String name, String value) {
    assertThatThrownBy(() -> new CommandLine("service", name, value))
        .hasMessageStartingWith(name + " requires")
        .hasMessageEndingWith("but got " + value);
  }

  @Test
  void redisSectionNeedsNoCqlServer() {
    assertThat(new CommandLine("redis").getCases(Section.REDIS))
        .flatExtracting(BenchmarkCase::providers)
        .containsAll(Provider.REDIS)
        .noneMatch(Provider::usesCql);
  }

  @Test
  void updateRequiresCompleteRowsAndStandardMethod() {
    assertThat(new CommandLine("shared", "iterate", "--update").updatesRows).isTrue();
    assertThat(new CommandLine("service", "soak", "picket", "--update").updatesRows).isTrue();
    assertThatThrownBy(() -> new CommandLine("shared", "iterate", "picket", "--update"))
        .hasMessageStartingWith("--update requires");
    assertThatThrownBy(() -> new CommandLine("redis", "--warmup", "1", "--update"))
        .hasMessageStartingWith("--update requires");
  }

  @Test
  void floorIsAliasOfBaseline() {
    assertThat(new CommandLine("local", ".", "floor").getCases(Section.LOCAL))
        .isNotEmpty()
        .isEqualTo(new CommandLine("local", ".", "baseline").getCases(Section.LOCAL));
  }

  @Test
  void rejectsUnknownArguments() {
    assertThatThrownBy(() -> new CommandLine("remote")).hasMessage("Unknown section: remote");
    assertThatThrownBy(() -> new CommandLine("local", ".", "x")).hasMessage("Unknown provider: x");
    assertThatThrownBy(() -> new CommandLine("local", "nothing")).hasMessageContaining("No case");
  }
}
