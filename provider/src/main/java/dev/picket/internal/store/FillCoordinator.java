package dev.picket.internal.store;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** The operations of a {@link Store} that prevent duplicate loads and stale fills. */
public interface FillCoordinator {
  /** Whether only fills are known to have changed {@code key}, and no write is in progress. */
  boolean isUnchanged(Key key, MarkIssuer.IssuedMark since);

  /**
   * Returns a query for what has happened to {@code key} after this call, once {@code fence} is
   * invalid. Unlike a mark, it does not make later local writes record their keys.
   */
  Supplier<KeyHistory> watchHistory(Key key, FillCondition.Fence fence);

  /** Tries to acquire each key's load lock. After {@code ttl}, other loads may take it over. */
  LoadLock acquireLoadLock(List<LoadLock.Request> requests, Duration ttl);

  FillBlock blockFills(List<Key> keys);

  FillBlock blockAllFills();

  /** Invalidates all fences of this cache, then blocks until in-flight writes complete. */
  void invalidateFences();
}
