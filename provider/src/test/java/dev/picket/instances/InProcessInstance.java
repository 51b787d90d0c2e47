package dev.picket.instances;

import dev.picket.PicketCache;
import java.net.URI;
import java.util.Properties;
import java.util.UUID;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;

/** An instance in the current JVM. */
record InProcessInstance(CacheManager manager) implements AutoCloseable {

  static InProcessInstance open(Properties settings) {
    var uri = URI.create("urn:instance-" + UUID.randomUUID());
    return new InProcessInstance(Caching.getCachingProvider().getCacheManager(uri, null, settings));
  }

  <K, V> PicketCache<K, V> getOrCreateCache(String name) {
    return getOrCreateCache(name, new MutableConfiguration<>());
  }

  /** Returns the cache {@code name}, and creates it with {@code config} if it is not open. */
  @SuppressWarnings("unchecked")
  synchronized <K, V> PicketCache<K, V> getOrCreateCache(
      String name, MutableConfiguration<K, V> config) {
    var existing = manager.<K, V>getCache(name);
    return (existing == null ? manager.createCache(name, config) : existing)
        .unwrap(PicketCache.class);
  }

  @Override
  public void close() {
    manager.close();
  }
}
