package dev.picket.bench.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SamplingTest {
  @Test
  void interleavingCancelsLinearDrift() {
    var sampleCount = new AtomicInteger();
    var isOpen = new AtomicBoolean();
    Map<Metric, Measurement> measurements =
        Comparison.measureInterleaved(
            3,
            () -> {
              double rate = 100.0 * sampleCount.incrementAndGet();
              return new double[] {isOpen.get() ? rate / 2 : rate, rate};
            },
            () -> {
              isOpen.set(true);
              return () -> isOpen.set(false);
            });
    assertThat(measurements)
        .containsEntry(Metric.PUT_RATIO, new Measurement(0.5, 0))
        .containsEntry(Metric.LOAD_RATIO, new Measurement(1, 0))
        .hasEntrySatisfying(Metric.PUT_BASELINE, rate -> assertThat(rate.value()).isEqualTo(400))
        .hasEntrySatisfying(Metric.PUT_MEASURED, rate -> assertThat(rate.value()).isEqualTo(200));
  }

  @Test
  void rejectsBaselineWithoutCalls() {
    assertThatThrownBy(
            () -> Comparison.measureInterleaved(1, () -> new double[] {0}, () -> () -> {}))
        .hasMessageContaining("No call returned");
  }

  @Test
  void failedCallFailsItsLoop() throws InterruptedException {
    var called = new CountDownLatch(1);
    CallLoop loop =
        CallLoop.start(
            1,
            _ -> {
              called.countDown();
              throw new IllegalStateException("call failed");
            });
    called.await();
    assertThatThrownBy(loop::close).hasRootCauseMessage("call failed");
    assertThat(loop.getCallCount()).isZero();
  }

  @Test
  void peakCoversOnlyItsThird() {
    long[] samples = {9, 9, 4, 3, 1, 2};
    assertThat(SoakScenario.findPeak(samples, 1).value()).isEqualTo(4);
    assertThat(SoakScenario.findPeak(samples, 2).value()).isEqualTo(2);
  }
}
