package dev.picket.internal.store;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import org.jspecify.annotations.Nullable;

/** The mutation that a transaction applies to one key. */
public sealed interface Write {

  /**
   * Stores a value, with deadlines that are instants of the instance's clock.
   *
   * @param hardAtSource the replaced entry, if the value keeps its hard deadline
   */
  record Put(
      Value value,
      long softAt,
      long hardAt,
      @Nullable MemoryEntry hardAtSource,
      EntryMetadata metadata)
      implements Write {}

  /** Removes the entry, if there is one. */
  enum Delete implements Write {
    INSTANCE
  }
}
