package dev.picket.bench.settings;

import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import dev.picket.PicketCachingProvider;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.ValueKind;
import java.util.OptionalLong;
import java.util.Properties;
import javax.cache.Cache;

/** A local cache of strings, and its bound. */
public enum BoundedCache {
  PICKET_MAX_ENTRIES,
  /** Has only the manager's {@code max-memory}. */
  PICKET_UNBOUNDED,
  CAFFEINE_MAXIMUM_SIZE;

  /** Opens the cache in a new manager, which the caller closes. */
  public Cache<Object, Object> openCache(int maxEntries) {
    var configuration = CacheSpec.of(ValueKind.STRING).createConfiguration();
    if (this == CAFFEINE_MAXIMUM_SIZE) {
      var bounded = new CaffeineConfiguration<>(configuration);
      bounded.setMaximumSize(OptionalLong.of(maxEntries));
      // On its default executor, Caffeine exceeds its bound until another thread has evicted.
      bounded.setExecutorFactory(() -> Runnable::run);
      return new CaffeineCachingProvider().getCacheManager().createCache("bounded", bounded);
    }
    var settings = new Properties();
    if (this == PICKET_MAX_ENTRIES) {
      settings.put("picket.defaults.max-entries", maxEntries);
    }
    return new PicketCachingProvider()
        .getCacheManager(null, null, settings)
        .createCache("bounded", configuration);
  }
}
