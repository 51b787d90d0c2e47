package dev.picket.internal.store;

import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import org.jspecify.annotations.Nullable;

/** Mutable per-key state of a {@link Transaction}. */
public class KeyState {
  public final Key key;

  /** For a fill, the fence that must still be valid. */
  public final FillCondition.@Nullable Fence fence;

  /** Set before {@link Store#lock} if {@link Transaction#read} is certain to follow. */
  public boolean needsEntry;

  /** Set by {@link Store#lock} if it did not lock the key, which the transaction then skips. */
  public boolean superseded;

  /** Set by {@link Transaction#read}, with its {@link #tier}. It may have expired. */
  public @Nullable MemoryEntry current;

  public Tier tier = Tier.MEMORY;

  /** Set by {@link Transaction#read}: the placeholder of a live row that cannot be decoded. */
  public @Nullable MemoryEntry undecodable;

  /** Set by {@link Transaction#read} if it has discarded an entry with an outdated tag. */
  public boolean outdated;

  /** Set by the write pipeline. Null leaves the entry unchanged. */
  public @Nullable Write write;

  public KeyState(Key key, FillCondition.@Nullable Fence fence) {
    this.key = key;
    this.fence = fence;
  }

  /** Returns what the store holds for the key, whether or not it can be decoded. */
  @Nullable MemoryEntry getStoredEntry() {
    return current != null ? current : undecodable;
  }
}
