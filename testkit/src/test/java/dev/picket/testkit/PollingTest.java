package dev.picket.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.testkit.support.Polling;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PollingTest {
  private static final Duration INTERVAL = Duration.ofMillis(1);

  @Test
  void repeatForRunsStepForWholeDuration() {
    var duration = Duration.ofMillis(100);
    var runCount = new AtomicInteger();
    long start = System.nanoTime();

    Polling.repeatFor(duration, INTERVAL, runCount::incrementAndGet);

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(duration);
    assertThat(runCount).hasValueGreaterThan(1);
  }

  @Test
  void repeatForRethrowsSingleTransientFailure() {
    var runCount = new AtomicInteger();
    Runnable step = () -> assertThat(runCount.incrementAndGet()).isNotEqualTo(2);

    assertThatThrownBy(() -> Polling.repeatFor(Duration.ofSeconds(10), INTERVAL, step))
        .isInstanceOf(AssertionError.class);
    assertThat(runCount).hasValue(2);
  }
}
