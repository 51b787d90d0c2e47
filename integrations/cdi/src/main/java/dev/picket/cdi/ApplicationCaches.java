package dev.picket.cdi;

import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.spi.FrameworkCaches;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalTags;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;

/** The caches of one application's annotations and injection points. */
final class ApplicationCaches {
  final CacheManager manager;
  final TransactionSource transactions;
  final TransactionalTags tags;
  final MethodCompletion completion;
  private final Map<Cache<Object, Object>, CacheAdapter> adapters = new ConcurrentHashMap<>();

  ApplicationCaches(CacheManager manager) {
    this.manager = manager;
    transactions = new ContainerTransactions(manager);
    tags = new TransactionalTags(manager, transactions);
    completion = new MethodCompletion(manager);
  }

  /** Returns the cache {@code name}, which is created with the default TTL if it is not open. */
  Cache<Object, Object> openCache(String name, Configuration<?, ?> configuration) {
    return MethodCache.of(
            manager, name, FrameworkCaches.withDefaultTtl(manager, name, configuration))
        .cache();
  }

  /** Methods share a cache's adapter, so that a transaction sees its changes through each. */
  CacheAdapter getAdapter(Cache<Object, Object> cache) {
    if (!(cache instanceof PicketCache)) {
      return new CacheAdapter.JCacheAdapter(cache);
    }
    if (adapters.get(cache) instanceof CacheAdapter adapter) {
      return adapter;
    }
    adapters.keySet().removeIf(Cache::isClosed);
    return adapters.computeIfAbsent(
        cache, _ -> new PicketCacheAdapter(cache, transactions, completion));
  }
}
