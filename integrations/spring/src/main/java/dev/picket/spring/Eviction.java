package dev.picket.spring;

import java.util.List;

/** What one annotation removes: a key, all keys of a cache, or tags. Applying it may block. */
sealed interface Eviction {
  /** Removes the entries now or, in a transaction, until its completion. */
  void evict(InvocationWrites writes);

  /** Removes the entries, and blocks their fills until {@code writes} is closed. */
  void blockUntilClosed(InvocationWrites writes);

  /** As {@link #blockUntilClosed}, before the method has read the source. */
  default void evictUntilClosed(InvocationWrites writes) {
    blockUntilClosed(writes);
  }

  /** It never blocks. */
  boolean isInTransaction(InvocationWrites writes);

  default boolean isInCache(SpringCache candidate) {
    return switch (this) {
      case Key(SpringCache cache, _) -> cache.equals(candidate);
      case AllKeys(SpringCache cache) -> cache.equals(candidate);
      case Tags _ -> false;
    };
  }

  record Key(SpringCache cache, Object key) implements Eviction {
    @Override
    public void evict(InvocationWrites writes) {
      writes.getCacheWrites(cache).evict(key);
    }

    @Override
    public void blockUntilClosed(InvocationWrites writes) {
      writes.getCacheWrites(cache).blockUntilClosed(key);
    }

    @Override
    public void evictUntilClosed(InvocationWrites writes) {
      writes.getCacheWrites(cache).evictUntilClosed(key);
    }

    @Override
    public boolean isInTransaction(InvocationWrites writes) {
      return writes.getCacheWrites(cache).isInTransaction();
    }
  }

  record AllKeys(SpringCache cache) implements Eviction {
    @Override
    public void evict(InvocationWrites writes) {
      writes.getCacheWrites(cache).clear();
    }

    @Override
    public void blockUntilClosed(InvocationWrites writes) {
      writes.getCacheWrites(cache).clearUntilClosed();
    }

    @Override
    public boolean isInTransaction(InvocationWrites writes) {
      return writes.getCacheWrites(cache).isInTransaction();
    }
  }

  record Tags(PicketCacheManager manager, List<String> tags) implements Eviction {
    @Override
    public void evict(InvocationWrites writes) {
      writes.getTagWrites(manager).invalidate(tags);
    }

    @Override
    public void blockUntilClosed(InvocationWrites writes) {
      writes.getTagWrites(manager).invalidateUntilClosed(tags);
    }

    @Override
    public boolean isInTransaction(InvocationWrites writes) {
      return writes.getTagWrites(manager).isInTransaction();
    }
  }
}
