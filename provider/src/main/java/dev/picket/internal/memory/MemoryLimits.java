package dev.picket.internal.memory;

import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * One cache's own bounds, which apply in addition to its manager's.
 *
 * @param maxEntries the maximum count of values, and separately of cached absences
 */
public record MemoryLimits(OptionalLong maxBytes, OptionalInt maxEntries) {
  public static final MemoryLimits NONE =
      new MemoryLimits(OptionalLong.empty(), OptionalInt.empty());
}
