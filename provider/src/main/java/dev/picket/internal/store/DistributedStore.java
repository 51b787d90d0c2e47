package dev.picket.internal.store;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.memory.MemoryEntry;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A store that other instances share. Its transactions are {@link Transaction.Distributed}. */
public interface DistributedStore extends Store {
  /**
   * Marks keys in doubt whose write was abandoned before it reached {@link #lock}.
   *
   * @return the exception to throw instead of {@code failure}
   */
  CacheUnavailableException markInDoubt(List<Key> keys, CacheUnavailableException failure);

  /**
   * Whether an {@code entry} that this store returned earlier can still be served from memory at
   * {@code now}. It needs no lookup, records no hit, and ignores the entry's tags.
   */
  boolean isStillFresh(MemoryEntry entry, long now);

  /** Returns the codec's bytes in the key's row, or null if it has none that pass the checksums. */
  byte @Nullable [] readPayload(Key key);

  /** Whether the server can evict a row, of which an instance may still have a copy. */
  boolean canEvictRows();

  /** Whether another instance has a listener on the cache. It may query Redis. */
  boolean hasRemoteListeners();

  /**
   * Passes other instances' events to {@code consumer}, which must not block. Null unsubscribes.
   */
  void setEventConsumer(@Nullable Consumer<ChangeEvent> consumer);

  /** Returns null if this store, or its current state, allows only writes under {@link #lock}. */
  @Nullable OptimisticTransaction beginOptimistic(
      List<? extends KeyState> states, Transaction.Intent intent);
}
