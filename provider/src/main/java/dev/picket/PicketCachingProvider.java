package dev.picket;

import static java.util.Objects.requireNonNullElse;

import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.util.Clock;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.OptionalFeature;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** Picket's entry point. Each manager, one for a URI and a class loader, is one instance. */
public final class PicketCachingProvider implements CachingProvider {
  private static final URI DEFAULT_URI = URI.create("urn:picket:default");

  private record ManagerKey(URI uri, ClassLoader loader) {}

  private final Map<ManagerKey, CacheManagerImpl> managers = new HashMap<>();
  private final Set<ManagerKey> opening = new HashSet<>();

  /** For {@link java.util.ServiceLoader}. Use {@code Caching.getCachingProvider()}. */
  public PicketCachingProvider() {}

  @Override
  public CacheManager getCacheManager(
      @Nullable URI uri, @Nullable ClassLoader loader, @Nullable Properties properties) {
    ManagerKey key = createKey(uri, loader);
    if (findOrReserve(key) instanceof CacheManagerImpl open) {
      return open;
    }
    CacheManagerImpl manager = null;
    try {
      manager =
          new CacheManagerImpl(
              this,
              key.uri,
              key.loader,
              requireNonNullElse(properties, getDefaultProperties()),
              Clock.system(),
              closed -> removeManager(key, closed));
      return manager;
    } finally {
      finishOpening(key, manager);
    }
  }

  /** Opening a manager waits for servers, so it blocks only the callers with an equal key. */
  private synchronized @Nullable CacheManagerImpl findOrReserve(ManagerKey key) {
    while (opening.contains(key)) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CacheException("Interrupted while " + key.uri + " was being opened", e);
      }
    }
    if (managers.get(key) instanceof CacheManagerImpl open && !open.isClosed()) {
      return open;
    }
    opening.add(key);
    return null;
  }

  private synchronized void finishOpening(ManagerKey key, @Nullable CacheManagerImpl manager) {
    if (manager != null) {
      managers.put(key, manager);
    }
    opening.remove(key);
    notifyAll();
  }

  @Override
  public CacheManager getCacheManager(@Nullable URI uri, @Nullable ClassLoader loader) {
    return getCacheManager(uri, loader, null);
  }

  @Override
  public CacheManager getCacheManager() {
    return getCacheManager(null, null, null);
  }

  @Override
  public ClassLoader getDefaultClassLoader() {
    return requireNonNullElse(getClass().getClassLoader(), ClassLoader.getSystemClassLoader());
  }

  @Override
  public URI getDefaultURI() {
    return DEFAULT_URI;
  }

  @Override
  public Properties getDefaultProperties() {
    return new Properties();
  }

  @Override
  public boolean isSupported(OptionalFeature feature) {
    return feature == OptionalFeature.STORE_BY_REFERENCE;
  }

  @Override
  public void close() {
    closeMatching(_ -> true);
  }

  @Override
  public void close(@Nullable ClassLoader loader) {
    closeMatching(key -> key.loader.equals(createKey(null, loader).loader));
  }

  @Override
  public void close(@Nullable URI uri, @Nullable ClassLoader loader) {
    closeMatching(createKey(uri, loader)::equals);
  }

  private void closeMatching(Predicate<ManagerKey> test) {
    List<CacheManagerImpl> closing;
    synchronized (this) {
      closing = managers.keySet().stream().filter(test).map(managers::get).toList();
    }
    closing.forEach(CacheManagerImpl::close);
  }

  private synchronized void removeManager(ManagerKey key, CacheManagerImpl manager) {
    managers.remove(key, manager);
  }

  private ManagerKey createKey(@Nullable URI uri, @Nullable ClassLoader loader) {
    return new ManagerKey(
        requireNonNullElse(uri, DEFAULT_URI), requireNonNullElse(loader, getDefaultClassLoader()));
  }
}
