package dev.picket.spi;

import dev.picket.internal.util.InDoubtException;
import javax.cache.CacheException;

/** For modules that suppress the failure of a write, removal, clear or invalidation. */
public final class FailedWrites {
  private FailedWrites() {}

  /**
   * If {@code failure} left keys in doubt, blocks until no other instance can serve their old
   * entries, or until a timeout.
   *
   * @return false, at once, if {@code failure} left no key in doubt: the old entries may remain
   */
  public static boolean awaitInvalidation(CacheException failure) {
    if (failure instanceof InDoubtException inDoubt) {
      inDoubt.awaitInvalidation();
      return true;
    }
    return false;
  }
}
