package dev.picket.internal.util;

import java.util.concurrent.TimeUnit;

/**
 * The clocks of an instance. Deadlines in memory are instants of {@link #now}, so that one reading
 * checks both a lease and an expiry. Only rows store wall-clock time.
 */
public interface Clock {
  /** An infinite deadline, in both monotonic and wall-clock time. */
  long NEVER = Long.MAX_VALUE;

  /** An instant before every reading of {@link #now}. */
  long PAST = 0;

  /** Returns monotonic nanoseconds, always greater than {@link #PAST}. */
  long now();

  /** Returns milliseconds since 1970. */
  long currentTimeMillis();

  static Clock system() {
    return SystemClock.INSTANCE;
  }

  /** Returns a clock whose {@link #now} stays at the current value. Wall-clock time advances. */
  default Clock toFixedClock() {
    record FixedClock(long now, Clock delegate) implements Clock {
      @Override
      public long currentTimeMillis() {
        return delegate.currentTimeMillis();
      }
    }
    return new FixedClock(now(), this);
  }

  /** Adds non-negative {@code nanos} to {@code instant}, saturating at {@link #NEVER}. */
  static long addSaturated(long instant, long nanos) {
    return nanos >= NEVER - instant ? NEVER : instant + nanos;
  }

  /** Converts a deadline to wall-clock time, rounding down. */
  default long toWallMillis(long instant) {
    return instant == NEVER
        ? NEVER
        : currentTimeMillis() + Math.floorDiv(instant - now(), 1_000_000);
  }

  /** Converts a deadline from wall-clock time, rounding down. */
  default long fromWallMillis(long millis) {
    if (millis == NEVER) {
      return NEVER;
    }
    long now = now();
    long nanos = TimeUnit.MILLISECONDS.toNanos(Math.max(millis, 0) - (currentTimeMillis() + 1));
    return nanos >= 0 ? addSaturated(now, nanos) : Math.max(now + nanos, PAST);
  }
}
