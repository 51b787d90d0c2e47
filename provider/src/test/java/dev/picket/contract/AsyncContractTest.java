package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.ONE_HOUR;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.EntryOptions;
import dev.picket.PicketManager;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.RecordingListener;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The operations of {@code async()}, their order, and what the calling thread does. */
@ParameterizedClass
@EnumSource(
    names = {
      "LOCAL",
      "TWO_INSTANCES",
      "TWO_INSTANCES_REDIS_ALONE",
      "CLUSTER",
      "CLUSTER_REDIS_ALONE"
    })
class AsyncContractTest extends AbstractContractTest {
  private static void assertFailsWith(CompletableFuture<?> call, Class<? extends Throwable> type) {
    assertThat(awaitResult(call.<Throwable>handle((_, failure) -> failure))).isInstanceOf(type);
  }

  @Test
  void eachOperationHasTheResultOfItsBlockingForm() {
    var pair = fixture.createPair(newConfig());
    var async = pair.a().async();

    assertThat(awaitResult(async.putIfAbsent("k", "1"))).isTrue();
    assertThat(awaitResult(async.putIfAbsent("k", "x"))).isFalse();
    assertThat(awaitResult(async.getAndPut("k", "2"))).isEqualTo("1");
    assertThat(awaitResult(async.replace("k", "3"))).isTrue();
    assertThat(awaitResult(async.replace("k", "x", "y"))).isFalse();
    assertThat(awaitResult(async.replace("k", "3", "4"))).isTrue();
    assertThat(awaitResult(async.getAndReplace("k", "5"))).isEqualTo("4");
    assertThat(
            awaitResult(
                async.<String>invoke(
                    "k", (entry, arguments) -> entry.getValue() + arguments[0], "!")))
        .isEqualTo("5!");
    assertThat(
            awaitResult(async.invokeAll(Set.of("k"), (entry, _) -> entry.getValue()))
                .get("k")
                .get())
        .isEqualTo("5");
    assertThat(awaitResult(pair.b().async().containsKey("k"))).isTrue();
    assertThat(awaitResult(async.remove("k", "x"))).isFalse();
    assertThat(awaitResult(async.getAndRemove("k"))).isEqualTo("5");
    assertThat(awaitResult(async.remove("k"))).isFalse();
    assertThat(awaitResult(async.get("k"))).isNull();
    assertThat(awaitResult(async.get("k", _ -> "loaded"))).isEqualTo("loaded");
    assertThat(awaitResult(async.getOrLoad("j", (key, _) -> key))).isEqualTo("j");
    awaitResult(async.putAll(Map.of("a", "1", "b", "2")));
    awaitResult(async.removeAll(Set.of("b", "j")));
    assertThat(awaitResult(async.getAll(Set.of("a", "b", "c"), _ -> Map.of("c", "3"))))
        .isEqualTo(Map.of("a", "1", "c", "3"));
    assertThat(awaitResult(pair.b().async().getAll(Set.of("a", "j", "k"))))
        .containsOnlyKeys("a", "k");
    awaitResult(async.removeAll());
    assertThat(pair.b()).isEmpty();
  }

  @Test
  void optionsApply() {
    var pair = fixture.createPair(newConfig());
    var async = pair.a().async();
    var tagged = EntryOptions.defaults().withTags(pair.a().getName());
    awaitResult(async.put("put", "v", tagged));
    awaitResult(async.putIfAbsent("inserted", "v", tagged));
    awaitResult(async.get("loaded", _ -> "v", tagged));
    awaitResult(async.getAll(Set.of("bulk"), _ -> Map.of("bulk", "v"), tagged));
    assertThat(pair.b()).hasSize(4);

    pair.b().getCacheManager().unwrap(PicketManager.class).invalidateTag(pair.a().getName());

    assertThat(pair.a()).isEmpty();
  }

  @Test
  void memoryHitIsCompleteOnReturn() {
    var pair = fixture.createPair(newConfig());
    var async = pair.b().async();
    pair.a().put("k", "v", EntryOptions.defaults().withTags("a", "b"));
    // A pending write of another key does not matter.
    var _ = startBlockedInvoke(pair.a(), "locked", "v", fixture.newBlockingPoint());
    var _ = async.put("locked", "v");

    waitUntil(() -> {
      assertThat(async.get("k")).isCompletedWithValue("v");
      assertThat(async.get("k", _ -> "x")).isCompletedWithValue("v");
      assertThat(async.getOrLoad("k", (_, _) -> "x")).isCompletedWithValue("v");
      assertThat(async.getAll(Set.of("k"))).isCompletedWithValue(Map.of("k", "v"));
      assertThat(async.containsKey("k")).isCompletedWithValue(true);
    });
  }

