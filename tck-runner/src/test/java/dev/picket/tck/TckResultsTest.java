package dev.picket.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs after the TCK runs, and fails the build if any was incomplete. */
class TckResultsTest {
  private static final int TCK_TEST_COUNT = 479;

  /** Most of the TCK's reads are memory hits, and a shared run has about 370 others. */
  private static final int MIN_FENCE_READ_COUNT = 100;

  @ParameterizedTest
  @ValueSource(strings = {"local", "shared", "redis-alone"})
  void everyTestPassed(String store) throws IOException {
    long passedCount =
        TckResultRecorder.readRecords(store, TckResultRecorder.PASSED).stream().distinct().count();

    assertThat(passedCount).as("tests passed on the %s store", store).isEqualTo(TCK_TEST_COUNT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "shared", "redis-alone"})
  void onlyDummyTestWasExcluded(String store) throws IOException {
    assertThat(TckResultRecorder.readRecords(store, TckResultRecorder.EXCLUDED))
        .singleElement()
        .asString()
        .contains("'org.jsr107.tck.CachingTest'", "'dummyTest'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared", "redis-alone"})
  void sharedRunReadFencesInRedis(String store) throws IOException {
    long fenceReadCount =
        Long.parseLong(
            TckResultRecorder.readRecords(store, TckResultRecorder.FENCE_READS).getFirst());

    assertThat(fenceReadCount)
        .as("fence reads in the %s run", store)
        .isGreaterThan(MIN_FENCE_READ_COUNT);
  }
}
