package dev.picket.internal.util;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/** Runs a manager's tasks, each on a virtual thread with the manager's class loader. */
public record TaskExecutor(ClassLoader classLoader) implements Executor {
  private static final ThreadFactory THREAD_FACTORY =
      Thread.ofVirtual().name("picket-task").inheritInheritableThreadLocals(false).factory();

  @Override
  public void execute(Runnable task) {
    Thread thread = THREAD_FACTORY.newThread(task);
    thread.setContextClassLoader(classLoader);
    thread.start();
  }

  /** Runs {@code task} while holding one of {@code permits}. Returns false if none is available. */
  public boolean tryExecute(Semaphore permits, Runnable task) {
    if (!permits.tryAcquire()) {
      return false;
    }
    execute(() -> {
      try {
        task.run();
      } finally {
        permits.release();
      }
    });
    return true;
  }

  /** Repeats {@code iteration} on a platform thread, which busy virtual threads cannot starve. */
  public PeriodicTask startPeriodicTask(String name, PeriodicTask.Iteration iteration) {
    return new PeriodicTask("picket-" + name, classLoader, iteration);
  }
}
