package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Concurrent readers share one load per key, including when the loader blocks, throws or returns
 * null.
 */
@ParameterizedClass
@EnumSource(value = Deployment.class, names = "SHARED", mode = EnumSource.Mode.EXCLUDE)
class LoadContractTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();

  @Test
  void concurrentReadersOfEveryKindShareOneLoad() {
    var writer = new RecordingWriter();
    var pair = fixture.createPair(withWriteThrough(newReadThroughConfig(loader), writer));
    var blockingPoint = fixture.newBlockingPoint();
    loader.setLoadFunction(_ -> blockingPoint.blockThenReturn("v"));
    var readers =
        supplyConcurrently(
            60,
            i ->
                switch (i % 3) {
                  case 0 -> pair.selectCache(i).get("k");
                  case 1 -> pair.selectCache(i).get("k", loader::load);
                  default -> pair.selectCache(i).getAll(Set.of("k")).get("k");
                });
    blockingPoint.awaitBlocked();
    assertThat(completesWithoutBlocking(readers.getLast())).isFalse();
    blockingPoint.release();
    assertThat(awaitResults(readers)).containsOnly("v");
    assertThat(loader.getLoadCount()).isEqualTo(1);
    assertThat(writer.getCalls()).isEmpty();
  }

  @Test
  void readersThatShareALoadDoNotShareAMutableValue() {
    var cache = fixture.createCache(new MutableConfiguration<String, List<String>>());
    var blockingPoint = fixture.newBlockingPoint();
    var readers =
        supplyConcurrently(
            5,
            _ -> cache.get("k", _ -> blockingPoint.blockThenReturn(new ArrayList<>(List.of("v")))));
    assertThat(completesWithoutBlocking(readers.getLast())).isFalse();
    blockingPoint.release();
    for (List<String> value : awaitResults(readers)) {
      assertThat(value).containsExactly("v");
      value.clear();
    }
    assertThat(cache.get("k")).containsExactly("v");
  }

  @Test
  void getAllLoadsTheMissingKeysInOneCall() {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    pair.a().put("a", "put");
    assertThat(pair.b().getAll(Set.of("a", "b", "c")))
        .isEqualTo(Map.of("a", "put", "b", "loaded b", "c", "loaded c"));
    assertThat(pair.a().getAll(Set.of("a", "b", "c"))).hasSize(3);
    assertThat(loader.getBatches()).containsExactly(Set.of("b", "c"));
    assertThat(loader.getLoadCount()).isEqualTo(2);
  }

  @Test
  void overlappingBatchesLoadEachKeyOnce() {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    var blockingPoint = fixture.newBlockingPoint();
    loader.setLoadFunction(blockingPoint::blockThenReturn);
    var first = supplyAsync(() -> pair.a().getAll(Set.of("a", "b")));
    blockingPoint.awaitBlocked();
    var second = supplyAsync(() -> pair.b().getAll(Set.of("b", "c")));
    assertThat(completesWithoutBlocking(second)).isFalse();
    blockingPoint.release();
    assertThat(awaitResult(first)).isEqualTo(Map.of("a", "a", "b", "b"));
    assertThat(awaitResult(second)).isEqualTo(Map.of("b", "b", "c", "c"));
    assertThat(loader.getLoadCount()).isEqualTo(3);
  }

  @Test
  void loadAllReplacesExistingValuesOnlyIfRequested() {
    var pair = fixture.createPair(newReadThroughConfig(loader));
    pair.b().put("a", "put");
    var withoutReplace = new CompletionListenerFuture();
    pair.a().loadAll(Set.of("a", "b"), false, withoutReplace);
    awaitResult(withoutReplace);
    assertThat(pair.b().lookup("a").value()).isEqualTo("put");
    assertThat(pair.b().lookup("b").value()).isEqualTo("loaded b");

    var withReplace = new CompletionListenerFuture();
    pair.a().loadAll(Set.of("a"), true, withReplace);
    awaitResult(withReplace);
    assertThat(pair.b().lookup("a").value()).isEqualTo("loaded a");
  }

  @Test
  void afterLoadWaitReadersLoadOncePerInstanceAndStoreNothing() {
    var pair = fixture.createPair(newConfig(), "defaults.load-wait=200ms");
    var blockedLoad = fixture.newBlockingPoint();
    var second = fixture.newBlockingPoint();
    var first = supplyAsync(() -> pair.a().get("k", _ -> blockedLoad.blockThenReturn("first")));
    blockedLoad.awaitBlocked();
    loader.setLoadFunction(_ -> second.blockThenReturn("own"));
    var readers = supplyConcurrently(10, _ -> pair.b().get("k", loader::load));
    second.awaitBlocked();
    assertThat(completesWithoutBlocking(readers.getLast())).isFalse();
    second.release();
    assertThat(awaitResults(readers)).containsOnly("own");
    assertThat(loader.getLoadCount()).isLessThan(readers.size());
    assertThat(pair.b().containsKey("k")).isFalse();

    blockedLoad.release();
    assertThat(awaitResult(first)).isEqualTo("first");
    assertThat(pair.b().get("k")).isEqualTo("first");
  }

  @Test
  void throwingLoaderReleasesLoadLock() {
    var pair = fixture.createPair(newConfig());
    assertThatThrownBy(() -> pair.a().get("k", _ -> CountingLoader.throwInjectedException()))
        .isInstanceOf(CountingLoader.InjectedException.class);
    assertThatThrownBy(() ->
            pair.b()
                .get(
                    "k",
                    _ -> {
                      throw new LinkageError();
                    }))
        .isInstanceOf(LinkageError.class);
    assertThat(pair.a().get("k", _ -> "v")).isEqualTo("v");
    assertThat(pair.b().get("k")).isEqualTo("v");
  }

  @Test
  void loaderThatReturnsNullReleasesLoadLock() {
    var pair = fixture.createPair(newConfig());
    assertThat(pair.a().get("k", _ -> null)).isNull();
    assertThat(pair.b().get("k", _ -> "v")).isEqualTo("v");
    assertThat(pair.a().get("k")).isEqualTo("v");
  }

  @Test
  void waitersCallFailingLoaderOneAtATime() {
    var pair = fixture.createPair(newConfig());
    var concurrency = new AtomicInteger();
    var maxConcurrency = new AtomicInteger();
    loader.setLoadFunction(_ -> {
      maxConcurrency.accumulateAndGet(concurrency.incrementAndGet(), Math::max);
      sleep(Duration.ofMillis(10));
      concurrency.decrementAndGet();
      return CountingLoader.throwInjectedException();
    });
    var readers =
        supplyConcurrently(
            30, i -> catchThrowable(() -> pair.selectCache(i).get("k", loader::load)));
    assertThat(awaitResults(readers)).hasOnlyElementsOfType(CountingLoader.InjectedException.class);
    assertThat(maxConcurrency).hasValue(1);
  }

  @Test
  void processorRunsOnceInCallerThreadWithExclusiveAccessToKey() {
    var pair = fixture.createPair(new MutableConfiguration<String, Integer>());
    var runCount = new AtomicInteger();
    pair.a().put("k", 0);
    var calls =
        supplyConcurrently(
            100,
            i -> {
              var caller = Thread.currentThread();
              return pair.selectCache(i)
                  .<Boolean>invoke(
                      "k",
                      (entry, _) -> {
                        runCount.incrementAndGet();
                        entry.setValue(entry.getValue() + 1);
                        return Thread.currentThread().equals(caller);
                      });
            });
    assertThat(awaitResults(calls)).containsOnly(true);
    assertThat(runCount).hasValue(100);
    assertThat(pair.b().get("k")).isEqualTo(100);
  }

  @Test
  void clearRemovesInFlightWrite() {
    var pair = fixture.createPair(newConfig());
    var blockingPoint = fixture.newBlockingPoint();
    var write = startBlockedInvoke(pair.a(), "k", "v", blockingPoint);
    var clear = runAsync(pair.b()::clear);
    // A local clear need not wait: the write goes to the map that the clear has discarded.
    assertThat(completesWithoutBlocking(clear) && deployment != Deployment.LOCAL).isFalse();
    blockingPoint.release();
    awaitResult(write);
    awaitResult(clear);
    assertThat(pair.a().get("k")).isNull();
  }
}
