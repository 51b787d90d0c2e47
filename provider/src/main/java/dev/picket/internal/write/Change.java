package dev.picket.internal.write;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.store.Value;
import org.jspecify.annotations.Nullable;

/** The effect of a {@link Decision}. It is also the operation that applies it unconditionally. */
public sealed interface Change extends Operation<Boolean> {
  /** Where a change comes from. */
  enum Origin {
    /** The application. The {@code CacheWriter} is called, and the statistics count the change. */
    CALLER,
    /** The system of record, through a load, fill, refresh or invalidation. Both TTLs restart. */
    SOURCE,
    /** {@code loadAll}. It is counted, and an existing entry gets the expiry of an update. */
    LOAD_ALL
  }

  /** Leaves the value unchanged. */
  enum Keep implements Change {
    UNTOUCHED,
    /** The entry was read, which may move its deadline. */
    ACCESSED
  }

  /** Stores {@code value}. Its {@code metadata} replaces that of the old entry. */
  record Put(Value value, Origin origin, EntryMetadata metadata) implements Change {}

  /** Removes the entry. */
  enum Remove implements Change {
    /** As {@link Origin#CALLER}. */
    BY_CALLER,
    /** As {@link Origin#SOURCE}. */
    BY_SOURCE,
    /** As {@link #BY_SOURCE}, but only if the entry has expired. */
    IF_EXPIRED
  }

  @Override
  default Intent intent() {
    return Intent.OVERWRITE;
  }

  @Override
  default Decision<Boolean> decide(@Nullable MemoryEntry entry) {
    return new Decision<>(this, Decision.Counting.UNCOUNTED, true);
  }
}
