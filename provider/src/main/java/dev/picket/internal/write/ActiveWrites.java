package dev.picket.internal.write;

import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.util.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts a cache's writes that hold or await a lock, so that {@link #close} can wait for them. */
final class ActiveWrites {
  private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(5);

  private final String cacheName;
  private final AtomicInteger count = new AtomicInteger();
  private volatile boolean closed;

  ActiveWrites(String cacheName) {
    this.cacheName = cacheName;
  }

  /** Runs {@code write}, or throws if the cache is closed. */
  void run(Runnable write) {
    if (!tryRun(write)) {
      throw new IllegalStateException("Cache '%s' is closed".formatted(cacheName));
    }
  }

  /** Runs {@code write}, or returns false if the cache is closed. */
  boolean tryRun(Runnable write) {
    // Incremented first, so either close() waits for this write or this write sees closed.
    count.incrementAndGet();
    try {
      if (closed) {
        return false;
      }
      write.run();
      return true;
    } finally {
      count.decrementAndGet();
    }
  }

  void runEvenIfClosed(Runnable write) {
    count.incrementAndGet();
    try {
      write.run();
    } finally {
      count.decrementAndGet();
    }
  }

  void close() {
    closed = true;
    if (EventDispatcher.canAwaitWrites()) {
      var deadline = Deadline.after(Deadline.CALL_TIMEOUT);
      while (count.get() > 0 && deadline.backOff(MAX_POLL_INTERVAL)) {}
    }
  }
}
