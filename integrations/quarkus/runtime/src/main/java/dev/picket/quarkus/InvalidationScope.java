package dev.picket.quarkus;

import dev.picket.EntryOptions;
import dev.picket.MethodCache;
import dev.picket.spi.CacheInvocation;
import dev.picket.spi.TagInvocation;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalTags;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/** The invalidations around one method call. Create it on the caller's thread; it never blocks. */
final class InvalidationScope {
  /** The key, cache or tags that one annotation invalidates. */
  sealed interface Target {
    default CacheManager getManager() {
      return switch (this) {
        case KeyTarget target -> target.cache.getManager();
        case CacheTarget target -> target.cache.getManager();
        case TagsTarget target -> target.tags.getManager();
      };
    }

    default Uni<Void> invalidate() {
      return switch (this) {
        case KeyTarget target -> target.cache.invalidate(target.key);
        case CacheTarget target -> target.cache.invalidateAll();
        case TagsTarget target -> target.tags.invalidate(target.names);
      };
    }
  }

  record CacheTarget(QuarkusCache cache) implements Target {}

  /**
   * One key.
   *
   * @param resultOptions null unless the method's {@code @CacheResult} stores its result for {@code
   *     key}
   * @param suspendsTransaction whether the caller has a transaction that the method suspends
   */
  record KeyTarget(
      QuarkusCache cache,
      Object key,
      @Nullable EntryOptions resultOptions,
      boolean suspendsTransaction)
      implements Target {}

  record TagsTarget(QuarkusTags tags, List<String> names, boolean suspendsTransaction)
      implements Target {}

  private record CacheEntry(Target target, CacheInvocation invocation) {}

  private record TagsEntry(TagsTarget target, TagInvocation invocation) {}

  private final List<Target> targets;
  private final List<CacheEntry> cacheEntries = new ArrayList<>();
  private final List<TagsEntry> tagsEntries = new ArrayList<>();

  InvalidationScope(List<Target> targets) {
    this.targets = targets;
    for (Target target : targets) {
      switch (target) {
        case KeyTarget key -> addCacheEntry(key, key.cache);
        case CacheTarget cache -> addCacheEntry(cache, cache.cache);
        case TagsTarget tags -> tagsEntries.add(new TagsEntry(tags, tags.tags.beginInvocation()));
      }
    }
  }

  private void addCacheEntry(Target target, QuarkusCache cache) {
    cacheEntries.add(new CacheEntry(target, cache.delegate.beginInvocation()));
  }

  /** Removes the entries, and blocks their fills until {@link #close} or the transaction's end. */
  void begin() {
    for (CacheEntry entry : cacheEntries) {
      if (entry.target instanceof KeyTarget target) {
        entry.invocation.evictUntilClosed(target.key);
      } else {
        entry.invocation.clearUntilClosed();
      }
    }
    tagsEntries.forEach(entry -> entry.invocation.invalidateUntilClosed(entry.target.names));
  }

  /** Runs {@code method} inside every invocation. */
  <T extends @Nullable Object> T proceed(Callable<T> method) throws Exception {
    Callable<T> chain = method;
    for (CacheEntry entry : cacheEntries) {
      Callable<T> inner = chain;
      chain = () -> entry.invocation.proceed(inner);
    }
    return chain.call();
  }

  void putResult(@Nullable Object result) {
    for (CacheEntry entry : cacheEntries) {
      if (entry.target instanceof KeyTarget target && target.resultOptions != null) {
        entry.invocation.put(target.key, result, target.resultOptions);
      }
    }
  }

  void close() {
    cacheEntries.forEach(entry -> entry.invocation.close());
    tagsEntries.forEach(entry -> entry.invocation.close());
    // If the method suspended its caller's transaction, its change is committed. That transaction
    // blocks a bounded number of keys and tags, and would remove the others only at its completion.
    for (Target target : targets) {
      if (target instanceof KeyTarget key && key.suspendsTransaction) {
        key.cache.delegate.getNativeCache().unwrap(MethodCache.class).evict(key.key);
      } else if (target instanceof TagsTarget tags && tags.suspendsTransaction) {
        new TransactionalTags(tags.getManager(), TransactionSource.NONE).invalidate(tags.names);
      }
    }
  }
}
