package dev.picket;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A view of a cache for a framework's cached methods. Results may be null, and no call fails
 * because Redis or Scylla is down: a read misses, and a write ends in its key's removal. Only a
 * write-through cache's writes throw then, since they also update the system of record. A key or
 * result that the cache cannot store is logged and counted, and its method runs uncached.
 *
 * <p>It ignores transactions, which {@link dev.picket.spi.TransactionalCache} supports.
 *
 * <p>Obtain it with {@link #of}, or with {@code cache.unwrap(MethodCache.class)} from a cache whose
 * value type is {@code Object}. Retain it, so that a hit needs no lookup of the cache by name.
 */
public interface MethodCache {
  /** Returns the manager's cache of this name, which is created if it is not open. */
  static MethodCache of(CacheManager manager, String name) {
    return of(manager, name, new MutableConfiguration<>());
  }

  /** As {@link #of(CacheManager, String)}, with the configuration of a cache that it creates. */
  static MethodCache of(CacheManager manager, String name, Configuration<?, ?> configuration) {
    // Picket's manager creates caches under its own monitor.
    synchronized (manager.unwrap(CacheManager.class)) {
      // Avoids getCache here, which would create a cache that the settings declare.
      for (String open : manager.getCacheNames()) {
        if (open.equals(name)) {
          return manager.getCache(name).unwrap(MethodCache.class);
        }
      }
      return manager.createCache(name, configuration).unwrap(MethodCache.class);
    }
  }

  /** One read, for a framework that runs the method itself after a miss. */
  interface Read {
    boolean isHit();

    /** Returns the cached result, or null on a miss. */
    @Nullable Object result();

    /** Stores the result of a call that began after this miss, unless a write superseded it. */
    void fill(@Nullable Object result);
  }

  /**
   * Returns the cached result, or runs the method, once in the whole cluster. Past the soft TTL one
   * caller in the cluster runs it, in its own thread, and the others get the old result. A result
   * that a write superseded is returned but not stored.
   *
   * @throws Exception what the method threw, for this caller or for one whose run it shared
   */
  default @Nullable Object call(Object key, Callable<? extends @Nullable Object> method)
      throws Exception {
    return call(key, method, EntryOptions.defaults());
  }

  /** As {@link #call(Object, Callable)}, for a result with {@code options}. */
  @Nullable Object call(
      Object key, Callable<? extends @Nullable Object> method, EntryOptions options)
      throws Exception;

  /**
   * As {@link #call}, for a method that completes later. It never blocks: a hit in memory is
   * complete on return, and anything else, the method included, runs on a virtual thread, with the
   * thread-locals that are registered with Micrometer's context propagation.
   */
  default CompletableFuture<@Nullable Object> callAsync(
      Object key, Supplier<? extends CompletionStage<? extends @Nullable Object>> method) {
    return callAsync(key, method, EntryOptions.defaults());
  }

  /** As {@link #callAsync(Object, Supplier)}, for a result with {@code options}. */
  CompletableFuture<@Nullable Object> callAsync(
      Object key,
      Supplier<? extends CompletionStage<? extends @Nullable Object>> method,
      EntryOptions options);

  /** Reads a key as {@link PicketCache#lookup} does. */
  default Read read(Object key) {
    return read(key, EntryOptions.defaults());
  }

  /** As {@link #read(Object)}. A fill of the miss has {@code options}. */
  Read read(Object key, EntryOptions options);

  /** Returns a hit if this instance's memory has a fresh entry, and otherwise null. */
  @Nullable Read peek(Object key);

  default void put(Object key, @Nullable Object result) {
    put(key, result, EntryOptions.defaults());
  }

  void put(Object key, @Nullable Object result, EntryOptions options);

  /**
   * Stores the result of a method that changed the system of record. If another write or eviction
   * of the key may have been concurrent, their order is unknown, so the key is evicted.
   *
   * @param start a {@linkplain PicketCache#mark mark} from before the method ran
   */
  default void put(Object key, @Nullable Object result, Mark start) {
    put(key, result, start, EntryOptions.defaults());
  }

  /** As {@link #put(Object, Object, Mark)}. It also evicts if a tag was invalidated since then. */
  void put(Object key, @Nullable Object result, Mark start, EntryOptions options);

  void evict(Object key);

  /**
   * Evicts the keys that match {@code predicate}, in one scan of all keys. No result that is being
   * computed meanwhile is stored, whatever its key. In an outage it clears the cache.
   */
  void evictIf(Predicate<Object> predicate);

  void clear();

  /** Returns the cache itself, in which a null result is a marker object. */
  PicketCache<Object, Object> cache();
}
