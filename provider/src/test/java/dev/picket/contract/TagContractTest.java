package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.repeatFor;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.ONE_HOUR;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.picket.EntryOptions;
import dev.picket.EntryReport;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.CacheFixture.CachePair;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.RecordingListener;
import dev.picket.contract.support.RecordingWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags: an entry with an invalidated tag is absent, in every cache and on every instance. */
@ParameterizedClass
@EnumSource(
    names = {
      "LOCAL",
      "TWO_INSTANCES",
      "TWO_INSTANCES_REDIS_ALONE",
      "CLUSTER",
      "CLUSTER_REDIS_ALONE"
    })
class TagContractTest extends AbstractContractTest {
  // The tests share managers, and so tags.
  private final String tag = "tenant:" + UUID.randomUUID();
  private final EntryOptions tagged = EntryOptions.defaults().withTags(tag);

  private static void invalidateTag(Cache<?, ?> cache, String tag) {
    cache.getCacheManager().unwrap(PicketManager.class).invalidateTag(tag);
  }

  private static Object peekMemory(Cache<?, ?> cache, String key) {
    return cache.unwrap(MethodCache.class).peek(key) instanceof MethodCache.Read hit
        ? hit.result()
        : null;
  }

  /** Caches a tagged entry for "k" on {@code b}, and then invalidates its tag on {@code a}. */
  private CachePair<String, String> createInvalidatedEntry(
      MutableConfiguration<String, String> config) {
    var pair = fixture.createPair(config);
    pair.a().put("k", "old", tagged);
    assertThat(pair.b().get("k")).isEqualTo("old");
    invalidateTag(pair.a(), tag);
    return pair;
  }

  @Test
  void invalidationCoversEveryCacheAndOnlyEntriesWithTheTag() {
    var first = fixture.createPair(newConfig());
    var second = fixture.createPair(newConfig());
    first.a().put("both", "v", tagged.withTags(tag, tag + ":other"));
    first.a().put("other", "v", tagged.withTags(tag + ":other"));
    first.a().put("untagged", "v");
    second.b().putIfAbsent("inserted", "v", tagged);
    second.b().get("loaded", _ -> "v", tagged);
    assertThat(first.b().getAll(Set.of("both", "other", "untagged"))).hasSize(3);
    assertThat(second.a().getAll(Set.of("inserted", "loaded"))).hasSize(2);

    invalidateTag(first.a(), tag);

    for (int i = 0; i < 2; i++) {
      assertThat(first.selectCache(i).getAll(Set.of("both", "other", "untagged")))
          .containsOnlyKeys("other", "untagged");
      assertThat(second.selectCache(i).getAll(Set.of("inserted", "loaded"))).isEmpty();
    }
  }

  @Test
  void reusedTagDoesNotRevalidateOldEntry() {
    var pair = createInvalidatedEntry(newConfig());

    pair.a().put("new", "v", tagged);

    assertThat(pair.b().get("new")).isEqualTo("v");
    assertThat(pair.b().get("k")).isNull();
  }

  @Test
  void invalidationCoversUnsharedCacheThatTheCallerHasNotOpened() {
    var manager = fixture.newManager("caches.unshared.shared=false");
    var unshared = fixture.createNamedCache(manager, "unshared", newConfig());
    var shared = fixture.createNamedCache(manager, CacheFixture.newCacheName(), newConfig());
    unshared.put("k", "v", tagged);
    shared.put("k", "v", tagged);
    waitUntil(() -> {
      assertThat(unshared.get("k")).isEqualTo("v");
      assertThat(peekMemory(unshared, "k")).isEqualTo("v");
    });

    var caller = deployment.hasTwoInstances() ? fixture.getManagerB() : manager;
    caller.unwrap(PicketManager.class).invalidateTag(tag);

    assertThat(unshared.get("k")).isNull();
    assertThat(unshared.putIfAbsent("k", "new")).isTrue();
    assertThat(shared.get("k")).isNull();
  }

  @Test
  void taggedHitIsServedFromMemory() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("k", "v", tagged.withTags(tag, tag + ":2"));

