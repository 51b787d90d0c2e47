package dev.picket.internal.store;

import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.util.Clock;
import org.jspecify.annotations.Nullable;

/**
 * A key's state in a store at some instant during a read.
 *
 * @param entry null if absent; it may have expired
 * @param tier the tier that served the read
 */
public record ReadResult(@Nullable MemoryEntry entry, FillCondition condition, Tier tier) {
  /** What a read has to return. */
  public enum ReadMode {
    /** The entry, from the nearest tier. */
    VALUE,
    /** As {@link #VALUE}, for a caller that will acquire a load lock if it is a miss. */
    LOAD,
    /** Also a fence that is valid now, for a load or a fill. */
    FENCE
  }

  public ReadResult(@Nullable MemoryEntry entry, FillCondition condition) {
    this(entry, condition, Tier.MEMORY);
  }

  /** Returns {@code entry}, or null if it has expired. */
  public @Nullable MemoryEntry getLiveEntry(Clock clock) {
    return entry == null || entry.isExpired(clock) ? null : entry;
  }
}
