package dev.picket.bench.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeySequenceTest {
  private final Random random = new Random(1);

  @Test
  void zipfFrequencyIsInverselyProportionalToRank() {
    KeySequence keys = KeySequence.createZipf(4);
    var counts = new double[4];
    for (int i = 0; i < 250_000; i++) {
      counts[keys.nextIndex(random)]++;
    }
    assertThat(counts)
        .containsExactly(new double[] {120_000, 60_000, 40_000, 30_000}, within(1000.0));
  }

  @Test
  void traceIsReplayedInOrderAndRepeats(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("trace"), "  -7\r\nuser:é\n\n-7\nx");
    KeySequence keys = KeySequence.readTrace(file);
    assertThat(keys.keyCount()).isEqualTo(3);
    assertThat(IntStream.range(0, 6).map(_ -> keys.nextIndex(random)))
        .containsExactly(0, 1, 0, 2, 0, 1);
  }

  @Test
  void rejectsTraceWithoutKeys(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("trace"), " \n");
    assertThatThrownBy(() -> KeySequence.readTrace(file)).hasMessageContaining("contains no keys");
  }
}
