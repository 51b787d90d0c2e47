package dev.picket.spring;

import dev.picket.PicketMetrics;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import javax.cache.CacheManager;
import org.springframework.boot.cache.metrics.CacheMeterBinderProvider;

/** Gives the standard cache meters Boot's tags, and keeps Boot from registering them again. */
final class BootMetrics {
  private BootMetrics() {}

  /** {@code managerName} is the value of the tag {@code cache.manager}. */
  static PicketMetrics createMetrics(CacheManager manager, String managerName) {
    return new PicketMetrics(
        manager, cache -> Tags.of("cache.manager", managerName, "name", cache));
  }

  /**
   * Boot binds only the caches that exist at start-up, with the first provider that accepts each.
   * This one precedes Boot's own, and binds nothing for Picket's caches.
   */
  static final class NoOpBinderProvider implements CacheMeterBinderProvider<SpringCache> {
    @Override
    public MeterBinder getMeterBinder(SpringCache cache, Iterable<Tag> tags) {
      return _ -> {};
    }
  }
}
