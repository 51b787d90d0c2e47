package dev.picket.internal.write;

import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.store.Write;
import org.jspecify.annotations.Nullable;

/** An operation's change to its key, its effect on the hit and miss counts, and its result. */
record Decision<R extends @Nullable Object>(Change change, Counting counting, R result) {
  /** Whether the operation counts as a hit or a miss. */
  enum Counting {
    COUNTED,
    UNCOUNTED
  }

  void recordLookup(CacheStatistics statistics, @Nullable MemoryEntry live, Tier tier) {
    if (counting == Counting.COUNTED) {
      statistics.recordLookup(live, tier);
    }
  }

  int countPuts(@Nullable Write write) {
    boolean counted = change instanceof Change.Put put && put.origin() != Change.Origin.SOURCE;
    return counted && write instanceof Write.Put ? 1 : 0;
  }

  void recordFill(CacheStatistics statistics, @Nullable Write write) {
    if (write instanceof Write.Put && countPuts(write) == 0) {
      statistics.add(CacheStatistics.Counter.FILLS, 1);
    }
  }

  int countRemovals(@Nullable Write write, @Nullable MemoryEntry live) {
    return change == Change.Remove.BY_CALLER && write != null && live != null ? 1 : 0;
  }
}
