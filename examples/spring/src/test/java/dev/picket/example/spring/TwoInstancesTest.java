package dev.picket.example.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.ExampleApp;
import dev.picket.testkit.TwoApps;
import org.junit.jupiter.api.Test;

class TwoInstancesTest {
  private static ExampleApp.Command createCommand() {
    return BootJar.createCommand("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
  }

  @Test
  void twoInstancesShareCacheWithRedisAlone() {
    try (var apps = TwoApps.startWithRedisAlone(createCommand())) {
      apps.verify("/actuator/health");

      apps.getFirst().setPrice(900, 1);
      assertThat(apps.getFirst().getPrice(900)).isOne();
      assertThat(apps.getFirst().get("/actuator/picket/prices?key=900"))
          .contains("\"keyType\":\"java.lang.Long\"", "\"writer\":", "\"sharers\":")
          .doesNotContain("java.lang.String");
    }
  }

  @Test
  void twoInstancesShareCacheAndTolerateRedisOutage() {
    try (var apps = TwoApps.start(createCommand())) {
      apps.verify("/actuator/health");

      assertThat(apps.getFirst().get("/actuator/metrics/picket.cache.hits?tag=cache:prices"))
          .containsPattern("\"value\":[1-9]");
    }
  }
}
