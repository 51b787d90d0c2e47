package dev.picket.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The conversions between monotonic and wall-clock deadlines. */
class SystemClockTest {
  private final Clock clock = Clock.system();

  @ParameterizedTest
  @ValueSource(longs = {-60_000, 0, 1, 60_000, 3_000_000_000_000L})
  void conversionsAreInverses(long remainingMillis) {
    long deadline = clock.currentTimeMillis() + remainingMillis;

    long instant = clock.fromWallMillis(deadline);

    assertThat(clock.toWallMillis(instant)).isEqualTo(deadline);
    assertThat(clock.toWallMillis(instant + 999_999)).isEqualTo(deadline);
    assertThat(clock.toWallMillis(instant - 1)).isEqualTo(deadline - 1);
    assertThat(TimeUnit.NANOSECONDS.toMillis(instant - clock.now()))
        .isBetween(remainingMillis - 10_000, remainingMillis + 1);
  }

  @Test
  void extremeDeadlinesSaturate() {
    assertThat(clock.fromWallMillis(Long.MIN_VALUE)).isEqualTo(Clock.PAST);
    assertThat(clock.fromWallMillis(Long.MAX_VALUE - 1)).isEqualTo(Clock.NEVER);
    assertThat(clock.toWallMillis(Clock.NEVER - 1)).isGreaterThan(clock.currentTimeMillis());
  }
}
