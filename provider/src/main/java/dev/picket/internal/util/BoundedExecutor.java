package dev.picket.internal.util;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/**
 * Runs at most {@code maxConcurrency} tasks at once, and queues the others. Unlike a thread pool,
 * it reuses no thread, so one listener call's thread-locals never reach the next.
 */
public final class BoundedExecutor implements Executor {
  private final Executor delegate;
  private final Semaphore permits;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  public BoundedExecutor(Executor delegate, int maxConcurrency) {
    this.delegate = delegate;
    permits = new Semaphore(maxConcurrency);
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    dispatchTasks();
  }

  private void dispatchTasks() {
    // Checked again after each release, so a task that was added meanwhile is not left waiting.
    while (!tasks.isEmpty() && permits.tryAcquire()) {
      Runnable task = tasks.poll();
      if (task == null) {
        permits.release();
        continue;
      }
      delegate.execute(() -> {
        try {
          task.run();
        } finally {
          permits.release();
          dispatchTasks();
        }
      });
    }
  }
}
