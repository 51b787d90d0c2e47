package dev.picket.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.util.Clock;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A tier's weight and its own bound. */
class MemoryTierTest {
  private static final int BOUND = 100_000;

  private final Queue<MemoryEntry> evicted = new ConcurrentLinkedQueue<>();
  private final MemoryTier<MemoryEntry> tier =
      new MemoryBudget(1L << 30)
          .openTier(
              "cache", new MemoryLimits(OptionalLong.of(BOUND), OptionalInt.empty()), evicted::add);

  private static MemoryEntry createEntry(int weight) {
    return new MemoryEntry("value", weight, Clock.NEVER, Clock.NEVER);
  }

  private long sumWeights() {
    var total = new AtomicLong();
    tier.forEach((_, entry) -> total.addAndGet(entry.getWeight()));
    return total.get();
  }

  @Test
  void replacingEntryUpdatesUsedBytes() {
    for (int weight : List.of(100, 101, 5000, 4000, 10)) {
      tier.put("k", createEntry(weight));
      assertThat(tier.getUsedBytes()).isEqualTo(weight);
    }
    tier.remove("k");
    assertThat(tier.getUsedBytes()).isZero();
  }

  @Test
  void growingEntriesKeepUsedBytesNearBound() {
    IntStream.range(0, 500).forEach(key -> tier.put(key, createEntry(200)));
    for (int weight = 210; weight <= 700; weight += 10) {
      for (Object key : tier.streamKeys().toList()) {
        if (tier.get(key) instanceof MemoryEntry entry) {
          tier.swap(key, entry, createEntry(weight), null);
        }
        assertThat(tier.getUsedBytes()).isBetween(BOUND * 9L / 10, (long) BOUND);
      }
    }
    assertThat(tier.getUsedBytes()).isEqualTo(sumWeights());
  }

  @Test
  void shrinkingEntriesReleaseCapacity() {
    IntStream.range(0, 200).forEach(key -> tier.put(key, createEntry(500)));
    IntStream.range(0, 200).forEach(key -> tier.put(key, createEntry(100)));
    IntStream.range(200, 950).forEach(key -> tier.put(key, createEntry(100)));
    assertThat(evicted).isEmpty();

    for (int key = 950; key < 5000; key++) {
      tier.put(key, createEntry(100));
      assertThat(tier.getUsedBytes()).isLessThanOrEqualTo(BOUND);
    }
    assertThat(tier.getUsedBytes()).isEqualTo(sumWeights());
  }

  @Test
  void swapIgnoresEntryOfAnotherTier() {
    MemoryEntry foreign = createEntry(100);
    new MemoryBudget(1L << 30).openTier("cache", MemoryLimits.NONE, _ -> {}).put("k", foreign);
    tier.put("k", createEntry(100));

    assertThat(tier.swap("k", foreign, createEntry(150), null)).isFalse();
    assertThat(tier.getUsedBytes()).isEqualTo(100);
  }

  @Test
  void evictionListenerReceivesLatestEntry() {
    MemoryEntry first = createEntry(100);
    tier.put("k", first);
    MemoryEntry oversized = createEntry(BOUND + 1);
    assertThat(tier.swap("k", first, oversized, null)).isTrue();

    assertThat(evicted).containsExactly(oversized);
    assertThat(tier.get("k")).isNull();
    assertThat(tier.swap("k", oversized, createEntry(100), null)).isFalse();
    assertThat(tier.streamKeys()).isEmpty();
  }

  @Test
  void usedBytesAreExactAfterConcurrentChanges() {
    IntStream.range(0, 4)
        .mapToObj(seed ->
            CompletableFuture.runAsync(() -> runRandomOperations(seed), Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(tier.getUsedBytes()).isEqualTo(sumWeights()).isLessThanOrEqualTo(BOUND);
    tier.streamKeys().forEach(tier::remove);
    assertThat(tier.getUsedBytes()).isZero();
  }

  private void runRandomOperations(int seed) {
    var random = new Random(seed);
    for (int i = 0; i < 50_000; i++) {
      int key = random.nextInt(40);
      switch (random.nextInt(4)) {
        case 0 -> tier.remove(key);
        case 1 -> tier.get(key);
        default -> tier.put(key, createEntry(1 + random.nextInt(10_000)));
      }
    }
  }
}
