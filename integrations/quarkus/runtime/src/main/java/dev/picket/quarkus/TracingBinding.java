package dev.picket.quarkus;

import dev.picket.spi.OpenTelemetrySpans;
import io.opentelemetry.api.OpenTelemetry;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import javax.cache.CacheManager;

/** Traces the manager's calls to its servers, once the settings that open it can be read. */
@Singleton
final class TracingBinding {
  void bindTracing(
      @Observes StartupEvent startup, CacheManager manager, OpenTelemetry openTelemetry) {
    new OpenTelemetrySpans(manager).bindTo(openTelemetry);
  }
}
