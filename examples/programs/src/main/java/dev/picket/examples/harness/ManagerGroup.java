package dev.picket.examples.harness;

import dev.picket.PicketCachingProvider;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import javax.cache.Caching;

/**
 * Cache managers in this JVM that act as separate instances, each with its own memory and
 * connections.
 */
final class ManagerGroup implements AutoCloseable {
  private final List<CacheManager> managers = new ArrayList<>();

  /** Returns a copy of {@code settings} with {@code name} set to {@code value}. */
  static Properties withSetting(Properties settings, String name, String value) {
    var copy = new Properties();
    copy.putAll(settings);
    copy.setProperty(name, value);
    return copy;
  }

  CacheManager openManager(Properties settings) {
    // By name, because Caffeine's provider is on the class path too.
    CacheManager manager =
        Caching.getCachingProvider(PicketCachingProvider.class.getName())
            .getCacheManager(URI.create("urn:demo:" + UUID.randomUUID()), null, settings);
    managers.add(manager);
    return manager;
  }

  List<CacheManager> openManagers(Properties settings, int count) {
    return Stream.generate(() -> openManager(settings)).limit(count).toList();
  }

  @Override
  public void close() {
    managers.forEach(CacheManager::close);
  }
}
