package dev.picket.examples.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.ExampleApp;
import dev.picket.testkit.Servers;
import dev.picket.testkit.TwoApps;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The packaged application, in child JVMs. */
class ShopTest {
  private static final Path JAR = Path.of("target/quarkus-app/quarkus-run.jar").toAbsolutePath();
  private static final String[] FAST_STARTUP_OPTIONS = {
    "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"
  };

  private static ExampleApp.Command createCommand(String... options) {
    return (port, prices) -> {
      var arguments =
          List.of("-Dquarkus.http.port=" + port, "-Dshop.prices=" + prices, "-jar", JAR.toString());
      return Stream.concat(Stream.of(options), arguments.stream()).toList();
    };
  }

  @Test
  void twoInstancesShareCacheWithRedisAlone() {
    try (var apps = TwoApps.startWithRedisAlone(createCommand(FAST_STARTUP_OPTIONS))) {
      apps.verify("/q/health");
    }
  }

  @Test
  void twoInstancesShareCacheAndTolerateRedisOutage() {
    try (var apps = TwoApps.start(createCommand(FAST_STARTUP_OPTIONS))) {
      apps.verify("/q/health");

      assertThat(apps.getFirst().get("/q/metrics"))
          .containsPattern("picket_cache_hits_total\\{cache=\"prices\".*} [1-9]");
      assertThat(apps.getFirst().log())
          .contains("Picket is shared")
          .doesNotContain("has been blocked");
    }
  }

  @Test
  void updateWithoutRedisReturnsOnlyOnceOtherInstancesMiss(@TempDir Path prices) {
    String namespace = "test-" + UUID.randomUUID();
    ExampleApp.Command command =
        (port, _) -> createCommand(FAST_STARTUP_OPTIONS).buildArguments(port, prices);
    try (var proxies = Servers.shared().proxied();
        var isolated = ExampleApp.start(command, proxies.settings(namespace));
        var other = ExampleApp.start(command, Servers.shared().settings(namespace))) {
      isolated.setPrice(1, 100);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> {
            long computationCount = other.getComputationCount();
            return other.getPrice(1) == 100 && other.getComputationCount() == computationCount;
          });
      proxies.redis().cut();

      isolated.setPrice(1, 200);

      assertThat(other.getPrice(1)).isEqualTo(200);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "timing", matches = "true")
  void timing() {
    try (var app = ExampleApp.start(createCommand(), new Properties())) {
      app.setPrice(1, 100);
      printHitTime("Quarkus's default (Caffeine)", Double.parseDouble(app.get("/timing/default")));
    }
    try (var app = ExampleApp.start(createCommand(), new Properties())) {
      printHitTime("Picket, local", app.measureNanosPerHit());
    }
    try (var app = ExampleApp.start(createCommand(), Servers.shared().settings())) {
      printHitTime("Picket, shared", app.measureNanosPerHit());
    }
  }

  private static void printHitTime(String cache, double nanos) {
    System.out.printf("| %s | %.0f ns |%n", cache, nanos);
  }
}
