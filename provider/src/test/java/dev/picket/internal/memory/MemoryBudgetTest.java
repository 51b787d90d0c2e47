package dev.picket.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.picket.internal.util.Clock;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One eviction policy over all the tiers of a manager. */
class MemoryBudgetTest {
  private static final int CAPACITY = 2000;
  private static final int WEIGHT = 100;
  private static final long MAX_BYTES = (long) CAPACITY * WEIGHT;

  private final List<Runnable> reclaimTasks = new ArrayList<>();
  private final MemoryBudget budget = new MemoryBudget(MAX_BYTES, reclaimTasks::add);
  private final AtomicInteger evictionCount = new AtomicInteger();

  private static MemoryEntry createEntry() {
    return new MemoryEntry("value", WEIGHT, Clock.NEVER, Clock.NEVER);
  }

  private MemoryTier<MemoryEntry> openTier(String name) {
    return budget.openTier(name, MemoryLimits.NONE, _ -> evictionCount.incrementAndGet());
  }

  private static void fillTier(MemoryTier<MemoryEntry> tier, int entryCount) {
    IntStream.range(0, entryCount).forEach(key -> tier.put(key, createEntry()));
  }

  enum Trace {
    HALF_CAPACITY,
    RECENCY,
    SKEWED,
    SCANS,
    LOOP,
    SHIFTING;

    int[] generateKeys() {
      var random = new Random(1);
      int[] keys = new int[400_000];
      Arrays.setAll(
          keys,
          i -> {
            int skewed = (int) Math.pow(40_000, random.nextDouble());
            return switch (this) {
              case HALF_CAPACITY -> random.nextInt(CAPACITY / 2);
              case RECENCY -> i / 5 - random.nextInt(CAPACITY * 3 / 4);
              case SKEWED -> skewed;
              case SCANS -> i / 8000 % 3 == 2 ? -i : skewed;
              case LOOP -> i % (CAPACITY * 7 / 5);
              case SHIFTING -> skewed + i / 50_000 * 40_000;
            };
          });
      return keys;
    }

    double measureHitRate(IntPredicate readOrFill) {
      int[] keys = generateKeys();
      return Arrays.stream(keys).filter(readOrFill).count() / (double) keys.length;
    }
  }

  private void assertHitRateOfCaffeine(Trace trace, int idleCacheCount) {
    var caffeine =
        Caffeine.newBuilder()
            .maximumWeight(MAX_BYTES)
            .weigher((_, _) -> WEIGHT)
            .executor(Runnable::run)
            .build();
    for (int i = 0; i < idleCacheCount; i++) {
      String name = "idle" + i;
      fillTier(openTier(name), CAPACITY / 10);
      IntStream.range(0, CAPACITY / 10).forEach(key -> caffeine.put(name + "/" + key, key));
    }
    // The empty name leaves hash codes unchanged, so both frequency sketches have equal collisions.
    MemoryTier<MemoryEntry> tier = openTier("");

    double expected = trace.measureHitRate(key -> caffeine.asMap().putIfAbsent(key, key) != null);
    double actual =
        trace.measureHitRate(key -> tier.get(key) != null || tier.put(key, createEntry()) != null);

    // Caffeine's admission is randomized, and on LOOP its own hit rate varies by about 0.01.
    assertThat(actual).isGreaterThan(expected - (trace == Trace.LOOP ? 0.03 : 0.01));
  }

  @ParameterizedTest
  @EnumSource
  void singleCacheHasHitRateOfCaffeine(Trace trace) {
    assertHitRateOfCaffeine(trace, 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"HALF_CAPACITY", "RECENCY", "SKEWED"})
  void idleCachesDoNotReduceHitRate(Trace trace) {
    assertHitRateOfCaffeine(trace, 19);
  }

  @Test
  void weightAndEvictionsAreCountedPerTier() {
    MemoryTier<MemoryEntry> first = openTier("first");
    var secondEvictionCount = new AtomicInteger();
    MemoryTier<MemoryEntry> second =
        budget.openTier("second", MemoryLimits.NONE, _ -> secondEvictionCount.incrementAndGet());
    fillTier(first, CAPACITY);
    fillTier(second, CAPACITY);

    assertThat(first.getUsedBytes() + second.getUsedBytes()).isEqualTo(MAX_BYTES);
    assertThat(first.getUsedBytes()).isEqualTo((long) WEIGHT * (CAPACITY - evictionCount.get()));
    assertThat(second.getUsedBytes())
        .isEqualTo((long) WEIGHT * (CAPACITY - secondEvictionCount.get()));
  }

