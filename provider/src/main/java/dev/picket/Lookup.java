package dev.picket;

import org.jspecify.annotations.Nullable;

/** One cache-aside read: a hit, or a miss that can be filled. See {@link PicketCache#lookup}. */
public interface Lookup<V> {

  /** Returns the cached value, or null on a miss. */
  @Nullable V value();

  /**
   * Stores a value that was read from the system of record after this lookup began, unless a write,
   * removal or invalidation has superseded the lookup. It calls no {@code CacheWriter}. After a
   * hit, or during an outage, it stores nothing.
   *
   * @return whether the value was stored
   */
  boolean fill(V value);
}
