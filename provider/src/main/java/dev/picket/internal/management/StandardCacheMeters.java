package dev.picket.internal.management;

import dev.picket.internal.stats.CacheStatistics.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import java.lang.System.Logger.Level;
import java.util.List;

/** One cache's {@code cache.*} meters, with the names and descriptions of other providers'. */
final class StandardCacheMeters extends CacheMeterBinder<StatisticsBean> {
  private static final System.Logger LOG = System.getLogger(StandardCacheMeters.class.getName());

  private final StatisticsBean bean;

  StandardCacheMeters(StatisticsBean bean, String cache, Tags tags) {
    super(bean, cache, tags);
    this.bean = bean;
  }

  /** Registers the meters unless another binder has, and returns the IDs that it registered. */
  List<Meter.Id> registerMeters(MeterRegistry registry) {
    Tags tags = Tags.of(getTagsWithCacheName());
    if (registry.find("cache.puts").tags(tags).meter() != null) {
      LOG.log(
          Level.WARNING,
          ("The registry already has cache.* meters with the tags %s. If they belong to another"
                  + " cache, pass distinct standardTags to PicketMetrics")
              .formatted(tags));
      return List.of();
    }
    bindTo(registry);
    return List.of(
        createId("cache.gets", tags.and("result", "hit")),
        createId("cache.gets", tags.and("result", "miss")),
        createId("cache.puts", tags),
        createId("cache.removals", tags),
        createId("cache.evictions", tags),
        createId("cache.size", tags));
  }

  /** Two IDs are equal if their names and tags are. */
  private static Meter.Id createId(String name, Tags tags) {
    return new Meter.Id(name, tags, null, null, Meter.Type.OTHER);
  }

  @Override
  protected Long size() {
    return bean.store().getMemoryEntryCount();
  }

  @Override
  protected long hitCount() {
    return bean.getCacheHits();
  }

  @Override
  protected Long missCount() {
    return bean.getCacheMisses();
  }

  @Override
  protected Long evictionCount() {
    return bean.getCacheEvictions() + bean.statistics().get(Counter.NEAR_CACHE_EVICTIONS);
  }

  @Override
  protected long putCount() {
    return bean.getCachePuts() + bean.statistics().get(Counter.FILLS);
  }

  @Override
  protected void bindImplementationSpecificMetrics(MeterRegistry registry) {
    FunctionCounter.builder("cache.removals", bean, StatisticsBean::getCacheRemovals)
        .tags(getTagsWithCacheName())
        .description("Cache removals")
        .register(registry);
  }
}
