package dev.picket.internal.util;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A daemon thread that repeats an {@link Iteration} until it is closed. */
public final class PeriodicTask implements AutoCloseable {
  /** Logged after the thread name when an iteration throws. Tests assert its absence. */
  public static final String FAILURE_MESSAGE = " threw an exception; retrying in 1 s";

  private static final System.Logger LOG = System.getLogger(PeriodicTask.class.getName());
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  @FunctionalInterface
  public interface Iteration {
    /** Runs once, and returns the maximum delay before the next iteration. */
    Duration run();
  }

  private final Thread thread;
  private final CompletableFuture<Boolean> terminated = new CompletableFuture<>();
  private volatile boolean closed;

  PeriodicTask(String name, ClassLoader classLoader, Iteration iteration) {
    thread =
        Thread.ofPlatform()
            .name(name)
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(() -> runIterations(iteration));
    thread.setContextClassLoader(classLoader);
    thread.start();
  }

  private void runIterations(Iteration iteration) {
    while (!closed) {
      Duration delay = RETRY_DELAY;
      try {
        delay = iteration.run();
      } catch (RuntimeException | Error e) {
        // A transient OutOfMemoryError must not stop the heartbeats permanently.
        LOG.log(Level.ERROR, Thread.currentThread().getName() + FAILURE_MESSAGE, e);
      }
      Thread.interrupted();
      if (!closed) {
        LockSupport.parkNanos(delay.toNanos());
      }
    }
    terminated.complete(true);
  }

  /** Ends the current or next delay immediately. */
  public void wakeUp() {
    LockSupport.unpark(thread);
  }

  /** Prevents further iterations, without waiting for the current one. */
  public void stop() {
    closed = true;
    wakeUp();
  }

  /** Stops, and waits up to {@code CLOSE_TIMEOUT} for the current iteration. */
  @Override
  public void close() {
    stop();
    Deadline.after(CLOSE_TIMEOUT).await(terminated);
  }

  /** Returns an iteration that runs each of {@code iterations} when its own delay has passed. */
  public static Iteration combine(List<? extends Iteration> iterations) {
    long[] dueAt = new long[iterations.size()];
    Arrays.fill(dueAt, System.nanoTime());
    return () -> {
      long delayNanos = Long.MAX_VALUE;
      for (int i = 0; i < dueAt.length; i++) {
        if (System.nanoTime() - dueAt[i] >= 0) {
          // So that an iteration that keeps throwing does not block the later ones.
          dueAt[i] = System.nanoTime() + 2 * RETRY_DELAY.toNanos();
          long nanos = iterations.get(i).run().toNanos();
          dueAt[i] = System.nanoTime() + nanos;
        }
        delayNanos = Math.min(delayNanos, dueAt[i] - System.nanoTime());
      }
      return Duration.ofNanos(delayNanos);
    };
  }
}
