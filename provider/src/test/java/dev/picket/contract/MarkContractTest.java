package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.picket.Mark;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CacheFixture.CachePair;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.WriteOperation;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fills from a database snapshot that may be older than the lookup. */
@ParameterizedClass
@EnumSource(Deployment.class)
class MarkContractTest extends AbstractContractTest {
  /**
   * Returns a mark of {@code a} that follows every completed write of {@code b}. A mark is the last
   * position that its instance has seen, which a write of its own advances.
   */
  private Mark markAfterWritesOfB(CachePair<String, String> caches) {
    if (deployment.hasTwoInstances()) {
      fixture.advancePositions(caches.a().getCacheManager());
    }
    return caches.a().mark();
  }

  @ParameterizedTest
  @EnumSource(WriteOperation.class)
  void fillIsRejectedWithMarkBeforeWriteAndStoredWithMarkAfterIt(WriteOperation write) {
    var caches = fixture.createPair(CacheConfigs.newConfig());
    var before = caches.a().mark();
    write.apply(caches.b());
    var after = markAfterWritesOfB(caches);

    assertThat(caches.a().isUnchangedSince("k", before)).isFalse();
    assertThat(caches.a().fill("k", "old", before)).isFalse();
    assertThat(caches.b().get("k")).isNotEqualTo("old");
    assertThat(caches.a().fill("k", "new", after)).isTrue();
    assertThat(caches.b().get("k")).isEqualTo("new");
  }

  @Test
  void invalidationOpenAtMarkRejectsFillBeforeAndAfterClose() {
    var caches = fixture.createPair(CacheConfigs.newConfig());
    var invalidation = caches.b().beginInvalidation(Set.of("k"));
    var mark = markAfterWritesOfB(caches);

    assertThat(caches.a().isUnchangedSince("k", mark)).isFalse();
    assertThat(caches.a().fill("k", "old", mark)).isFalse();
    invalidation.close();
    assertThat(caches.a().fill("k", "old", mark)).isFalse();
  }

  @Test
  void inFlightWriteCountsAsChange() {
    var caches = fixture.createPair(CacheConfigs.newConfig());
    var mark = caches.a().mark();
    var blockingPoint = fixture.newBlockingPoint();
    var write =
        AsyncCalls.supplyAsync(
            () -> caches.b().invoke("k", (_, _) -> blockingPoint.blockThenReturn(1)));
    blockingPoint.awaitBlocked();

    assertThat(caches.a().isUnchangedSince("k", mark)).isFalse();
    blockingPoint.release();
    AsyncCalls.awaitResult(write);
  }

  @Test
  void fillsWithSameMarkDoNotRejectEachOther() {
    var cache = fixture.createCache(CacheConfigs.newConfig());
    var mark = cache.mark();

    for (int i = 0; i < 300; i++) {
      assertThat(cache.fill("k" + i, "v", mark)).isTrue();
    }
  }

  @Test
  void markOfAnotherManagerIsRejected() {
    var mark = fixture.createCache(CacheConfigs.newConfig(), "leases=on").mark();
    var cache = fixture.createCache(CacheConfigs.newConfig());

    assertThatIllegalArgumentException().isThrownBy(() -> cache.fill("k", "v", mark));
  }

  @Test
  void writesOfOtherKeysDoNotCountAsChange() {
    var caches = fixture.createPair(CacheConfigs.newConfig());
    var mark = caches.a().mark();

    caches
        .b()
        .putAll(
            IntStream.range(0, 1000).boxed().collect(Collectors.toMap(i -> "other" + i, _ -> "v")));

    assertThat(IntStream.range(0, 100)).allMatch(i -> caches.a().isUnchangedSince("k" + i, mark));
    assertThat(caches.a().isUnchangedSince("other7", mark)).isFalse();
  }
}
