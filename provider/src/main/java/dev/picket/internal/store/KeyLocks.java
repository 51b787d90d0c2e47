package dev.picket.internal.store;

import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Per-key FIFO write locks of one instance. Writers of different keys never block each other. */
public final class KeyLocks {
  // A concurrent writer nearly always supersedes a fill, whose caller already has the value.
  private static final Duration FILL_TIMEOUT = Duration.ofSeconds(1);

  private final String cacheName;
  private final ConcurrentHashMap<Key, LockHandle> queueTails = new ConcurrentHashMap<>();
  private final Object batchEnqueueLock = new Object();

  public KeyLocks(String cacheName) {
    this.cacheName = cacheName;
  }

  public static Duration getLockTimeout(Transaction.Intent intent) {
    return switch (intent) {
      case DECIDE, INSERT, OVERWRITE -> Deadline.CALL_TIMEOUT;
      case FILL, REPLACE, MAINTENANCE -> FILL_TIMEOUT;
    };
  }

  /** Acquires the locks of all keys, or throws {@link LockTimeoutException}. */
  public LockHandle lock(List<? extends KeyState> states, Transaction.Intent intent) {
    var handle = new LockHandle(states);
    CompletableFuture<?> predecessors;
    if (states.size() == 1) {
      predecessors = enqueue(handle);
    } else {
      // Two batches are queued in the same order on all common keys, so they cannot deadlock.
      synchronized (batchEnqueueLock) {
        predecessors = enqueue(handle);
      }
    }
    if (predecessors != null && !Deadline.after(getLockTimeout(intent)).await(predecessors)) {
      // The successors of this handle must still wait for its predecessors.
      var _ = predecessors.thenRunAsync(handle::release);
      throw new LockTimeoutException(
          "A key of cache '%s' stayed locked for %d s. Is an entry processor or CacheWriter stuck?"
              .formatted(cacheName, getLockTimeout(intent).toSeconds()));
    }
    return handle;
  }

  public boolean isLocked(Key key) {
    return queueTails.containsKey(key);
  }

  /** Waits for every writer that holds or awaits a key now. */
  public void awaitAll() {
    for (Key key : List.copyOf(queueTails.keySet())) {
      lock(List.of(new KeyState(key, null)), Transaction.Intent.DECIDE).release();
    }
  }

  private @Nullable CompletableFuture<?> enqueue(LockHandle handle) {
    CompletableFuture<?> predecessors = null;
    for (int i = 0; i < handle.states.size(); i++) {
      LockHandle previous = queueTails.put(handle.states.get(i).key, handle);
      if (previous != null && previous != handle) {
        predecessors =
            predecessors == null ? previous : CompletableFuture.allOf(predecessors, previous);
      }
    }
    return predecessors;
  }

  /** One writer's node in the queues of its keys. Its completion unblocks the successors. */
  public final class LockHandle extends CompletableFuture<Boolean> {
    private final List<? extends KeyState> states;

    private LockHandle(List<? extends KeyState> states) {
      this.states = states;
    }

    public void release() {
      boolean hasSuccessor = false;
      for (int i = 0; i < states.size(); i++) {
        hasSuccessor |= !queueTails.remove(states.get(i).key, this);
      }
      if (hasSuccessor) {
        complete(true);
      }
    }
  }
}
