package dev.picket.internal.cluster;

import dev.picket.internal.util.Clock;
import java.util.concurrent.TimeUnit;

/**
 * Estimates Redis's time from heartbeat replies. All instances take tokens from it, whatever their
 * wall clocks show, so a token that follows a loss of Redis's last writes exceeds the lost ones.
 */
public final class TokenClock {
  /** Applied at each heartbeat, so that a fast local clock cannot keep the estimate ahead. */
  private static final long DECAY_MICROS = 100;

  private final Clock clock;
  private volatile long offsetMicros = Long.MIN_VALUE / 2;

  TokenClock(Clock clock) {
    this.clock = clock;
  }

  /** The sample with the lowest latency is the highest. */
  synchronized void addSample(long serverMillis) {
    long sample = TimeUnit.MILLISECONDS.toMicros(serverMillis) - getLocalMicros();
    offsetMicros = Math.max(sample, offsetMicros - DECAY_MICROS);
  }

  public long getMicros() {
    return getLocalMicros() + offsetMicros;
  }

  private long getLocalMicros() {
    return TimeUnit.NANOSECONDS.toMicros(clock.now());
  }
}
