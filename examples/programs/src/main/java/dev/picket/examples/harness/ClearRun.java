package dev.picket.examples.harness;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** Measures clear() on small caches, before and after clearing a large one. */
record ClearRun(List<ClearResult> results) implements Report {
  private static final int WARMUP_COUNT = 20;
  private static final int WRITER_COUNT = 4;
  private static final int BATCH_SIZE = 100;
  private static final int SAMPLE_COUNT = 100;

  /** {@code foundBefore} and {@code foundAfter} count the sampled keys that had an entry. */
  record ClearResult(int entryCount, Duration time, int foundBefore, int foundAfter) {}

  private record PopulatedCache(Cache<Integer, String> cache, int entryCount) {}

  static ClearRun run(Properties settings, int smallEntryCount, int largeEntryCount) {
    try (var instances = new ManagerGroup()) {
      CacheManager manager = instances.openManager(settings);
      // All are filled first, so that each clear finds the servers in the same state.
      List<PopulatedCache> caches = new ArrayList<>();
      for (int entryCount :
          List.of(
              smallEntryCount,
              smallEntryCount,
              largeEntryCount,
              smallEntryCount,
              smallEntryCount)) {
        caches.add(populateCache(manager, "entries-" + caches.size(), entryCount));
      }
      Cache<Integer, String> empty = populateCache(manager, "warm-up", 0).cache;
      for (int i = 0; i < WARMUP_COUNT; i++) {
        empty.clear();
      }
      return new ClearRun(caches.stream().map(ClearRun::measureClear).toList());
    }
  }

  private static PopulatedCache populateCache(CacheManager manager, String name, int entryCount) {
    var cache = manager.createCache(name, new MutableConfiguration<Integer, String>());
    Threads.runConcurrently(
        WRITER_COUNT,
        writer -> {
          for (int from = writer * BATCH_SIZE;
              from < entryCount;
              from += WRITER_COUNT * BATCH_SIZE) {
            cache.putAll(
                IntStream.range(from, Math.min(from + BATCH_SIZE, entryCount))
                    .boxed()
                    .collect(toMap(key -> key, key -> "value " + key)));
          }
          return writer;
        });
    return new PopulatedCache(cache, entryCount);
  }

  private static ClearResult measureClear(PopulatedCache populated) {
    int before = countSampledKeys(populated);
    long start = System.nanoTime();
    populated.cache.clear();
    Duration time = Threads.getElapsed(start);
    return new ClearResult(populated.entryCount, time, before, countSampledKeys(populated));
  }

  private static int countSampledKeys(PopulatedCache populated) {
    return (int)
        IntStream.range(0, SAMPLE_COUNT)
            .filter(i -> populated.cache.containsKey(populated.entryCount / SAMPLE_COUNT * i))
            .count();
  }

  @Override
  public String formatText() {
    String heading =
        "  entries      clear()  of %d sampled keys, found before and after\n"
            .formatted(SAMPLE_COUNT);
    return results.stream()
        .map(result ->
            "%,9d  %,8.1f ms  %3d  %3d\n"
                .formatted(
                    result.entryCount,
                    result.time.toNanos() / 1e6,
                    result.foundBefore,
                    result.foundAfter))
        .collect(joining("", heading, ""));
  }

  @Override
  public boolean isCorrect() {
    return results.stream()
        .allMatch(result -> result.foundBefore == SAMPLE_COUNT && result.foundAfter == 0);
  }
}
