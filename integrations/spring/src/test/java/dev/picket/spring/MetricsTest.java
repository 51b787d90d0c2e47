package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketMetrics;
import dev.picket.testkit.Servers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MetricsTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner().withUserConfiguration(CachedService.Application.class);

  @Test
  void cacheCreatedAfterStartupHasStandardMetersWithBootTags() {
    runner.run(context -> {
      context.getBean(PicketMetrics.class).bindTo(meters);
      for (int i = 0; i < 3; i++) {
        context.getBean(CachedService.class).find("k", () -> "v");
      }

      var hits = meters.get("cache.gets").tag("result", "hit").functionCounter();
      assertThat(hits.count()).isEqualTo(2);
      assertThat(hits.getId().getTags())
          .containsExactlyElementsOf(
              Tags.of(
                  "cache",
                  "prices",
                  "cache.manager",
                  "cacheManager",
                  "name",
                  "prices",
                  "result",
                  "hit"));
      assertThat(meters.get("cache.gets").tag("result", "miss").functionCounter().count()).isOne();
      assertThat(meters.get("cache.puts").functionCounter().count()).isOne();
      assertThat(meters.get("cache.size").gauge().value()).isOne();
      assertThat(meters.get("picket.cache.load.duration").timer().count()).isOne();
    });
  }

  @Test
  void observationRegistryBeanReceivesRemoteCalls() {
    var observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
    String[] settings =
        Servers.sharedRedisAlone().settings("metrics-" + UUID.randomUUID()).entrySet().stream()
            .map(setting -> setting.getKey() + "=" + setting.getValue())
            .toArray(String[]::new);

    runner
        .withPropertyValues(settings)
        .withBean(ObservationRegistry.class, () -> observations)
        .run(context -> {
          context.getBean(CachedService.class).find("k", () -> "v");

          assertThat(
                  meters
                      .get("picket.call")
                      .tags("cache", "prices", "operation", "fill")
                      .timer()
                      .count())
              .isOne();
        });
  }
}
