package dev.picket.internal.management;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.picket.PicketManager;
import dev.picket.PicketMetrics;
import dev.picket.Status;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import io.micrometer.core.instrument.binder.cache.CaffeineCacheMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the queries of the dashboard and the alerts against a Prometheus registry's output. */
class MonitoringFilesTest {
  private static final Pattern SELECTOR =
      Pattern.compile("\\b((?:picket|cache)_\\w+)(?:\\{([^}]*)})?");
  private static final Pattern MATCHER = Pattern.compile("(\\w+)(=\"[^\"]*\"|=~|=')");
  private static final Pattern AGGREGATION =
      Pattern.compile("by \\(([^)]*)\\) \\((?:rate\\(|1 - )?(\\w+)");

  /** Prometheus adds these when it scrapes. */
  private static final Set<String> TARGET_LABELS = Set.of("job", "instance");

  private static List<String> samples;
  private static String peerId;

  @BeforeAll
  static void scrapeSharedInstance() {
    var registry =
        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();
    var otherProvider = Caffeine.newBuilder().recordStats().build();
    CaffeineCacheMetrics.monitor(registry, otherProvider, "other");
    try (var fixture = new CacheFixture(Deployment.TWO_INSTANCES_REDIS_ALONE)) {
      var writer = fixture.newManager();
      var reader = fixture.newManager();
      peerId = ((Status.Shared) reader.unwrap(PicketManager.class).status()).instance();
      new PicketMetrics(writer).bindTo(registry);
      var writes = fixture.createNamedCache(writer, "monitored", CacheConfigs.newConfig());
      var reads = fixture.createNamedCache(reader, "monitored", CacheConfigs.newConfig());
      AsyncCalls.waitUntil(() -> {
        reads.get("k");
        writes.put("k", "v");
        assertThat(registry.scrape()).contains("picket_acknowledgement_wait_for");
      });
      samples = registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
    }
  }

  /** Asserts that a sample of Picket's has {@code name} and each of {@code labelPrefixes}. */
  private static void assertExported(String name, List<String> labelPrefixes) {
    assertThat(samples)
        .as("%s with %s", name, labelPrefixes)
        .filteredOn(sample -> sample.startsWith(name + "{") && !sample.contains("cache=\"other\""))
        .anyMatch(sample ->
            labelPrefixes.stream()
                .allMatch(label -> sample.contains("{" + label) || sample.contains("," + label)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"grafana-dashboard.json", "prometheus-alerts.yaml"})
  void everySeriesAndLabelIsExported(String fileName) throws IOException {
    String text = Files.readString(Path.of("../monitoring", fileName)).replace("\\\"", "\"");

    List<MatchResult> selectors = SELECTOR.matcher(text).results().toList();
    List<MatchResult> aggregations = AGGREGATION.matcher(text).results().toList();

    assertThat(selectors).hasSizeGreaterThan(10);
    for (MatchResult selector : selectors) {
      assertExported(
          selector.group(1),
          MATCHER
              .matcher(Objects.requireNonNullElse(selector.group(2), ""))
              .results()
              .filter(matcher -> !TARGET_LABELS.contains(matcher.group(1)))
              .map(matcher ->
                  matcher.group(2).endsWith("\"") ? matcher.group() : matcher.group(1) + "=")
              .toList());
    }
    assertThat(aggregations).isNotEmpty();
    for (MatchResult aggregation : aggregations) {
      assertExported(
          aggregation.group(2),
          Pattern.compile(", ")
              .splitAsStream(aggregation.group(1))
              .filter(label -> !TARGET_LABELS.contains(label))
              .map(label -> label + "=")
              .toList());
    }
  }

  @Test
  void peerTagIsInstanceId() {
    assertExported(
        "picket_acknowledgement_wait_for_seconds_total", List.of("peer=\"" + peerId + "\""));
  }

  @Test
  void standardMetersCoexistWithAnotherProviders() {
    for (String name : List.of("cache_size", "cache_puts_total", "cache_evictions_total")) {
      assertThat(samples)
          .anyMatch(sample -> sample.startsWith(name + "{cache=\"other\"}"))
          .anyMatch(sample -> sample.startsWith(name + "{cache=\"monitored\"}"));
    }
  }
}
