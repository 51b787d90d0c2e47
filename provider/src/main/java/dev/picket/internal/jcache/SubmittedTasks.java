package dev.picket.internal.jcache;

import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.stats.Tracing;
import dev.picket.internal.util.Deadline;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The operations that framework modules have queued on a manager, which its close awaits. */
final class SubmittedTasks {
  private static final ScopedValue<Boolean> IN_TASK = ScopedValue.newInstance();
  private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(5);

  private final AtomicInteger unfinishedCount = new AtomicInteger();
  private final Executor executor;
  private final Tracing tracing;

  SubmittedTasks(Executor executor, Tracing tracing) {
    this.executor = executor;
    this.tracing = tracing;
  }

  <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> operation) {
    var task =
        new AsyncTask<T>(() -> ScopedValue.where(IN_TASK, true).call(operation::call), tracing);
    unfinishedCount.incrementAndGet();
    var _ = task.finished.thenRun(unfinishedCount::decrementAndGet);
    task.start(executor);
    return task.result;
  }

  /** Waits until no task is unfinished, for at most {@code CALL_TIMEOUT}. */
  void awaitTasks() {
    // A task must not wait for itself.
    if (!IN_TASK.isBound() && EventDispatcher.canAwaitWrites()) {
      var deadline = Deadline.after(Deadline.CALL_TIMEOUT);
      while (unfinishedCount.get() > 0 && deadline.backOff(MAX_POLL_INTERVAL)) {}
    }
  }
}
