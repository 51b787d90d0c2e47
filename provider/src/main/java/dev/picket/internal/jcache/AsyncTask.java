package dev.picket.internal.jcache;

import dev.picket.internal.stats.Tracing;
import dev.picket.internal.util.ContextPropagation;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A blocking operation that runs on a virtual thread, in its creator's span and with the
 * thread-locals that are registered with Micrometer's context propagation.
 */
final class AsyncTask<T extends @Nullable Object> {
  /** The caller's future. Completing or cancelling it does not affect the operation. */
  final CompletableFuture<T> result = new CompletableFuture<>();

  /** Completes normally when the operation ends, before the callbacks of {@code result} run. */
  final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  private final Runnable task;

  AsyncTask(Callable<T> operation, Tracing tracing) {
    task = ContextPropagation.wrapTask(tracing.wrapTask(() -> runOperation(operation)));
  }

  private void runOperation(Callable<T> operation) {
    try {
      T value = operation.call();
      finished.complete(true);
      result.complete(value);
    } catch (Throwable e) {
      finished.complete(true);
      result.completeExceptionally(e);
    }
  }

  /** Runs {@code operation} at once, and returns its future. */
  static <T extends @Nullable Object> CompletableFuture<T> submit(
      Callable<T> operation, Executor executor, Tracing tracing) {
    var task = new AsyncTask<T>(operation, tracing);
    task.start(executor);
    return task.result;
  }

  void start(Executor executor) {
    executor.execute(() -> {
      try {
        task.run();
      } catch (Throwable e) {
        // The context could not be restored.
        finished.complete(true);
        result.completeExceptionally(e);
      }
    });
  }
}
