package dev.picket.testkit;

import dev.picket.testkit.support.UncheckedIo;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A fault that a {@link FaultProxy} applies to matching traffic. Closing releases it. */
public final class Trap implements AutoCloseable {
  enum Effect {
    HOLD,
    HOLD_ALL,
    LOSE,
    DUPLICATE
  }

  final Match match;
  final Effect effect;
  private final AtomicBoolean armed = new AtomicBoolean(true);
  private final CountDownLatch hit = new CountDownLatch(1);
  private final CountDownLatch released = new CountDownLatch(1);

  Trap(Match match, Effect effect) {
    this.match = match;
    this.effect = effect;
  }

  public boolean wasHit() {
    return hit.getCount() == 0;
  }

  /** Waits up to 30 seconds for traffic to match. */
  public void awaitHit() {
    awaitHit(Duration.ofSeconds(30));
  }

  public void awaitHit(Duration timeout) {
    if (!UncheckedIo.get(() -> hit.await(timeout.toNanos(), TimeUnit.NANOSECONDS))) {
      throw new IllegalStateException("Nothing matched " + match + " within " + timeout);
    }
  }

  /** Disarms the trap and delivers the held messages, even if their sender has disconnected. */
  public void release() {
    armed.set(false);
    released.countDown();
  }

  @Override
  public void close() {
    release();
  }

  /**
   * Claims the trap for one match. Unless the effect is {@code HOLD_ALL}, only the first caller
   * succeeds.
   */
  boolean tryClaim() {
    return effect == Effect.HOLD_ALL ? armed.get() : armed.getAndSet(false);
  }

  boolean isDisarmed() {
    return !armed.get();
  }

  void markHit() {
    hit.countDown();
  }

  void awaitRelease() throws InterruptedException {
    released.await();
  }
}
