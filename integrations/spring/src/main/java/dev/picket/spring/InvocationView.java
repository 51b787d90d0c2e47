package dev.picket.spring;

import dev.picket.EntryOptions;
import dev.picket.MethodCache.Read;
import dev.picket.spi.TagAnnotation;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.support.NoOpCache;

/** The cache for one annotation of an {@link Invocation}. Only Spring's interceptor calls it. */
final class InvocationView extends SpringCache {
  private final SpringCache original;
  private final Invocation invocation;
  private final boolean cacheable;

  // Spring orders the put after the read, also where futures take them to different threads.
  private @Nullable Read read;

  InvocationView(
      SpringCache original,
      Invocation invocation,
      CacheOperation operation,
      OptionsSupplier options) {
    super(original, options);
    this.original = original;
    this.invocation = invocation;
    cacheable = operation instanceof CacheableOperation;
    invocation.addCache(original, !cacheable);
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    if (isEvicted(key)) {
      return null;
    }
    ValueWrapper hit = recordRead(read(key));
    if (hit == null) {
      invocation.begin();
    }
    return hit;
  }

  private @Nullable ValueWrapper recordRead(@Nullable Read result) {
    read = result;
    return wrapHit(result);
  }

  private boolean isEvicted(Object key) {
    return invocation.hasEvicted(original, key) || invocation.hasInvalidatedTag(options);
  }

  /** On a null, Spring reads its other caches and runs the method on the current thread. */
  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    if (isEvicted(key)) {
      return null;
    }
    ValueWrapper hit = wrapHit(delegate.peek(key));
    if (hit == null && owner.wouldBlockEventLoop()) {
      invocation.begin();
      return readNonBlocking(key).<@Nullable Object>thenApply(this::recordRead);
    }
    hit = hit != null ? hit : get(key);
    return hit == null ? null : CompletableFuture.completedFuture(hit);
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    Read miss = invocation.isInReactiveTransaction() ? null : read;
    if (!cacheable || invocation.hasEvicted(original, key)) {
      putResult(key, value);
    } else if (miss != null) {
      invocation.write(_ -> miss.fill(value));
    } else if (options.getOptions() instanceof EntryOptions entryOptions) {
      // After an asynchronous miss, Spring reads none of the method's other caches.
      invocation.write(writes -> writes.getCacheWrites(original).fill(key, value, entryOptions));
    }
  }

  /** The method may have changed the source, so the old entry must not remain in any case. */
  private void putResult(Object key, @Nullable Object value) {
    EntryOptions entryOptions;
    try {
      entryOptions = options.getOptions();
    } catch (RuntimeException e) {
      evict(key);
      throw e;
    }
    if (entryOptions == null) {
      evict(key);
    } else {
      invocation.write(writes -> writes.getCacheWrites(original).put(key, value, entryOptions));
    }
  }

  /** Spring calls this for {@code beforeInvocation = true}. */
  @Override
  public boolean evictIfPresent(Object key) {
    invocation.evictBefore(new Eviction.Key(original, key));
    return false;
  }

  /** Spring calls this for {@code allEntries = true, beforeInvocation = true}. */
  @Override
  public boolean invalidate() {
    invocation.evictBefore(new Eviction.AllKeys(original));
    return false;
  }

  @Override
  public void evict(Object key) {
    invocation.write(new Eviction.Key(original, key)::evict);
  }

  @Override
  public void clear() {
    invocation.write(new Eviction.AllKeys(original)::evict);
  }

  /** Receives the eviction that stands for one {@link InvalidateTags} of an {@link Invocation}. */
  static final class TagView extends NoOpCache {
    private final PicketCacheManager manager;
    private final Invocation invocation;
    private final TagAnnotation annotation;

    TagView(PicketCacheManager manager, Invocation invocation, TagAnnotation annotation) {
      super("tags");
      this.manager = manager;
      this.invocation = invocation;
      this.annotation = annotation;
      invocation.addTags(manager);
    }

    /** Spring calls this for {@code beforeInvocation = true}. */
    @Override
    public boolean evictIfPresent(Object key) {
      invocation.evictBefore(createEviction(key));
      return false;
    }

    @Override
    public void evict(Object key) {
      invocation.write(createEviction(key)::evict);
    }

    private Eviction createEviction(Object key) {
      return new Eviction.Tags(manager, TagOperations.toTags(key, annotation));
    }
  }
}
