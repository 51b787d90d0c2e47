package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.BlockingPoint;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import dev.picket.contract.support.RecordingWriter;
import dev.picket.contract.support.WriteOperation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.integration.CacheWriterException;
import javax.cache.processor.EntryProcessorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loaders, processors, writers and listeners that call back into their cache. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"LOCAL", "SHARED", "REDIS_ALONE"})
class ReentrancyContractTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();

  @Test
  void loaderThatReadsItsOwnKeyGetsNull() {
    var cache = fixture.createCache(newReadThroughConfig(loader));
    loader.setLoadFunction(key -> "saw " + cache.get(key));
    assertThat(cache.get("k")).isEqualTo("saw null");
    assertThat(cache.getAll(Set.of("l"))).containsEntry("l", "saw null");
    assertThat(loader.getLoadCount()).isEqualTo(2);
  }

  @Test
  void loaderThatLoadsItsOwnKeyDoesNotDeadlock() {
    var cache = fixture.createCache(newConfig());
    assertThat(
            cache.get(
                "k",
                key -> {
                  cache.get(key, _ -> "inner");
                  return "outer";
                }))
        .isEqualTo("outer");
    assertThat(cache.get("k")).isEqualTo("outer");
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT", "PUT_ALL", "REMOVE", "REMOVE_ALL", "CLEAR"})
  void writingKeyFromItsLoaderProcessorOrWriterThrowsImmediately(WriteOperation write) {
    var cache = fixture.createCache(newConfig());
    assertThatThrownBy(() ->
            cache.get(
                "k",
                _ -> {
                  write.apply(cache);
                  return "v";
                }))
        .isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() ->
            cache.invoke(
                "k",
                (_, _) -> {
                  write.apply(cache);
                  return null;
                }))
        .isInstanceOf(EntryProcessorException.class)
        .hasRootCauseInstanceOf(IllegalStateException.class);
    assertThat(cache.putIfAbsent("k", "free")).isTrue();

    var writer = new RecordingWriter();
    var written = fixture.createCache(withWriteThrough(newConfig(), writer));
    writer.onCall(() -> write.apply(written));
    assertThatThrownBy(() -> written.put("k", "v"))
        .isInstanceOf(CacheWriterException.class)
        .hasRootCauseInstanceOf(IllegalStateException.class);
    writer.onCall(() -> {});
    assertThat(written.putIfAbsent("k", "free")).isTrue();
  }

  @Test
  void processorMayReadItsOwnKeyThroughCache() {
    var cache = fixture.createCache(newConfig());
    cache.put("k", "v");
    assertThat(cache.<String>invoke("k", (_, _) -> cache.get("k"))).isEqualTo("v");
    assertThat(cache.<String>invoke("l", (_, _) -> cache.get("l"))).isNull();
  }

  @Test
  void loaderMayUseOtherKeysAndCaches() {
    var cache = fixture.createCache(newConfig());
    var other = fixture.createCache(newConfig());
    cache.get(
        "k",
        key -> {
          cache.put("written", "w");
          other.clear();
          other.put(key, "o");
          return cache.get("nested", _ -> "n");
        });
    assertThat(cache.getAll(Set.of("k", "written", "nested")))
        .isEqualTo(Map.of("k", "n", "written", "w", "nested", "n"));
    assertThat(other.get("k")).isEqualTo("o");
  }

  @Test
  void mutuallyDependentLoadersDoNotDeadlock() {
    var cache = fixture.createCache(newConfig());
    var blockingPoints = List.of(fixture.newBlockingPoint(), fixture.newBlockingPoint());
    var loads =
        supplyConcurrently(
            2,
            i ->
                cache.get(
                    "k" + i,
                    _ ->
                        cache.get(
                            blockingPoints.get(i).blockThenReturn("k" + (1 - i)), _ -> "inner")));
    blockingPoints.forEach(BlockingPoint::awaitBlocked);
    blockingPoints.forEach(BlockingPoint::release);
    assertThat(awaitResults(loads)).containsOnly("inner");
  }

  @Test
  void processorDoesNotWaitForAnotherCallersLoad() {
    var cache = fixture.createCache(newReadThroughConfig(loader));
    var blockingPoint = fixture.newBlockingPoint();
    var blockedLoad = supplyAsync(() -> cache.get("k", _ -> blockingPoint.blockThenReturn("slow")));
    blockingPoint.awaitBlocked();
    assertThat(cache.<String>invoke("other", (_, _) -> cache.get("k"))).isEqualTo("loaded k");
    assertThat(cache.<String>invoke("k", (entry, _) -> entry.getValue())).isEqualTo("loaded k");
    blockingPoint.release();
    awaitResult(blockedLoad);
  }

  @Test
  void synchronousListenerMayWriteKeyOfItsEvent() {
    var cache = fixture.createCache(newConfig());
    var listener = RecordingListener.registerOn(cache);
    listener.onEvent(event -> {
      if (event.startsWith("CREATED")) {
        cache.put("k", "2");
      }
    });
    cache.put("k", "1");
    assertThat(cache.get("k")).isEqualTo("2");
    listener.awaitEvents("CREATED k 1", "UPDATED k 1>2");
  }
}
