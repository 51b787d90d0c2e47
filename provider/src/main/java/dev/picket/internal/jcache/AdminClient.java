package dev.picket.internal.jcache;

import dev.picket.PicketCache;
import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.internal.key.Digest;
import dev.picket.internal.management.KeyInspector;
import dev.picket.internal.namespace.NamespaceAdmin;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.tag.SharedTagStore;
import java.net.URI;
import java.util.List;
import java.util.Properties;
import java.util.function.IntConsumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * An operator's connection to a namespace, for {@code dev.picket.Admin} and the command-line tool.
 * It is an instance without leases, so it delays no writer.
 */
public final class AdminClient implements AutoCloseable {
  public final PicketManager manager;
  public final NamespaceAdmin namespace;

  private AdminClient(CacheManagerImpl manager) {
    this.manager = manager;
    namespace = manager.getNamespaceAdmin();
  }

  /** Joins the namespace that these arguments of {@code getCacheManager} configure. */
  public static AdminClient open(
      @Nullable URI uri, @Nullable ClassLoader loader, Properties settings) {
    var overrides = new Properties();
    overrides.putAll(settings);
    overrides.setProperty("picket.leases", "off");
    CacheManager manager = new PicketCachingProvider().getCacheManager(uri, loader, overrides);
    try {
      return new AdminClient(manager.unwrap(CacheManagerImpl.class));
    } catch (IllegalStateException e) {
      manager.close();
      throw e;
    }
  }

  public Status.Shared getStatus() {
    return (Status.Shared) manager.status();
  }

  public List<String> listOtherInstances() {
    return namespace.listOtherInstances();
  }

  /** Opens the shared cache {@code name}, for keys and values of any type. */
  @SuppressWarnings("unchecked") // The cache is a PicketCache of its configured types.
  public PicketCache<Object, Object> openCache(String name) {
    if (!manager.unwrap(CacheManagerImpl.class).isShared(name)) {
      throw new CacheException(
          "Cache '%s' has shared = false, so its entries are only in each instance's memory"
              .formatted(name));
    }
    return manager.createCache(name, new MutableConfiguration<>()).unwrap(PicketCache.class);
  }

  /** Whether {@code tag} has a current version, without which no entry with it is valid. */
  public boolean hasTagVersion(String tag) {
    Digest digest = manager.unwrap(CacheManagerImpl.class).getKeyCodec().computeDigest(tag);
    return namespace.hasRow(SharedTagStore.CACHE_NAME, digest);
  }

  /** As {@link KeyInspector#findKeys}, with the narrower of {@code keyType} and the cache's. */
  public static List<KeyInspector.Match> findKeys(
      Cache<?, ?> cache, Class<?> keyType, String text, IntConsumer onScanned) {
    CacheComponents components = cache.unwrap(CacheImpl.class).components;
    Class<?> declaredType = components.spec.keyType();
    return KeyInspector.findKeys(
        components.store,
        keyType.isAssignableFrom(declaredType) ? declaredType : keyType,
        text,
        onScanned);
  }

  /** As {@link DistributedStore#readPayload}, for a result of {@link #openCache}. */
  public static byte @Nullable [] readPayload(Cache<Object, ?> cache, Object key) {
    var store = (DistributedStore) cache.unwrap(CacheImpl.class).components.store;
    return store.readPayload(store.createKey(key));
  }

  @Override
  public void close() {
    manager.close();
  }
}
