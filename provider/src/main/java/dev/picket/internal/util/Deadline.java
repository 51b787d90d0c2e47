package dev.picket.internal.util;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * The deadline of one call. Waits are uninterruptible, since an aborted write would lose its entry;
 * the thread keeps its interrupt status.
 */
public final class Deadline {
  /** The timeout for a lock, a listener or another caller's load. */
  public static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  private static final long INITIAL_BACKOFF_NANOS = 50_000;

  private final long startNanos = System.nanoTime();
  private final long timeoutNanos;

  private Deadline(long timeoutNanos) {
    this.timeoutNanos = timeoutNanos;
  }

  public static Deadline after(Duration duration) {
    return new Deadline(TimeUnit.NANOSECONDS.convert(duration));
  }

  public long getRemainingNanos() {
    return timeoutNanos - (System.nanoTime() - startNanos);
  }

  public boolean isExpired() {
    return getRemainingNanos() <= 0;
  }

  /** Waits until {@code future} is done or the deadline expires, and returns whether it is done. */
  public boolean await(Future<?> future) {
    boolean interrupted = false;
    while (!future.isDone() && !isExpired()) {
      try {
        future.get(getRemainingNanos(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException _) {
        interrupted = true;
      } catch (ExecutionException | CancellationException | TimeoutException _) {
        break;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return future.isDone();
  }

  /**
   * Sleeps for a random time that grows with the elapsed time, up to {@code maxBackoff}.
   *
   * @return false, without sleeping, if the deadline has expired
   */
  public boolean backOff(Duration maxBackoff) {
    long remainingNanos = getRemainingNanos();
    if (remainingNanos <= 0) {
      return false;
    }
    long backoffNanos =
        Math.min(INITIAL_BACKOFF_NANOS + (timeoutNanos - remainingNanos) / 4, maxBackoff.toNanos());
    long jitteredNanos = ThreadLocalRandom.current().nextLong(backoffNanos / 2, backoffNanos + 1);
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(Math.min(remainingNanos, jitteredNanos));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return true;
  }
}
