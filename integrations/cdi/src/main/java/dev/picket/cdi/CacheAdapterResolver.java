package dev.picket.cdi;

import dev.picket.spi.TagTemplates;
import jakarta.interceptor.InvocationContext;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** Resolves each call's {@link CacheAdapter}, and reuses the previous one for the same cache. */
final class CacheAdapterResolver {
  interface Resolver {
    Cache<Object, Object> resolve(InvocationContext call, @Nullable Cache<Object, Object> previous);
  }

  private final ApplicationCaches caches;
  private final Resolver resolver;
  private final @Nullable TagTemplates tags;
  private volatile @Nullable CacheAdapter previous;

  /** {@code tags} are those of the entries that the annotation stores. */
  CacheAdapterResolver(ApplicationCaches caches, @Nullable TagTemplates tags, Resolver resolver) {
    this.tags = tags;
    this.caches = caches;
    this.resolver = resolver;
  }

  CacheAdapter resolve(InvocationContext call) {
    CacheAdapter adapter = previous;
    var cache = resolver.resolve(call, adapter == null ? null : adapter.getCache());
    if (adapter == null || !adapter.getCache().equals(cache)) {
      adapter = caches.getAdapter(cache);
      previous = adapter;
    }
    if (tags == null) {
      return adapter;
    }
    if (adapter instanceof PicketCacheAdapter picket
        && cache.getCacheManager().equals(caches.manager)) {
      return picket.withTags(tags, call);
    }
    throw tags.getAnnotation()
        .createError(
            "has no effect on the cache '%s', which does not belong to the application's CacheManager"
                .formatted(cache.getName()));
  }
}
