package dev.picket.internal.store;

import dev.picket.internal.memory.MemoryEntry;

/** A store that can write without a {@link Transaction}, since memory holds the only copy. */
public interface CompareAndSetStore extends Store {
  /**
   * Applies {@code write} atomically if {@code key} still maps to {@code expected} and no thread
   * holds or awaits its lock, and returns whether it did. It never waits for user code.
   */
  boolean compareAndSet(Key key, MemoryEntry expected, Write write);
}
