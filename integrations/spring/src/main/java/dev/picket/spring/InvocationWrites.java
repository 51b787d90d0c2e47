package dev.picket.spring;

import dev.picket.spi.CacheInvocation;
import dev.picket.spi.CacheTransaction;
import dev.picket.spi.TagInvocation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one call or subscription, to caches and tags. The first lookup of each captures the
 * current thread's transaction, unless there is a {@code transaction}, and never blocks.
 */
final class InvocationWrites {
  private final @Nullable CacheTransaction transaction;
  private final Map<SpringCache, CacheInvocation> caches = new ConcurrentHashMap<>();
  private final Map<PicketCacheManager, TagInvocation> tags = new ConcurrentHashMap<>();

  InvocationWrites(@Nullable CacheTransaction transaction) {
    this.transaction = transaction;
  }

  CacheInvocation getCacheWrites(SpringCache cache) {
    return caches.computeIfAbsent(
        cache,
        _ ->
            transaction == null
                ? cache.delegate.beginInvocation()
                : cache.delegate.beginInvocation(transaction));
  }

  TagInvocation getTagWrites(PicketCacheManager manager) {
    return tags.computeIfAbsent(
        manager,
        _ ->
            transaction == null
                ? manager.tags.beginInvocation()
                : manager.tags.beginInvocation(transaction));
  }

  /** Ends the invalidations. It may block. */
  void close() {
    try {
      tags.values().forEach(TagInvocation::close);
    } finally {
      caches.values().forEach(CacheInvocation::close);
    }
  }
}
