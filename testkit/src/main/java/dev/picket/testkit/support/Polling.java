package dev.picket.testkit.support;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The Awaitility configuration of the test kit and the tests that use it. */
public final class Polling {
  /** Long enough for a server to start on a machine that is running other builds. */
  public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(3);

  private Polling() {}

  /**
   * Polls in the calling thread, immediately and then every 20 ms, until {@link #DEFAULT_TIMEOUT}.
   * Leaves the JVM's uncaught exception handler unchanged, since tests run concurrently.
   */
  public static ConditionFactory await() {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(DEFAULT_TIMEOUT);
  }

  /** Like {@link #await()}, with {@code description} in the timeout message. */
  public static ConditionFactory await(String description) {
    return await().alias(description);
  }

  /**
   * Runs {@code step} every {@code interval} for at least {@code duration}, and rethrows its first
   * failure. With {@code untilAsserted}, a failure would only restart the period.
   */
  public static void repeatFor(Duration duration, Duration interval, Runnable step) {
    await()
        .pollInterval(interval)
        .during(duration)
        .until(() -> {
          step.run();
          return true;
        });
  }
}
