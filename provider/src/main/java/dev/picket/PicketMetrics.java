package dev.picket;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.management.MicrometerMeters;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Function;
import javax.cache.CacheManager;

/**
 * Publishes a manager's metrics through Micrometer: its standard {@code cache.*} meters, and
 * Picket's own. It enables the statistics of every cache, including those opened later. Closing a
 * cache removes its meters. Only this class needs {@code micrometer-core}.
 */
public final class PicketMetrics implements MeterBinder {
  private final CacheManagerImpl manager;
  private final Function<String, Tags> standardTags;

  /** The standard meters have only the tag {@code cache}, as those of Micrometer's binders do. */
  public PicketMetrics(CacheManager manager) {
    this(manager, _ -> Tags.empty());
  }

  /**
   * Adds tags to the standard meters, so that they have the same tag keys as other providers', or
   * to distinguish the caches of two managers.
   *
   * @param standardTags maps a cache's name to the tags that it has in addition to {@code cache}
   */
  public PicketMetrics(CacheManager manager, Function<String, Tags> standardTags) {
    this.manager = manager.unwrap(CacheManagerImpl.class);
    this.standardTags = requireNonNull(standardTags, "standardTags");
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    manager.addLifecycleListener(new MicrometerMeters(manager, registry, standardTags));
  }
}
