package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.Invalidation;
import dev.picket.PicketCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingWriter;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Invalidations and lookups. */
@ParameterizedClass
@EnumSource(Deployment.class)
class CacheAsideContractTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();
  private final RecordingWriter writer = new RecordingWriter();

  enum Scope {
    KEY,
    CACHE;

    Invalidation begin(PicketCache<String, String> cache) {
      return this == KEY ? cache.beginInvalidation(Set.of("k")) : cache.beginInvalidation();
    }
  }

  /** Loads the absent key {@code k}, and returns true if the value was stored. */
  private static boolean loadAndCheckStored(PicketCache<String, String> cache) {
    assertThat(cache.get("k", _ -> "loaded")).isEqualTo("loaded");
    return cache.containsKey("k");
  }

  @ParameterizedTest
  @EnumSource
  void processorLoadIsNotStoredDuringInvalidation(Scope scope) {
    var pair = fixture.createPair(CacheConfigs.newReadThroughConfig(loader));

    try (Invalidation _ = scope.begin(pair.a())) {
      assertThat(pair.b().<String>invoke("k", (entry, _) -> entry.getValue())).isNotNull();
      assertThat(pair.a().containsKey("k")).isFalse();
    }

    pair.b().invoke("k", (entry, _) -> entry.getValue());
    assertThat(pair.a().containsKey("k")).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void invalidationRemovesAtBeginAndCloseWithoutCallingWriter(Scope scope) {
    var pair = fixture.createPair(withWriteThrough(newConfig(), writer));
    pair.b().put("k", "before");
    try (var _ = scope.begin(pair.a())) {
      assertThat(pair.b().get("k")).isNull();
      pair.b().put("k", "during");
    }
    assertThat(pair.a().get("k")).isNull();
    assertThat(pair.b().get("k")).isNull();
    assertThat(writer.getCalls()).containsExactly("write k before", "write k during");
  }

  @ParameterizedTest
  @EnumSource
  void missesDuringInvalidationLoadImmediatelyAndStoreNothing(Scope scope) {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    try (var _ = scope.begin(pair.a())) {
      assertThat(loadAndCheckStored(pair.b())).isFalse();
      assertThat(pair.b().get("k")).isEqualTo("loaded k");
      assertThat(pair.b().getAll(Set.of("k"))).containsEntry("k", "loaded k");
      assertThat(pair.b().lookup("k").fill("filled")).isFalse();
      assertThat(pair.a().containsKey("k")).isFalse();
    }
    assertThat(loadAndCheckStored(pair.b())).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void valueLoadedDuringInvalidationIsNeitherStoredNorSharedAfterIt(Scope scope) {
    var pair = fixture.createPair(newConfig());
    var blockingPoint = fixture.newBlockingPoint();
    var invalidation = scope.begin(pair.a());
    var lookup = pair.b().lookup("k");
    var load = supplyAsync(() -> pair.b().get("k", _ -> blockingPoint.blockThenReturn("stale")));
    blockingPoint.awaitBlocked();
    invalidation.close();
    assertThat(lookup.fill("stale")).isFalse();
    var later = supplyAsync(() -> pair.b().get("k", _ -> null));
    var _ = completesWithoutBlocking(later);
    blockingPoint.release();
    awaitResult(load);
    assertThat(awaitResult(later)).isNull();
    assertThat(pair.a().get("k")).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void invalidationsAreCountedAndNotBoundToThread(Scope scope) {
    var pair = fixture.createPair(newConfig());
    var first = scope.begin(pair.a());
    var second = scope.begin(pair.b());
    first.close();
    first.close();
    assertThat(loadAndCheckStored(pair.a())).isFalse();
    awaitResult(runAsync(second::close));
    assertThat(loadAndCheckStored(pair.a())).isTrue();
    second.close();
    assertThat(pair.b().get("k")).isEqualTo("loaded");
  }

  @ParameterizedTest
  @EnumSource
  void writesAndClearNeitherWaitForInvalidationNorCloseIt(Scope scope) {
    var pair = fixture.createPair(newConfig());
    try (var _ = scope.begin(pair.a())) {
      pair.b().put("k", "v");
      pair.b().remove("k");
      assertThat(loadAndCheckStored(pair.b())).isFalse();
      pair.b().clear();
      assertThat(loadAndCheckStored(pair.b())).isFalse();
    }
  }

  @Test
  void invalidationDoesNotAffectOtherKeysOrCaches() {
    var pair = fixture.createPair(newConfig());
    var other = fixture.createPair(newConfig());
    pair.a().put("kept", "v");
    try (var _ = pair.a().beginInvalidation(Set.of("x", "y"));
        var _ = other.a().beginInvalidation()) {
      assertThat(loadAndCheckStored(pair.b())).isTrue();
    }
    assertThat(pair.b().getAll(Set.of("k", "kept"))).hasSize(2);
  }

  @Test
  void missIsFilledOnceWithoutLoaderOrWriter() {
    var pair = fixture.createPair(withWriteThrough(newReadThroughConfig(loader), writer));
    assertThat(pair.a().containsKey("k")).isFalse();
    var first = pair.a().lookup("k");
    var second = pair.b().lookup("k");
    assertThat(first.value()).isNull();
    pair.b().remove("unrelated");

    assertThat(first.fill("first")).isTrue();
    assertThat(second.fill("second")).isFalse();
    assertThat(first.fill("again")).isFalse();
    var hit = pair.b().lookup("k");
    assertThat(hit.value()).isEqualTo("first");
    assertThat(hit.fill("after a hit")).isFalse();
    assertThat(pair.a().get("k")).isEqualTo("first");
    assertThat(loader.getLoadCount()).isZero();
    assertThat(writer.getCalls()).containsExactly("delete unrelated");
  }

  @Test
  void lookupNeitherWaitsForLoadNorBlocksIt() {
    var pair = fixture.createPair(newConfig());
    var blockingPoint = fixture.newBlockingPoint();
    assertThat(pair.b().lookup("k").value()).isNull();
    var load = supplyAsync(() -> pair.a().get("k", _ -> blockingPoint.blockThenReturn("loaded")));
    blockingPoint.awaitBlocked();
    assertThat(pair.b().lookup("k").value()).isNull();
    blockingPoint.release();
    awaitResult(load);
    assertThat(pair.b().lookup("k").value()).isEqualTo("loaded");
  }
}
