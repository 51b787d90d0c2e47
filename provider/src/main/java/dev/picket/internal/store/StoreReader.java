package dev.picket.internal.store;

import dev.picket.EntryReport;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The operations of a {@link Store} that change nothing. An entry with an outdated tag is absent.
 */
public interface StoreReader {
  /**
   * The fast path: returns the entry if memory alone can serve it and no deadline has passed. It
   * takes no lock, allocates nothing, and reads the clock only if there is a deadline.
   */
  @Nullable MemoryEntry getIfFresh(Object key);

  /** As {@link #getIfFresh(Object)}. {@code clock} may have been fixed earlier in the call. */
  @Nullable MemoryEntry getIfFresh(Object key, Clock clock);

  /** Copies a user's key, or throws if it cannot be stored. */
  Key createKey(Object key);

  /** Reads {@code keys}, which must be distinct. */
  List<ReadResult> read(List<Key> keys, ReadResult.ReadMode mode);

  default ReadResult read(Key key, ReadResult.ReadMode mode) {
    return read(List.of(key), mode).getFirst();
  }

  /**
   * Prepares the reads of one batch of an iteration, without adding entries to the memory tier.
   * Each supplier has the guarantees of a {@code VALUE} read that starts when it is called.
   */
  default List<Supplier<ReadResult>> prefetch(List<Key> keys) {
    return Lists.map(keys, key -> () -> read(key, ReadResult.ReadMode.VALUE));
  }

  /** Returns a fence of {@code key} that is valid now, or null if none can be issued. */
  default FillCondition.@Nullable Fence findFence(Key key) {
    return read(key, ReadResult.ReadMode.FENCE).condition() instanceof FillCondition.Fence fence
        ? fence
        : null;
  }

  /** Returns the keys. Their entries may have expired, or be removed before they are read. */
  Iterator<Key> iterateKeys();

  EntryReport inspect(Key key);

  /** Returns the estimated bytes of the entries in memory. */
  long getMemoryUsed();

  /** Returns the number of entries in memory, including outdated ones that are not yet freed. */
  long getMemoryEntryCount();
}
