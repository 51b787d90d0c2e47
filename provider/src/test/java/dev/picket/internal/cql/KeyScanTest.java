package dev.picket.internal.cql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyScanTest {
  @ParameterizedTest
  @CsvSource({"0, 0, 1", "12, 0, 100", "12, 119, 12", "12, 1200, 1", "12, 1000000, 1"})
  void queryHasSeveralBucketsOnlyIfTheyFitInOnePage(
      int scannedBucketCount, long rowCount, int expected) {
    assertThat(KeyScan.computeBucketsPerQuery(scannedBucketCount, rowCount)).isEqualTo(expected);
  }
}
