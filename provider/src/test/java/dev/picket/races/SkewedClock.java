package dev.picket.races;

import dev.picket.internal.util.Clock;

/** The system clock, with an offset added to its wall-clock time. */
public final class SkewedClock implements Clock {
  private volatile long skewMillis;

  public SkewedClock(long skewMillis) {
    this.skewMillis = skewMillis;
  }

  public void setSkewMillis(long skewMillis) {
    this.skewMillis = skewMillis;
  }

  @Override
  public long now() {
    return Clock.system().now();
  }

  @Override
  public long currentTimeMillis() {
    return Clock.system().currentTimeMillis() + skewMillis;
  }
}
