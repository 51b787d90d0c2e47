package dev.picket.cdi;

import java.util.concurrent.Callable;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * The cache that an annotation acts on. As JCache specifies, null is never stored. Call a {@code
 * begin} method before the annotated method, and apply what it returns afterwards, on any thread.
 */
sealed interface CacheAdapter permits CacheAdapter.JCacheAdapter, PicketCacheAdapter {
  Cache<Object, Object> getCache();

  @Nullable Object get(Object key);

  DeferredWrite beginPut(Object key);

  DeferredWrite beginRemove(Object key);

  DeferredWrite beginRemoveAll();

  default @Nullable Object putAndRun(
      Object key, @Nullable Object value, Callable<@Nullable Object> method) throws Exception {
    beginPut(key).apply(value);
    return method.call();
  }

  default @Nullable Object removeAndRun(Object key, Callable<@Nullable Object> method)
      throws Exception {
    beginRemove(key).apply(null);
    return method.call();
  }

  default @Nullable Object removeAllAndRun(Callable<@Nullable Object> method) throws Exception {
    beginRemoveAll().apply(null);
    return method.call();
  }

  /** Another provider's cache, which a {@code CacheResolver} has returned. */
  record JCacheAdapter(Cache<Object, Object> cache) implements CacheAdapter {
    @Override
    public Cache<Object, Object> getCache() {
      return cache;
    }

    @Override
    public @Nullable Object get(Object key) {
      return cache.get(key);
    }

    @Override
    public DeferredWrite beginPut(Object key) {
      return value -> {
        if (value != null) {
          cache.put(key, value);
        }
      };
    }

    @Override
    public DeferredWrite beginRemove(Object key) {
      return _ -> cache.remove(key);
    }

    @Override
    public DeferredWrite beginRemoveAll() {
      return _ -> cache.removeAll();
    }
  }
}
