package dev.picket.internal.store;

import dev.picket.internal.memory.MemoryEntry;
import java.util.function.Predicate;

/** The operations of a {@link Store} that move and enforce hard deadlines. */
public interface ExpiringStore {
  /**
   * An access that extends a deadline by less than {@code nanos / ACCESS_PRECISION} is not
   * recorded, so that the readers of a hot entry do not all write to it.
   */
  int ACCESS_PRECISION = 1024;

  /** Moves the hard deadline of {@code entry} to {@code now + nanos}, which may be earlier. */
  void recordAccess(MemoryEntry entry, long now, long nanos);

  /** As {@link #recordAccess}, but changes nothing and returns false if that would block. */
  boolean tryRecordAccess(MemoryEntry entry, long now, long nanos);

  /** Frees expired entries, except those whose removal {@code tryHandle} takes over. */
  void sweep(Predicate<Key> tryHandle);
}
