package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import dev.picket.PicketManager;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.RecordingWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code getAll} with a loader argument. */
@ParameterizedClass
@EnumSource(names = {"LOCAL", "TWO_INSTANCES", "TWO_INSTANCES_REDIS_ALONE"})
class GetAllContractTest extends AbstractContractTest {
  private final List<Set<String>> calls = new CopyOnWriteArrayList<>();

  private Map<String, String> loadKeys(Set<String> keys) {
    calls.add(Set.copyOf(keys));
    return keys.stream().collect(Collectors.toMap(key -> key, key -> "loaded " + key));
  }

  private static Set<String> createKeys(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> "k" + i).collect(Collectors.toSet());
  }

  @Test
  void loaderIsCalledOnceWithOnlyTheMissingKeys() {
    var writer = new RecordingWriter();
    var pair = fixture.createPair(withWriteThrough(newConfig(), writer));
    pair.b().put("k0", "present");

    var values = pair.a().getAll(createKeys(0, 1500), this::loadKeys);

    assertThat(values)
        .hasSize(1500)
        .containsEntry("k0", "present")
        .containsEntry("k1", "loaded k1");
    assertThat(pair.b().getAll(createKeys(0, 1500), this::loadKeys)).isEqualTo(values);
    assertThat(pair.b().getAll(Set.of(), this::loadKeys)).isEmpty();
    assertThat(calls).containsExactly(createKeys(1, 1500));
    assertThat(writer.getCalls()).hasSize(1);
  }

  @Test
  void omittedKeysHaveNoValueAndUnrequestedOnesAreIgnored() {
    var cache = fixture.createCache(newConfig());

    var values =
        cache.getAll(
            Set.of("found", "null", "omitted"),
            keys -> {
              keys.clear();
              var loaded = new HashMap<>(Map.of("found", "v", "unrequested", "v"));
              loaded.put("null", null);
              return loaded;
            });

    assertThat(values).isEqualTo(Map.of("found", "v"));
    assertThat(cache).extracting(Cache.Entry::getKey).containsExactly("found");
  }

  @Test
  void keyThatARefreshOmitsHasNoValue() {
    var cache = fixture.createCache(newConfig());
    var options = EntryOptions.defaults().withHardTtl(Duration.ofSeconds(2));
    cache.put("ready", "v");
    // Retries with a new key: on a busy machine the entry may expire, which makes the call a load.
    waitUntil(() -> {
      Set<String> keys = Set.of(UUID.randomUUID().toString());
      cache.getAll(keys, this::loadKeys, options);
      // Past the default soft deadline, at which the caller refreshes in its own thread.
      sleep(Duration.ofMillis(1620));
      List<Boolean> liveInLoader = new ArrayList<>();

      var values =
          cache.getAll(
              keys,
              due -> {
                liveInLoader.add(due.stream().allMatch(cache::containsKey));
                return Map.of();
              });

      assertThat(liveInLoader).containsExactly(true);
      assertThat(values).isEmpty();
    });
  }

  @Test
  void loaderExceptionReachesTheCallerUnwrappedAndReleasesTheKeys() {
    var pair = fixture.createPair(newConfig());

    assertThatThrownBy(
            () -> pair.a().getAll(createKeys(0, 3), _ -> CountingLoader.throwInjectedException()))
        .isInstanceOf(CountingLoader.InjectedException.class);

    assertThat(pair.b().getAll(createKeys(0, 3), this::loadKeys)).hasSize(3);
  }

  @Test
  void overlappingCallsLoadEachKeyOnceAndOverwriteNoWrite() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("ready", "v");
    pair.b().put("ready", "v");
    var loader = fixture.newBlockingPoint();
    var first =
        supplyAsync(() ->
            pair.a().getAll(createKeys(0, 20), keys -> loader.blockThenReturn(loadKeys(keys))));
    loader.awaitBlocked();

    var second = supplyAsync(() -> pair.b().getAll(createKeys(10, 30), this::loadKeys));
    waitUntil(() -> assertThat(calls).hasSize(2));
    pair.b().put("k0", "written");
    assertThat(second).isNotDone();
    loader.release();

    assertThat(awaitResult(first)).containsOnlyKeys(createKeys(0, 20));
    assertThat(awaitResult(second)).containsOnlyKeys(createKeys(10, 30));
    assertThat(calls).containsExactly(createKeys(0, 20), createKeys(20, 30));
    assertThat(pair.a().get("k0")).isEqualTo("written");
  }

  @Test
  void invalidatedAndDueKeysAreEachLoadedInOneCall() {
    var pair = fixture.createPair(newConfig());
    var options = EntryOptions.defaults().withTags(pair.a().getName());
    pair.a().getAll(createKeys(0, 200), this::loadKeys, options);
    pair.b().getCacheManager().unwrap(PicketManager.class).invalidateTag(pair.a().getName());

    pair.a().getAll(createKeys(0, 200), this::loadKeys, options.withSoftTtl(Duration.ZERO));
    pair.a().getAll(createKeys(0, 200), this::loadKeys, options);

    waitUntil(() -> assertThat(calls).hasSize(3).containsOnly(createKeys(0, 200)));
  }
}
