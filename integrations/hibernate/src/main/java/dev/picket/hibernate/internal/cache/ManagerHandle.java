package dev.picket.hibernate.internal.cache;

import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.hibernate.PicketRegionFactory;
import dev.picket.spi.ApplicationManagerProvider;
import dev.picket.spi.PicketProperties;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.hibernate.boot.registry.classloading.spi.ClassLoaderService;
import org.jspecify.annotations.Nullable;

/**
 * The cache manager of one region factory, selected as {@link PicketRegionFactory} documents.
 *
 * @param isHosted whether the manager, or its settings, came from the application
 * @param release ends the factory's use of {@code manager}
 */
record ManagerHandle(CacheManager manager, boolean isHosted, Runnable release)
    implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(ManagerHandle.class.getName());

  static ManagerHandle open(Map<String, Object> settings, ClassLoaderService loaders) {
    Properties properties = PicketProperties.read(settings.keySet(), settings::get);
    Object uriSetting = settings.get(PicketRegionFactory.SETTINGS_URI);
    URI uri = uriSetting == null ? null : URI.create(uriSetting.toString());
    if (!(findHostManager(settings, loaders) instanceof ManagerHandle host)) {
      CacheManager manager = openManager(uri, loaders.workWithClassLoader(it -> it), properties);
      return new ManagerHandle(manager, false, manager::close);
    }
    List<String> overrides = findOverrides(host.manager, uri, properties);
    if (overrides.isEmpty()) {
      return host;
    }
    try (host) {
      LOG.log(
          Level.WARNING,
          ("Hibernate opens a second cache manager, because its properties set %s. To share the"
                  + " application's manager, move them to the application's configuration")
              .formatted(overrides));
      var merged = new Properties();
      merged.putAll(host.manager.getProperties());
      merged.putAll(properties);
      CacheManager manager =
          openManager(
              uri == null ? host.manager.getURI() : uri, host.manager.getClassLoader(), merged);
      return new ManagerHandle(manager, true, manager::close);
    }
  }

  /** Uses a new provider, so that no other user of {@code uri} shares or closes the manager. */
  private static CacheManager openManager(
      @Nullable URI uri, ClassLoader loader, Properties properties) {
    return new PicketCachingProvider().getCacheManager(uri, loader, properties);
  }

  private static @Nullable ManagerHandle findHostManager(
      Map<String, Object> settings, ClassLoaderService loaders) {
    if (settings.get(PicketRegionFactory.CACHE_MANAGER) instanceof Object setting) {
      Object value = setting instanceof Supplier<?> supplier ? supplier.get() : setting;
      if (value instanceof PicketManager manager) {
        return new ManagerHandle(manager, true, () -> {});
      }
      throw new CacheException(
          "%s must be a CacheManager of Picket, or a Supplier of one, not %s"
              .formatted(
                  PicketRegionFactory.CACHE_MANAGER, value == null ? null : value.getClass()));
    }
    return loaders.loadJavaServices(ApplicationManagerProvider.class).stream()
        .findFirst()
        .map(provider -> {
          CacheManager manager = provider.acquireManager();
          return new ManagerHandle(manager, true, () -> provider.releaseManager(manager));
        })
        .orElse(null);
  }

  /** Returns the names of Hibernate's properties that {@code host} was not opened with. */
  private static List<String> findOverrides(
      CacheManager host, @Nullable URI uri, Properties properties) {
    if (uri != null && !uri.equals(host.getURI())) {
      return List.of(PicketRegionFactory.SETTINGS_URI);
    }
    return properties.entrySet().stream()
        .filter(entry -> !hasValue(host.getProperties(), entry))
        // Hibernate copies the system properties into its own, and host has read them too.
        .filter(entry -> !hasValue(System.getProperties(), entry))
        .map(entry -> entry.getKey().toString())
        .sorted()
        .toList();
  }

  private static boolean hasValue(Properties properties, Map.Entry<Object, Object> entry) {
    return String.valueOf(properties.get(entry.getKey())).equals(entry.getValue().toString());
  }

  boolean isShared() {
    return manager.unwrap(PicketManager.class).status() instanceof Status.Shared;
  }

  @Override
  public void close() {
    release.run();
  }
}
