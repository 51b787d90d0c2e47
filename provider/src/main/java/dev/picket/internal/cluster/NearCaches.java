package dev.picket.internal.cluster;

import org.jspecify.annotations.Nullable;

/**
 * An instance's near caches in one partition. These methods perform no I/O and run no user code.
 */
public interface NearCaches {
  /** Removes the target's entries and placeholders that precede {@code revocation}. */
  void revoke(Target target, @Nullable Fence revocation);

  /** Removes the target's entries and placeholders. */
  default void invalidate(Target target) {
    revoke(target, null);
  }

  void invalidateAll();

  long getEntryCount();
}
