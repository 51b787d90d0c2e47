package dev.picket.internal.jcache;

import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.stats.Tracing;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Orders one cache's asynchronous calls: each starts after the earlier writes of its keys have
 * ended. A call that is waiting has no thread.
 */
final class CallSequencer {
  /**
   * After running this long, a write of one key holds that key's lock or has failed. Its successors
   * then queue for the lock, whose timeout applies, so a stuck entry processor cannot hang them.
   */
  private static final Duration HANDOVER_TIMEOUT = Deadline.CALL_TIMEOUT.multipliedBy(2);

  private static final CompletableFuture<Boolean> NO_WRITE =
      CompletableFuture.completedFuture(true);

  /** A write that has not ended. {@code started} completes only if it has a single key. */
  private record PendingWrite(
      CompletableFuture<Boolean> started, CompletableFuture<Boolean> finished) {
    /** Returns the future that a successor waits for. Only then is a timer needed. */
    CompletableFuture<Boolean> getHandover() {
      var _ =
          started.thenRun(() -> {
            var _ =
                finished.completeOnTimeout(true, HANDOVER_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
          });
      return finished;
    }
  }

  private final Store store;
  private final EventDispatcher events;
  private final Executor executor;
  private final Tracing tracing;

  /** Each key's last write, while it is pending. Only the monitor's owner adds one. */
  private final Map<Key, PendingWrite> lastWrites = new ConcurrentHashMap<>();

  /** The end of the last write of all keys. */
  private volatile CompletableFuture<Boolean> lastClear = NO_WRITE;

  CallSequencer(Store store, EventDispatcher events, Executor executor, Tracing tracing) {
    this.tracing = tracing;
    this.events = events;
    this.store = store;
    this.executor = executor;
  }

  /** Whether a read of {@code userKey} has to wait. */
  boolean hasPendingWrite(Object userKey) {
    return !lastClear.isDone()
        || (!lastWrites.isEmpty()
            && lastWrites.get(new Key(userKey)) instanceof PendingWrite write
            && !write.finished.isDone());
  }

  /** Runs {@code read} after the earlier writes of {@code keys}. It delays no other call. */
  <T extends @Nullable Object> CompletableFuture<T> submitRead(List<Key> keys, Callable<T> read) {
    List<CompletableFuture<Boolean>> earlier = new ArrayList<>(1);
    // A pending write may be waiting for this cache's callback on this thread.
    if (!ReentrancyContext.isLockHeld(store, null) && !events.isInSynchronousListener()) {
      earlier.add(lastClear);
      for (Key key : keys) {
        if (lastWrites.get(toPlainKey(key)) instanceof PendingWrite write) {
          earlier.add(write.getHandover());
        }
      }
    }
    var task = new AsyncTask<>(read, tracing);
    runAfter(earlier, () -> task.start(executor));
    return task.result;
  }

  /** Runs {@code write} after the earlier writes of {@code keys}, and before their later calls. */
  <T extends @Nullable Object> CompletableFuture<T> submitWrite(List<Key> keys, Callable<T> write) {
    var task = new AsyncTask<>(write, tracing);
    var pending = new PendingWrite(new CompletableFuture<>(), task.finished);
    List<Key> plainKeys = Lists.map(keys, CallSequencer::toPlainKey);
    List<CompletableFuture<Boolean>> earlier = new ArrayList<>(2);
    // Two writes are queued in the same order on all common keys, so they cannot deadlock.
    synchronized (this) {
      earlier.add(lastClear);
      for (Key key : plainKeys) {
        if (lastWrites.put(key, pending) instanceof PendingWrite previous
            && !previous.equals(pending)) {
          earlier.add(previous.getHandover());
        }
      }
    }
    var _ = task.finished.thenRun(() -> plainKeys.forEach(key -> lastWrites.remove(key, pending)));
    runAfter(
        earlier,
        () -> {
          if (keys.size() == 1) {
            pending.started.complete(true);
          }
          task.start(executor);
        });
    return task.result;
  }

  /** As {@link #submitWrite}, for all keys. */
  <T extends @Nullable Object> CompletableFuture<T> submitClear(Callable<T> clear) {
    var task = new AsyncTask<>(clear, tracing);
    List<CompletableFuture<Boolean>> earlier;
    synchronized (this) {
      earlier = listPendingWrites();
      lastClear = task.finished;
    }
    runAfter(earlier, () -> task.start(executor));
    return task.result;
  }

  /** Waits for the writes that have been submitted, for at most {@code CALL_TIMEOUT}. */
  void awaitWrites() {
    if (EventDispatcher.canAwaitWrites()) {
      Deadline.after(Deadline.CALL_TIMEOUT).await(combine(listPendingWrites()));
    }
  }

  private List<CompletableFuture<Boolean>> listPendingWrites() {
    List<CompletableFuture<Boolean>> writes =
        Lists.map(List.copyOf(lastWrites.values()), PendingWrite::getHandover);
    writes.add(lastClear);
    return writes;
  }

  private static void runAfter(List<CompletableFuture<Boolean>> earlier, Runnable start) {
    var _ = combine(earlier).thenRun(start);
  }

  private static CompletableFuture<?> combine(List<CompletableFuture<Boolean>> writes) {
    return CompletableFuture.allOf(
        Lists.filter(writes, write -> !write.isDone()).toArray(CompletableFuture<?>[]::new));
  }

  /** A store's own key compares by digest, which a hit must not compute. */
  private static Key toPlainKey(Key key) {
    return new Key(key.getUserKey());
  }
}
