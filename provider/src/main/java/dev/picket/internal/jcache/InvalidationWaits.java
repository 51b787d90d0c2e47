package dev.picket.internal.jcache;

import dev.picket.internal.util.InDoubtException;
import java.util.ArrayList;
import java.util.List;

/** The waits that follow a failed write whose exception a framework module suppresses. */
public final class InvalidationWaits {
  /** The failed writes whose invalidation {@link #overlapWaits} has yet to await. */
  private static final ScopedValue<List<InDoubtException>> FAILED_WRITES =
      ScopedValue.newInstance();

  private InvalidationWaits() {}

  /**
   * Waits until no instance can serve the old entries: now, or at the end of the enclosing call.
   */
  static void awaitInvalidation(InDoubtException failure) {
    if (FAILED_WRITES.isBound()) {
      FAILED_WRITES.get().add(failure);
    } else {
      failure.awaitInvalidation();
    }
  }

  /** Runs {@code writes}, to any caches, and only then awaits the invalidation of failed ones. */
  public static void overlapWaits(Runnable writes) {
    List<InDoubtException> failures = new ArrayList<>();
    try {
      ScopedValue.where(FAILED_WRITES, failures).run(writes);
    } finally {
      failures.forEach(InDoubtException::awaitInvalidation);
    }
  }
}
