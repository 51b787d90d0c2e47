package dev.picket.quarkus;

import dev.picket.PicketMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import javax.cache.CacheManager;

/** Publishes the manager's metrics, once the settings that open it can be read. */
@Singleton
final class MetricsBinding {
  void bindMetrics(@Observes StartupEvent startup, CacheManager manager, MeterRegistry registry) {
    new PicketMetrics(manager).bindTo(registry);
  }
}