  @Test
  void loadersAndProcessorsRunOnAnotherThread() {
    var source = new CountingLoader();
    var async = fixture.createCache(newReadThroughConfig(source)).async();
    var blocked = fixture.newBlockingPoint();
    source.setLoadFunction(blocked::blockThenReturn);

    List<CompletableFuture<?>> calls =
        List.of(
            async.get("read-through"),
            async.get("function", blocked::blockThenReturn),
            async.getAll(Set.of("bulk"), _ -> blocked.blockThenReturn(Map.of())),
            async.invoke("processor", (_, _) -> blocked.blockThenReturn("v")));

    assertThat(calls).noneMatch(CompletableFuture::isDone);
    blocked.release();
    calls.forEach(AsyncCalls::awaitResult);
  }

  @Test
  void readThatShortensADeadlineDoesNotBlockItsCaller() {
    var policy =
        newExpiryPolicy(
            () -> toJCacheDuration(ONE_HOUR),
            () -> toJCacheDuration(ONE_HOUR.dividedBy(2)),
            () -> null);
    var cache = fixture.createCache(newConfig().setExpiryPolicyFactory(policy));
    cache.put("k", "v");
    var processor = fixture.newBlockingPoint();
    var invoke = supplyAsync(() -> cache.invoke("k", (_, _) -> processor.blockThenReturn("done")));
    processor.awaitBlocked();

    // In a shared cache the new deadline is a write, which waits for the processor's lock.
    var read = cache.async().get("k");
    processor.release();

    assertThat(awaitResult(read)).isEqualTo("v");
    awaitResult(invoke);
    assertThat(cache.inspect("k").hardDeadline())
        .isBefore(Instant.now().plus(Duration.ofMinutes(31)));
  }

  @Test
  void argumentsAreCopiedBeforeReturnAndCallsWaitForEarlierWrites() {
    var cache = fixture.createCache(new MutableConfiguration<List<String>, List<String>>());
    var async = cache.async();
    var processor = fixture.newBlockingPoint();
    cache.put(List.of("k"), List.of("old"));
    var _ = async.invoke(List.of("k"), (_, _) -> processor.blockThenReturn("done"));
    var key = new ArrayList<>(List.of("k"));
    var first = new ArrayList<>(List.of("first"));
    var second = new ArrayList<>(List.of("second"));
    var map = new HashMap<List<String>, List<String>>(Map.of(key, first));

    var _ = async.putAll(map);
    var replaced = async.replace(key, first, second);
    var read = async.get(key);
    map.clear();
    List.of(key, first, second).forEach(List::clear);
    assertThat(completesWithoutBlocking(read)).isFalse();
    processor.release();

    assertThat(awaitResult(replaced)).isTrue();
    assertThat(awaitResult(read)).containsExactly("second");
  }

  @Test
  void writesOfOneKeyApplyInCallOrderEvenAfterFailures() {
    var pair = fixture.createPair(newConfig());
    var async = pair.a().async();
    List<CompletableFuture<String>> previousValues = new ArrayList<>();
    List<String> expected = new ArrayList<>();

    for (int i = 0; i < 30; i++) {
      var _ = async.putAll(Map.of("k", "bulk " + i, "other", "v"));
      var _ = async.invoke("k", (_, _) -> CountingLoader.throwInjectedException());
      var _ = i % 10 == 0 ? async.clear() : async.remove("other");
      previousValues.add(async.getAndPut("k", "single " + i));
      expected.add(i % 10 == 0 ? null : "bulk " + i);
    }

    assertThat(awaitResult(async.get("k"))).isEqualTo("single 29");
    assertThat(awaitResults(previousValues)).isEqualTo(expected);
    assertThat(pair.b().getAll(Set.of("k", "other"))).isEqualTo(Map.of("k", "single 29"));
  }

  @Test
  void callbackCanWaitForALaterWriteOfItsKey() {
    var async = fixture.createCache(newConfig()).async();
    var processor = fixture.newBlockingPoint();
    var chained =
        async
            .invoke("k", (_, _) -> processor.blockThenReturn("v"))
            .thenApply(value -> async.putIfAbsent("k", value).join());

    processor.release();

    assertThat(awaitResult(chained)).isTrue();
  }

