package dev.picket.spi;

import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.management.OpenTelemetryTracer;
import io.opentelemetry.api.OpenTelemetry;
import javax.cache.CacheManager;

/** As {@link dev.picket.PicketObservations}, for a framework that traces with OpenTelemetry. */
public final class OpenTelemetrySpans {
  private final CacheManagerImpl manager;

  public OpenTelemetrySpans(CacheManager manager) {
    this.manager = manager.unwrap(CacheManagerImpl.class);
  }

  public void bindTo(OpenTelemetry openTelemetry) {
    manager.setTracer(new OpenTelemetryTracer(openTelemetry.getTracer("dev.picket")));
  }
}