  @Test
  void maxEntriesBoundsValuesAndAbsencesSeparatelyUnderConcurrentWrites() {
    MemoryTier<MemoryEntry> tier =
        budget.openTier(
            "counted", new MemoryLimits(OptionalLong.empty(), OptionalInt.of(100)), _ -> {});
    IntStream.range(0, 20_000)
        .parallel()
        .forEach(i ->
            tier.put(
                i % 1000,
                new MemoryEntry(i, 1, 0, 0) {
                  @Override
                  public boolean hasValue() {
                    // Each key changes between a value and an absence of the same weight.
                    return i % 3 == 0;
                  }
                }));
    var hasValues = new ArrayList<Boolean>();
    tier.forEach((_, entry) -> hasValues.add(entry.hasValue()));

    assertThat(Collections.frequency(hasValues, true)).isBetween(50, 100);
    assertThat(Collections.frequency(hasValues, false)).isBetween(50, 100);
    assertThat(tier.getUsedBytes()).isEqualTo(hasValues.size());
  }

  @Test
  void tierWithOwnBoundUsesOnlyThatMuchOfTheBudget() {
    MemoryTier<MemoryEntry> other = openTier("other");
    MemoryTier<MemoryEntry> bounded =
        budget.openTier(
            "bounded",
            new MemoryLimits(OptionalLong.of(MAX_BYTES / 4), OptionalInt.empty()),
            _ -> {});
    fillTier(other, CAPACITY * 3 / 4);
    fillTier(bounded, 10 * CAPACITY);

    assertThat(bounded.getUsedBytes()).isEqualTo(MAX_BYTES / 4);
    assertThat(evictionCount).hasValue(0);

    fillTier(other, 2 * CAPACITY);
    assertThat(other.getUsedBytes() + bounded.getUsedBytes()).isEqualTo(MAX_BYTES);
  }

  @Test
  void closedTierCausesNoEvictionBeforeItsReclaimTaskRuns() {
    MemoryTier<MemoryEntry> cleared = openTier("cache");
    fillTier(cleared, CAPACITY);
    cleared.close();
    cleared.put(-1, createEntry());
    MemoryTier<MemoryEntry> replacement = openTier("cache");
    fillTier(replacement, CAPACITY);

    assertThat(reclaimTasks).hasSize(1);
    assertThat(replacement.getUsedBytes()).isEqualTo(MAX_BYTES);
    assertThat(evictionCount).hasValue(0);
    assertThat(cleared.get(0)).as("entry for an operation that began before the clear").isNotNull();
  }

  @Test
  void closedTierIsGarbageCollectedWithoutFurtherWrites() {
    var idleBudget = new MemoryBudget(MAX_BYTES);
    WeakReference<MemoryEntry> entry = fillAndCloseTier(idleBudget);

    try {
      await()
          .until(() -> {
            System.gc();
            return entry.refersTo(null);
          });
    } finally {
      Reference.reachabilityFence(idleBudget);
    }
  }

  private static WeakReference<MemoryEntry> fillAndCloseTier(MemoryBudget budget) {
    try (MemoryTier<MemoryEntry> tier = budget.openTier("cache", MemoryLimits.NONE, _ -> {})) {
      fillTier(tier, CAPACITY);
      return new WeakReference<>(tier.get(0));
    }
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void concurrentWritesAndClearsLeakNoCapacity() {
    var concurrentBudget = new MemoryBudget(MAX_BYTES);
    var tiers = new AtomicReferenceArray<MemoryTier<MemoryEntry>>(3);
    var bound = new MemoryLimits(OptionalLong.of(MAX_BYTES / 2), OptionalInt.empty());
    for (int i = 0; i < tiers.length(); i++) {
      tiers.set(i, concurrentBudget.openTier("cache" + i, bound, _ -> {}));
    }
    var nextSeed = new AtomicInteger();
    Runnable workload =
        () -> {
          var random = new Random(nextSeed.incrementAndGet());
          for (int i = 0; i < 50_000; i++) {
            int index = random.nextInt(tiers.length());
            if (random.nextInt(10_000) == 0) {
              tiers
                  .getAndSet(index, concurrentBudget.openTier("cache" + index, bound, _ -> {}))
                  .close();
            } else if (random.nextInt(10) == 0) {
              tiers.get(index).remove(random.nextInt(CAPACITY));
            } else {
              tiers.get(index).put(random.nextInt(CAPACITY), createEntry());
            }
          }
        };
    IntStream.range(0, 4)
        .mapToObj(_ -> CompletableFuture.runAsync(workload, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    IntStream.range(0, tiers.length()).forEach(i -> tiers.get(i).close());

    MemoryTier<MemoryEntry> last = concurrentBudget.openTier("last", MemoryLimits.NONE, _ -> {});
    await()
        .untilAsserted(() -> {
          fillTier(last, CAPACITY);
          assertThat(last.getUsedBytes()).isEqualTo(MAX_BYTES);
        });
  }
}