  @Test
  void processorAndListenerCanWaitForAReadOfTheirOwnKey() {
    var cache = fixture.createCache(newConfig());
    var async = cache.async();
    cache.put("k", "old");
    var seenByListener = new CompletableFuture<String>();
    RecordingListener.registerOn(cache)
        .onEvent(_ -> seenByListener.complete(async.get("k").join()));

    var seenByProcessor =
        async.invoke(
            "k",
            (entry, _) -> {
              entry.setValue("new");
              return async.get("k").join();
            });

    assertThat(awaitResult(seenByProcessor)).isEqualTo("old");
    assertThat(awaitResult(seenByListener)).isEqualTo("new");
  }

  @Test
  void processorCanWaitForAReadOfAnotherKeyOfItsCall() {
    var cache = fixture.createCache(newConfig());
    cache.putAll(Map.of("a", "v", "b", "v"));

    var results =
        cache
            .async()
            .invokeAll(
                Set.of("a", "b"),
                (entry, _) -> cache.async().get(entry.getKey().equals("a") ? "b" : "a").join());

    assertThat(awaitResult(results).values())
        .extracting(EntryProcessorResult::get)
        .containsExactly("v", "v");
  }

  @Test
  void readFromAnotherCachesListenerWaitsForEarlierWrites() {
    var source = fixture.createCache(newConfig());
    var target = fixture.createCache(newConfig());
    var processor = fixture.newBlockingPoint();
    var invoke = startBlockedInvoke(target, "k", "old", processor);
    List<CompletableFuture<String>> reads = new CopyOnWriteArrayList<>();
    RecordingListener.registerOn(source)
        .onEvent(_ -> {
          var _ = target.async().put("k", "new");
          reads.add(target.async().get("k"));
        });

    source.put("k", "v");
    assertThat(completesWithoutBlocking(reads.getFirst())).isFalse();
    processor.release();

    awaitResult(invoke);
    assertThat(awaitResults(reads)).containsExactly("new");
  }

  @Test
  void cancellationStopsNeitherAWriteNorASharedLoad() {
    var cache = fixture.createCache(newConfig());
    var async = cache.async();
    cache.put("ready", "v");
    var blocked = fixture.newBlockingPoint();
    var leader = async.get("loaded", blocked::blockThenReturn);
    blocked.awaitBlocked();
    var follower = async.get("loaded", _ -> "second load");
    var _ = async.invoke("k", (_, _) -> blocked.blockThenReturn("v"));
    var put = async.put("k", "v");
    var later = async.getAndPut("k", "later");

    leader.cancel(true);
    put.cancel(true);
    assertThat(completesWithoutBlocking(later)).isFalse();
    blocked.release();

    assertThat(awaitResult(follower)).isEqualTo("loaded");
    assertThat(awaitResult(later)).isEqualTo("v");
  }

  @Test
  void closeWaitsForAcceptedWritesAndFailsLaterCalls() {
    var cache = fixture.createCache(newConfig());
    var async = cache.async();
    var processor = fixture.newBlockingPoint();
    var _ = async.invoke("k", (_, _) -> processor.blockThenReturn("v"));
    var accepted = async.putIfAbsent("k", "v");

    var close = runAsync(cache::close);
    waitUntil(() -> assertThat(cache.isClosed()).isTrue());
    assertFailsWith(async.put("j", "v"), IllegalStateException.class);
    assertFailsWith(async.get("j"), IllegalStateException.class);
    assertFailsWith(async.clear(), IllegalStateException.class);
    assertThat(close).isNotDone();
    processor.release();

    assertThat(awaitResult(accepted)).isTrue();
    awaitResult(close);
  }

  @Test
  void everyFailureCompletesTheFuture() {
    var async = fixture.createCache(newConfig()).async();

    assertFailsWith(async.get(null), NullPointerException.class);
    assertFailsWith(async.get("k", null), NullPointerException.class);
    assertFailsWith(async.put("k", null), NullPointerException.class);
    assertFailsWith(async.put("k", "v", null), NullPointerException.class);
    assertFailsWith(async.getAll(null), NullPointerException.class);
    assertFailsWith(
        async.get("k", _ -> CountingLoader.throwInjectedException()),
        CountingLoader.InjectedException.class);
    assertFailsWith(
        async.invoke("k", (_, _) -> CountingLoader.throwInjectedException()),
        EntryProcessorException.class);
  }
}
