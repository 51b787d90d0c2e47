package dev.picket.cdi;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.picket.PicketCachingProvider;
import dev.picket.spi.ApplicationManagerProvider;
import dev.picket.spi.PicketProperties;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/** Opens each application's one manager, for its CDI container and its persistence units. */
public final class CdiManagerProvider implements ApplicationManagerProvider {
  private static final class ManagerReference {
    final CacheManager manager;
    int referenceCount;

    ManagerReference(CacheManager manager) {
      this.manager = manager;
    }
  }

  /** By application class loader. Guarded by its own monitor. */
  private static final Map<ClassLoader, ManagerReference> REFERENCES = new HashMap<>();

  /** For {@link java.util.ServiceLoader}. */
  public CdiManagerProvider() {}

  @Override
  public CacheManager acquireManager() {
    return acquireManager(findApplicationLoader());
  }

  CacheManager acquireManager(ClassLoader loader) {
    synchronized (REFERENCES) {
      ManagerReference reference =
          REFERENCES.computeIfAbsent(loader, _ -> new ManagerReference(openManager(loader)));
      reference.referenceCount++;
      return reference.manager;
    }
  }

  @Override
  public void releaseManager(CacheManager manager) {
    synchronized (REFERENCES) {
      ClassLoader loader = manager.getClassLoader();
      if (REFERENCES.get(loader) instanceof ManagerReference reference
          && reference.manager.equals(manager)
          && --reference.referenceCount == 0) {
        REFERENCES.remove(loader);
        manager.getCachingProvider().close();
        // The CQL driver has put its classes in the server's Jackson, which would keep them loaded.
        TypeFactory.defaultInstance().clearCache();
      }
    }
  }

  /**
   * Returns the context class loader if it descends from this module's, as when the server's
   * libraries have the module. Any other context class loader is not the application's.
   */
  static ClassLoader findApplicationLoader() {
    ClassLoader moduleLoader = CdiManagerProvider.class.getClassLoader();
    ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
    return Stream.iterate(contextLoader, Objects::nonNull, ClassLoader::getParent)
            .anyMatch(moduleLoader::equals)
        ? contextLoader
        : moduleLoader;
  }

  private static CacheManager openManager(ClassLoader loader) {
    Config config = ConfigProvider.getConfig(loader);
    Properties settings =
        PicketProperties.read(
            config.getPropertyNames(),
            name -> config.getOptionalValue(name, String.class).orElse(null));
    // Not from Caching, whose registry belongs to the server and would keep the application loaded.
    return new PicketCachingProvider().getCacheManager(null, loader, settings);
  }
}
