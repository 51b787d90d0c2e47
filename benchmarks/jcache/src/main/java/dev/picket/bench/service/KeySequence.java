package dev.picket.bench.service;

import dev.picket.testkit.support.UncheckedIo;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The keys that a service reads, as indexes in [0, {@code keyCount}). Thread-safe. */
record KeySequence(int keyCount, ToIntFunction<RandomGenerator> generator) {
  /** Index i has a probability proportional to 1 / (i + 1). */
  static KeySequence createZipf(int keyCount) {
    var cumulativeWeights = new double[keyCount];
    Arrays.setAll(cumulativeWeights, i -> (i == 0 ? 0 : cumulativeWeights[i - 1]) + 1.0 / (i + 1));
    return new KeySequence(
        keyCount,
        random -> {
          double weight = random.nextDouble(cumulativeWeights[keyCount - 1]);
          int index = Arrays.binarySearch(cumulativeWeights, weight);
          return index >= 0 ? index : -index - 1;
        });
  }

  /** Replays the non-blank lines of {@code file}, each a key, in order and repeatedly. */
  static KeySequence readTrace(Path file) {
    Map<String, Integer> indexes = new HashMap<>();
    int[] accesses =
        UncheckedIo.get(() -> {
          // ISO 8859-1 decodes any bytes; keys are only compared.
          try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            return lines
                .filter(line -> !line.isBlank())
                .mapToInt(line -> indexes.computeIfAbsent(line.strip(), _ -> indexes.size()))
                .toArray();
          }
        });
    if (accesses.length == 0) {
      throw new IllegalArgumentException("The trace file " + file + " contains no keys");
    }
    var position = new AtomicLong();
    return new KeySequence(
        indexes.size(), _ -> accesses[(int) (position.getAndIncrement() % accesses.length)]);
  }

  int nextIndex(RandomGenerator random) {
    return generator.applyAsInt(random);
  }
}
