package dev.picket.instances;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;

/** Multi-threaded workloads that both a test and its {@link ChildJvmInstance} can run. */
final class ConcurrentWorkload {
  static final String COUNTER_KEY = "counter";
  static final int ENTRY_BYTES = 64 * 1024;

  private static final int THREAD_COUNT = 4;

  private ConcurrentWorkload() {}

  /**
   * Increments the counter {@code incrementCount} times, and returns the number of processor runs.
   */
  static int incrementCounter(Cache<Object, Object> cache, int incrementCount) {
    var runCount = new AtomicInteger();
    countSuccessfulSteps(
        incrementCount,
        _ ->
            cache.invoke(
                COUNTER_KEY,
                (entry, _) -> {
                  runCount.incrementAndGet();
                  entry.setValue(entry.exists() ? (Integer) entry.getValue() + 1 : 1);
                  return true;
                }));
    return runCount.get();
  }

  /** Writes {@code entryCount} distinct incompressible values, and returns the number written. */
  static int writeEntries(Cache<Object, Object> cache, int entryCount) {
    return countSuccessfulSteps(
        entryCount,
        key -> {
          cache.put(key, generateValue(key));
          return true;
        });
  }

  /** Returns the number of entries whose bytes equal those that {@link #writeEntries} wrote. */
  static int countIntactEntries(Cache<Object, Object> cache, int entryCount) {
    return countSuccessfulSteps(
        entryCount, key -> Arrays.equals((byte[]) cache.get(key), generateValue(key)));
  }

  private static byte[] generateValue(int key) {
    byte[] content = new byte[ENTRY_BYTES];
    new SplittableRandom(key).nextBytes(content);
    return content;
  }

  private static int countSuccessfulSteps(int stepCount, IntPredicate step) {
    var next = new AtomicInteger();
    Supplier<Long> worker =
        () ->
            IntStream.generate(next::getAndIncrement)
                .takeWhile(i -> i < stepCount)
                .filter(step)
                .count();
    List<CompletableFuture<Long>> workers =
        Stream.generate(() -> supplyAsync(worker)).limit(THREAD_COUNT).toList();
    return workers.stream().mapToInt(each -> each.join().intValue()).sum();
  }
}
