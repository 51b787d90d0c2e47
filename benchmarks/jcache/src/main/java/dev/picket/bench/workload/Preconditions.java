package dev.picket.bench.workload;

import org.jspecify.annotations.Nullable;

/** Fails a case whose call had an unexpected result, since its time would be invalid. */
public final class Preconditions {
  private Preconditions() {}

  public static <T> T requireHit(@Nullable T value) {
    if (value == null) {
      throw new IllegalStateException(
          "Expected a cache hit for an entry that the case stored, but got null");
    }
    return value;
  }

  public static void checkOutcome(boolean isExpected) {
    if (!isExpected) {
      throw new IllegalStateException(
          "A cache call returned a result that its case does not expect");
    }
  }
}