    waitUntil(() -> {
      assertThat(pair.b().get("k")).isEqualTo("v");
      assertThat(peekMemory(pair.b(), "k")).isEqualTo("v");
    });
    invalidateTag(pair.a(), tag + ":2");
    assertThat(peekMemory(pair.b(), "k")).isNull();
  }

  @Test
  void invalidatedEntryIsAbsentForEveryRead() {
    var cache = createInvalidatedEntry(newConfig()).b();

    assertThat(cache.get("k")).isNull();
    assertThat(cache.getAll(Set.of("k"))).isEmpty();
    assertThat(cache.containsKey("k")).isFalse();
    assertThat(cache.iterator().hasNext()).isFalse();
    assertThat(cache.lookup("k").value()).isNull();
    assertThat(cache.inspect("k").state()).isEqualTo(EntryReport.State.ABSENT);
    assertThat(awaitResult(cache.async().get("k"))).isNull();
    assertThat(awaitResult(cache.async().containsKey("k"))).isFalse();
    assertThat(cache.get("k", _ -> "new")).isEqualTo("new");
    assertThat(cache.get("k")).isEqualTo("new");
  }

  @Test
  void iterationSkipsInvalidatedRowsThatAreNotInMemory() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("outdated", "v", tagged);
    pair.a().put("current", "v", tagged.withTags(tag + ":other"));
    invalidateTag(pair.a(), tag);

    assertThat(pair.b()).extracting(Cache.Entry::getKey).containsExactly("current");
    assertThat(pair.b().inspect("current").tags()).contains(tag + ":other");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "putIfAbsent",
        "replace",
        "replaceIfEqual",
        "getAndReplace",
        "getAndPut",
        "remove",
        "removeIfEqual",
        "getAndRemove",
        "invoke",
        "fill"
      })
  void invalidatedEntryIsAbsentForEveryWrite(String operation) {
    var pair = createInvalidatedEntry(newConfig());
    var cache = pair.b();

    boolean foundEntry =
        switch (operation) {
          case "putIfAbsent" -> !cache.putIfAbsent("k", "new");
          case "replace" -> cache.replace("k", "new");
          case "replaceIfEqual" -> cache.replace("k", "old", "new");
          case "getAndReplace" -> cache.getAndReplace("k", "new") != null;
          case "getAndPut" -> cache.getAndPut("k", "new") != null;
          case "remove" -> cache.remove("k");
          case "removeIfEqual" -> cache.remove("k", "old");
          case "getAndRemove" -> cache.getAndRemove("k") != null;
          case "invoke" -> cache.<Boolean>invoke("k", (entry, _) -> entry.exists());
          default -> !cache.lookup("k").fill("new");
        };

    assertThat(foundEntry).isFalse();
    boolean stores = Set.of("putIfAbsent", "getAndPut", "fill").contains(operation);
    assertThat(pair.a().get("k")).isEqualTo(stores ? "new" : null);
  }

  @Test
  void invalidationFiresNothingAndTheNextWriteIsACreation() {
    var writer = new RecordingWriter();
    var pair = fixture.createPair(withWriteThrough(newConfig(), writer));
    var listener = RecordingListener.registerOn(pair.a());
    pair.a().put("k", "old", tagged);
    pair.a().put("removed", "old", tagged);

    invalidateTag(pair.b(), tag);
    pair.a().put("k", "new");
    pair.a().removeAll();

    assertThat(listener.getEvents())
        .containsExactly("CREATED k old", "CREATED removed old", "CREATED k new", "REMOVED k new");
    assertThat(writer.getCalls()).hasSize(4);
  }

  @Test
  void updatesKeepTagsAndPutsReplaceThem() {
    var pair = fixture.createPair(newConfig());
    var keys =
        Set.of("replace", "replaceIfEqual", "getAndReplace", "invoke", "put", "putAll", "retagged");
    keys.forEach(key -> pair.a().put(key, "old", tagged));

    pair.b().replace("replace", "new");
    pair.b().replace("replaceIfEqual", "old", "new");
    pair.b().getAndReplace("getAndReplace", "new");
    pair.b()
        .invoke(
            "invoke",
            (entry, _) -> {
              entry.setValue("new");
              return null;
            });
    pair.b().put("put", "new");
    pair.b().putAll(Map.of("putAll", "new"));
    pair.b().put("retagged", "new", tagged.withTags(tag + ":other"));
    assertThat(pair.a().getAll(keys).values()).hasSameSizeAs(keys).containsOnly("new");

    invalidateTag(pair.a(), tag);
    assertThat(pair.a().getAll(keys)).containsOnlyKeys("put", "putAll", "retagged");
  }

  /** Loads "k" with the tag, which the caller gives before the load or the loader after it. */
  private String load(
      PicketCache<String, String> cache, boolean loaderSetsTag, Supplier<String> source) {
    return loaderSetsTag
        ? cache.getOrLoad(
            "k",
            (_, context) -> {
              String value = source.get();
              context.setOptions(tagged);
              return value;
            })
        : cache.get("k", _ -> source.get(), tagged);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void loadThatOverlapsAnInvalidationIsNotStored(boolean loaderSetsTag, boolean tagExists) {
    var pair = fixture.createPair(newConfig());
    pair.a().put("ready", "v", tagExists ? tagged : EntryOptions.defaults());
    var loader = fixture.newBlockingPoint();
    var load =
        supplyAsync(() -> load(pair.a(), loaderSetsTag, () -> loader.blockThenReturn("old")));
    loader.awaitBlocked();

    invalidateTag(pair.b(), tag);
    // The tag has a version again, which the load must not adopt.
    pair.a().put("other", "v", tagged);
    loader.release();

    assertThat(awaitResult(load)).isEqualTo("old");
    assertThat(pair.a().get("k")).isNull();
    assertThat(pair.b().get("k")).isNull();
    assertThat(load(pair.a(), loaderSetsTag, () -> "new")).isEqualTo("new");
    assertThat(pair.b().get("k")).isEqualTo("new");
  }

  @ParameterizedTest
  @CsvSource({"false, old", "true, old", "false,", "true,"})
  void callerAfterAnInvalidationDoesNotShareAnEarlierLoad(boolean loaderSetsTag, String oldValue) {
    var cache = fixture.createCache(newConfig());
    cache.put("ready", "v");
    var loader = fixture.newBlockingPoint();
    var leader =
        supplyAsync(() -> load(cache, loaderSetsTag, () -> loader.blockThenReturn(oldValue)));
    loader.awaitBlocked();

    invalidateTag(cache, tag);
    var follower = supplyAsync(() -> load(cache, loaderSetsTag, () -> "new"));
    assertThat(completesWithoutBlocking(follower)).isFalse();
    loader.release();

    assertThat(awaitResult(leader)).isEqualTo(oldValue);
    assertThat(awaitResult(follower)).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void concurrentCallersShareOneTaggedLoad(boolean loaderSetsTag) {
    var pair = fixture.createPair(newConfig());
    pair.a().put("ready", "v");
    pair.b().put("ready", "v");
    var loadCount = new AtomicInteger();

    var calls =
        supplyConcurrently(
            16,
            i ->
                load(
                    pair.selectCache(i),
                    loaderSetsTag,
                    () -> {
                      sleep(Duration.ofMillis(50));
                      return "load " + loadCount.incrementAndGet();
                    }));

    assertThat(awaitResults(calls)).containsOnly("load 1");
  }

  @Test
  void loadAfterAnotherInstancesInvalidationIsStored() {
    assumeThat(deployment.usesCluster())
        .as("A read advances only the position of its key's partition")
        .isFalse();
    var pair = fixture.createPair(newConfig());
    pair.a().put("ready", "v");

    invalidateTag(pair.b(), tag);
    load(pair.a(), true, () -> "first");

    assertThat(load(pair.a(), true, () -> "second")).isEqualTo("first");
  }

  @Test
  void concurrentWritersOfANewTagAgreeOnItsVersion() {
    var pair = fixture.createPair(newConfig());

    awaitResults(
        supplyConcurrently(32, i -> pair.selectCache(i).putIfAbsent("k" + i, "v", tagged)));

    assertThat(pair.a()).hasSize(32);
  }

  @Test
  void refreshWithoutOptionsKeepsTagsAndIsSupersededByAnInvalidation() {
    var source = new CountingLoader();
    var pair = fixture.createPair(newReadThroughConfig(source));
    pair.a().put("k", "old", tagged.withSoftTtl(SHORT_TTL));
    waitUntil(() -> assertThat(pair.b().get("k")).isEqualTo("loaded k"));
    var refresh = fixture.newBlockingPoint();
    var refreshing = new AtomicBoolean();
    source.setLoadFunction(_ -> {
      refreshing.set(true);
      return refresh.blockThenReturn("read before the invalidation");
    });
    waitUntil(() -> assertThat(pair.b().get("k") != null && refreshing.get()).isTrue());

    invalidateTag(pair.a(), tag);
    refresh.release();

    repeatFor(SHORT_TTL, () -> assertThat(pair.b().containsKey("k")).isFalse());
  }

  @Test
  void refreshThatWasLeftToACallerDoesNotBlockTheLoadAfterAnInvalidation() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("k", "old", tagged.withSoftTtl(Duration.ZERO));
    assertThat(pair.a().get("k")).isNull();

    invalidateTag(pair.a(), tag);

    assertThat(pair.b().get("k", _ -> "new", tagged)).isEqualTo("new");
    assertThat(pair.a().get("k")).isEqualTo("new");
  }

  @Test
  void accessExpiryKeepsTheTagsOfARewrittenRow() {
    var policy =
        newExpiryPolicy(
            () -> toJCacheDuration(ONE_HOUR),
            () -> toJCacheDuration(ONE_HOUR.dividedBy(2)),
            () -> null);
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(policy));
    pair.a().put("k", "v", tagged);
    assertThat(pair.a().get("k")).isEqualTo("v");
    assertThat(pair.b().containsKey("k")).isTrue();

    invalidateTag(pair.a(), tag);

    assertThat(pair.b().containsKey("k")).isFalse();
  }

  @Test
  void versionOutlivesMemoryPressure() {
    var cache = fixture.createCache(newConfig(), "max-memory=1MiB");
    cache.put("hot", "v", tagged);

    for (int i = 0; i < 300; i++) {
      cache.put("cold" + i, "x".repeat(10_000), tagged.withTags(tag + i));
      assertThat(cache.get("hot")).isEqualTo("v");
    }
  }

  @Test
  void tagsAreTextThatIsComparedExactly() {
    var pair = fixture.createPair(newConfig());
    List<String> tags =
        Stream.of("", "*", " ", "\0", "é", "e\u0301", "É", "😀", "{a}:'\"\n", "%s${x}")
            .map(tag::concat)
            .toList();
    tags.forEach(text -> pair.a().put(text, "v", tagged.withTags(text)));

    for (int i = 0; i < tags.size(); i++) {
      invalidateTag(pair.a(), tags.get(i));
      assertThat(pair.b().getAll(Set.copyOf(tags)))
          .containsOnlyKeys(tags.subList(i + 1, tags.size()));
    }
  }

  @Test
  void tagsAtTheLimitsWorkAndOthersAreRejected() {
    var pair = fixture.createPair(newConfig());
    List<String> tags =
        IntStream.range(0, EntryOptions.MAX_TAG_COUNT)
            .mapToObj(i -> (tag + i + "語".repeat(256)).substring(0, EntryOptions.MAX_TAG_LENGTH))
            .toList();
    pair.a().put("k", "v", tagged.withTags(tags));
    assertThat(pair.b().get("k")).isEqualTo("v");
    invalidateTag(pair.a(), tags.getLast());
    assertThat(pair.b().get("k")).isNull();

    assertThatThrownBy(
            () -> tagged.withTags(Stream.concat(tags.stream(), Stream.of("33")).toList()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("at most 32");
    for (String invalid : List.of("", "x".repeat(257), "\uD83D")) {
      assertThatThrownBy(() -> tagged.withTags(invalid)).hasMessageContaining("1 to 256");
      assertThatThrownBy(() -> invalidateTag(pair.a(), invalid))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void versionsAreNotVisibleAsACache() {
    var manager = fixture.newManager().unwrap(PicketManager.class);
    fixture
        .createNamedCache(manager, CacheFixture.newCacheName(), newConfig())
        .put("k", "v", tagged);

    assertThat(manager.getCacheNames()).hasSize(1);
    assertThatThrownBy(() -> manager.createCache("$picket.tags", newConfig()))
        .hasMessageContaining("reserved");
    manager.close();
    assertThatThrownBy(() -> manager.invalidateTag(tag)).isInstanceOf(IllegalStateException.class);
  }
}
