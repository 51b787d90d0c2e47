package dev.picket.internal.util;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

final class SystemClock implements Clock {
  static final Clock INSTANCE = new SystemClock();

  private static final long NANOS_PER_MILLI = 1_000_000;

  /** The maximum error of {@code offsetNanos}. */
  private static final long TOLERANCE_NANOS = 250_000;

  // One year in the past, so that deadlines before the start of this JVM are representable.
  private static final long ORIGIN = System.nanoTime() - TimeUnit.DAYS.toNanos(365);

  private final AtomicLong offsetNanos = new AtomicLong();

  private SystemClock() {}

  @Override
  public long now() {
    return System.nanoTime() - ORIGIN;
  }

  @Override
  public long currentTimeMillis() {
    return System.currentTimeMillis();
  }

  // Both conversions use one offset, so that they are exact inverses. With the default ones, each
  // update that keeps a row's deadline would move it up to 2 ms earlier.
  @Override
  public long toWallMillis(long instant) {
    if (instant == NEVER) {
      return NEVER;
    }
    long offset = getOffsetNanos();
    // In two parts, since the sum in nanoseconds can overflow.
    return Math.floorDiv(offset, NANOS_PER_MILLI)
        + Math.floorDiv(
            instant - (NANOS_PER_MILLI - Math.floorMod(offset, NANOS_PER_MILLI)), NANOS_PER_MILLI)
        + 1;
  }

  @Override
  public long fromWallMillis(long millis) {
    if (millis == NEVER) {
      return NEVER;
    }
    long offset = getOffsetNanos();
    long nanos =
        TimeUnit.MILLISECONDS.toNanos(Math.max(millis, 0) - Math.floorDiv(offset, NANOS_PER_MILLI));
    return nanos == NEVER ? NEVER : Math.max(nanos - Math.floorMod(offset, NANOS_PER_MILLI), PAST);
  }

  /**
   * Returns wall-clock time minus {@link #now}. It changes only when the wall clock has been set.
   */
  private long getOffsetNanos() {
    while (true) {
      long before = now();
      long wallNanos = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
      long after = now();
      long offset = offsetNanos.get();
      if (wallNanos - after - TOLERANCE_NANOS <= offset
          && offset <= wallNanos - before + TOLERANCE_NANOS) {
        return offset;
      }
      if (after - before <= TOLERANCE_NANOS) {
        offsetNanos.set(wallNanos - after);
      }
    }
  }
}
