package dev.picket.internal.write;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.store.Transaction.Intent;
import org.jspecify.annotations.Nullable;

/** A write operation on one key: a function from its entry to a {@link Decision}. */
public interface Operation<R extends @Nullable Object> {
  Intent intent();

  /**
   * Decides, given the key's live entry or null. Except in an {@link EntryProcessorOperation} it
   * has no side effects, and may be called again.
   */
  Decision<R> decide(@Nullable MemoryEntry entry);

  /** Decides for a key whose live row cannot be decoded. */
  default Decision<R> decideUndecodable() {
    return decide(null);
  }
}
