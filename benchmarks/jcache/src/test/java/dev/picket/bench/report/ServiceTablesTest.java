package dev.picket.bench.report;

import static dev.picket.bench.client.Provider.PICKET_SHARED;
import static dev.picket.bench.client.Provider.REDISSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.bench.catalog.ServiceOptions;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the service tables with synthetic measurements. */
class ServiceTablesTest {
  private final Results results = new Results();

  @Test
  void redisAloneRequiresFiveTimesRedisson() {
    String id = "read-through/zipf/16";
    addValues(
        id,
        Provider.PICKET_REDIS,
        40_000,
        Metric.CALL_RATE,
        Metric.READS,
        Metric.STALE_READS,
        Metric.LOADS_PER_THOUSAND_CALLS);
    addValues(
        id,
        REDISSON,
        10_000,
        Metric.CALL_RATE,
        Metric.READS,
        Metric.STALE_READS,
        Metric.LOADS_PER_THOUSAND_CALLS);
    assertThat(renderText()).contains("| 4× | at least 5×: **missed** |");
  }

  @Test
  void readThroughTargetRequiresRedissonInSameRun() {
    String id = "read-through/zipf/16";
    addValues(id, PICKET_SHARED, 30_000, Metric.CALL_RATE, Metric.READS);
    addValues(id, PICKET_SHARED, 7, Metric.STALE_READS, Metric.LOADS_PER_THOUSAND_CALLS);
    assertThat(renderText())
        .contains("| Picket shared | 16 | 30,000 | 7 | 7 of 30,000 |  | not measured |");

    addValues(id, REDISSON, 20_000, Metric.CALL_RATE, Metric.READS);
    addValues(id, REDISSON, 0, Metric.STALE_READS, Metric.LOADS_PER_THOUSAND_CALLS);
    addValues(id, PICKET_SHARED, 12_000, Metric.REDIS_CPU_PER_CALL);
    assertThat(renderText()).contains("| 1.5× | at least 2×: **missed** | 12 µs |");
  }

  @ParameterizedTest
  @CsvSource({
    "redis-cpu/16, 1.3, at most 1.3×: met",
    "redis-cpu/16, 1.31, at most 1.3×: **missed**",
    "peer/paused/1, 0.9, at least 0.9×: met",
    "peer/paused/1, 0.89, at least 0.9×: **missed**",
    "invalidation/12, 0.8, at least 0.8×: met",
    "invalidation/12, 0.79, at least 0.8×: **missed**"
  })
  void ratioIsComparedWithTargetOfItsPart(String id, double ratio, String expected) {
    addValues(id, PICKET_SHARED, ratio, Metric.PUT_BASELINE, Metric.PUT_MEASURED, Metric.PUT_RATIO);
    assertThat(renderText()).contains(expected).doesNotContain("| load");
  }

  @Test
  void roundTripVerdictUsesNearestInteger() {
    String id = "round-trips/4";
    addValues(
        id,
        PICKET_SHARED,
        2.4,
        Metric.PUT_REDIS_ROUND_TRIPS,
        Metric.REMOVE_REDIS_ROUND_TRIPS,
        Metric.REMOVE_CQL_ROUND_TRIPS);
    addValues(id, PICKET_SHARED, 1.1, Metric.PUT_CQL_ROUND_TRIPS, Metric.LOAD_CQL_ROUND_TRIPS);
    addValues(id, PICKET_SHARED, 3.6, Metric.LOAD_REDIS_ROUND_TRIPS);
    assertThat(renderText())
        .contains(
            "| 2.4 | 1.1 | 2 and 1: met |",
            "| 2.4 | 2.4 | 2 and 1: **missed** |",
            "| 3.6 | 1.1 | 3 and 2: **missed** |");
  }

  @ParameterizedTest
  @CsvSource({
    "5000, 1000, 1050, 1.1×: met",
    "5000, 1000, 1500, 1.1×: **missed**",
    "5000, 0, 0, not measured: no directory keys",
    "4000, 1000, 1000, not measured: too few new keys"
  })
  void soakVerdictRequiresDirectoryAndKeyRate(
      double keyRate, double middlePeak, double lastPeak, String expected) {
    String id = "soak/2";
    addValues(id, PICKET_SHARED, keyRate, Metric.NEW_KEY_RATE);
    addValues(id, PICKET_SHARED, middlePeak, Metric.DIRECTORY_MIDDLE_PEAK);
    addValues(id, PICKET_SHARED, lastPeak, Metric.DIRECTORY_LAST_PEAK);
    addValues(
        id,
        PICKET_SHARED,
        1,
        Metric.SOAK_DURATION,
        Metric.USED_MEMORY_MIDDLE_PEAK,
        Metric.USED_MEMORY_LAST_PEAK);
    assertThat(renderText()).contains(expected);
  }

  private String renderText() {
    return MarkdownPage.renderForTerminal(results, ServiceOptions.DEFAULT);
  }

  private void addValues(String id, Provider provider, double value, Metric... metrics) {
    for (Metric metric : metrics) {
      results.addLine(
          Results.formatLine("service/" + id, provider, metric, Measurement.ofSingleSample(value)));
    }
  }
}
