package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.Lookup;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingWriter;
import dev.picket.contract.support.WriteOperation;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that was loaded before a write is never served after that write. */
@ParameterizedClass
@EnumSource(Deployment.class)
class LoadWriteRaceTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();

  enum LoadOperation {
    GET_WITH_LOADER,
    READ_THROUGH,
    GET_ALL,
    LOAD_ALL
  }

  static Stream<Arguments> createLoadWritePairs() {
    return Arrays.stream(LoadOperation.values())
        .flatMap(
            load -> Arrays.stream(WriteOperation.values()).map(write -> Arguments.of(load, write)));
  }

  private void runLoad(LoadOperation load, PicketCache<String, String> cache) {
    switch (load) {
      case GET_WITH_LOADER -> cache.get("k", loader::load);
      case READ_THROUGH -> cache.get("k");
      case GET_ALL -> cache.getAll(Set.of("k"));
      case LOAD_ALL -> {
        var done = new CompletionListenerFuture();
        cache.loadAll(Set.of("k"), true, done);
        awaitResult(done);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("createLoadWritePairs")
  void supersededLoadIsNotStored(LoadOperation load, WriteOperation write) {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    var blockingPoint = fixture.newBlockingPoint();
    loader.setLoadFunction(_ -> blockingPoint.blockThenReturn("stale"));
    var loading = runAsync(() -> runLoad(load, pair.a()));
    blockingPoint.awaitBlocked();
    write.apply(pair.b());
    blockingPoint.release();
    awaitResult(loading);
    assertThat(pair.a().lookup("k").value()).isEqualTo(write.getExpectedValue());
    assertThat(pair.b().lookup("k").value()).isEqualTo(write.getExpectedValue());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reloadThatNoWriteHasSupersededLoadsAgain(boolean byFill) {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    pair.a().put(byFill ? "other" : "k", "old");
    Lookup<String> lookup = pair.b().lookup("k");
    var blockingPoint = fixture.newBlockingPoint();
    loader.setLoadFunction(_ -> blockingPoint.blockThenReturn("new"));
    var loading = runAsync(() -> runLoad(LoadOperation.LOAD_ALL, pair.a()));
    blockingPoint.awaitBlocked();

    if (byFill) {
      assertThat(lookup.fill("old")).isTrue();
    } else {
      pair.b().unwrap(MethodCache.class).evictIf("other"::equals);
    }
    blockingPoint.release();
    awaitResult(loading);

    assertThat(pair.b().lookup("k").value()).isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource
  void supersededLoadIsNotSharedWithLaterReader(WriteOperation write) {
    var pair = fixture.createPair(newConfig());
    var blockingPoint = fixture.newBlockingPoint();
    var loading = supplyAsync(() -> pair.a().get("k", _ -> blockingPoint.blockThenReturn("stale")));
    blockingPoint.awaitBlocked();
    write.apply(pair.b());
    var later = supplyConcurrently(2, i -> pair.selectCache(i).get("k", _ -> "fresh"));
    var _ = completesWithoutBlocking(later.getFirst());
    blockingPoint.release();
    assertThat(awaitResults(later))
        .containsOnly(Objects.requireNonNullElse(write.getExpectedValue(), "fresh"));
    awaitResult(loading);
  }

  @ParameterizedTest
  @EnumSource
  void supersededFillIsNotStored(WriteOperation write) {
    var pair = fixture.createPair(newConfig());
    assertThat(pair.a().get("k")).isNull();
    var lookup = pair.a().lookup("k");
    write.apply(pair.b());
    assertThat(lookup.fill("stale")).isFalse();
    assertThat(pair.a().get("k")).isEqualTo(write.getExpectedValue());
    assertThat(pair.b().get("k")).isEqualTo(write.getExpectedValue());
  }

  @Test
  void removeAllWithCacheWriterSupersedesLoad() {
    var pair = fixture.createPair(withWriteThrough(newConfig(), new RecordingWriter()));
    var blockingPoint = fixture.newBlockingPoint();
    var loading = supplyAsync(() -> pair.a().get("k", _ -> blockingPoint.blockThenReturn("stale")));
    blockingPoint.awaitBlocked();
    pair.b().removeAll();
    blockingPoint.release();
    awaitResult(loading);
    assertThat(pair.a().get("k")).isNull();
  }

  @Test
  void loadConcurrentWithCacheWriterIsNotStored() {
    var writer = new RecordingWriter();
    var pair =
        fixture.createPair(withWriteThrough(newConfig(), writer), "defaults.load-wait=100ms");
    var blockingPoint = fixture.newBlockingPoint();
    writer.onCall(() -> blockingPoint.blockThenReturn(null));
    var removal = supplyAsync(() -> pair.b().remove("k"));
    blockingPoint.awaitBlocked();
    assertThat(pair.a().get("k", _ -> "stale")).isEqualTo("stale");
    var lookup = pair.a().lookup("k");
    blockingPoint.release();
    awaitResult(removal);
    assertThat(lookup.fill("stale")).isFalse();
    assertThat(pair.a().get("k")).isNull();
  }

  @Test
  void writeSupersedesOnlyItsOwnKeyOfBatchLoad() {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    var blockingPoint = fixture.newBlockingPoint();
    loader.setLoadFunction(_ -> blockingPoint.blockThenReturn("loaded"));
    var loading = supplyAsync(() -> pair.a().getAll(Set.of("k", "l")));
    blockingPoint.awaitBlocked();
    pair.b().put("k", "written");
    blockingPoint.release();
    assertThat(awaitResult(loading)).containsOnlyKeys("k", "l");
    assertThat(pair.b().lookup("k").value()).isEqualTo("written");
    assertThat(pair.b().lookup("l").value()).isEqualTo("loaded");
  }
}
