package dev.picket.internal.store;

import dev.picket.internal.util.LockNesting;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose write lock or load lock the current thread holds while it runs user code. That
 * code may call a cache again, and must then not wait for those locks.
 */
public record ReentrancyContext(Store store, Set<Key> keys, @Nullable ReentrancyContext outer) {
  private static final ScopedValue<ReentrancyContext> CURRENT = ScopedValue.newInstance();

  /** Returns the binding under which to run user code while {@code keys} are locked. */
  public static ScopedValue.Carrier enter(Store store, List<Key> keys) {
    Set<Key> locked = keys.size() == 1 ? Set.of(keys.getFirst()) : Set.copyOf(keys);
    return ScopedValue.where(CURRENT, new ReentrancyContext(store, locked, getCurrent()));
  }

  private static @Nullable ReentrancyContext getCurrent() {
    return CURRENT.isBound() ? CURRENT.get() : null;
  }

  /** Whether the thread holds a lock in any cache. */
  public static boolean isNested() {
    return CURRENT.isBound();
  }

  public static LockNesting getNesting() {
    return isNested() ? LockNesting.NESTED : LockNesting.OUTERMOST;
  }

  /** Whether the thread holds the lock of {@code key} or, given null, any lock of {@code store}. */
  public static boolean isLockHeld(Store store, @Nullable Key key) {
    for (var context = getCurrent(); context != null; context = context.outer) {
      if (context.store.equals(store) && (key == null || context.keys.contains(key))) {
        return true;
      }
    }
    return false;
  }
}
