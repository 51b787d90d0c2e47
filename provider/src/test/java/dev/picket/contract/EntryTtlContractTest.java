package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.sleepPastTtl;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.ONE_HOUR;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.newHardTtlPolicy;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.picket.EntryLoader;
import dev.picket.EntryOptions;
import dev.picket.EntryReport;
import dev.picket.PicketCache;
import dev.picket.SoftHardExpiryPolicy;
import dev.picket.contract.support.AbstractContractTest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.Cache;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An entry's own TTLs, and how they combine with the cache's expiry policy. */
@ParameterizedClass
@EnumSource(
    names = {
      "LOCAL",
      "TWO_INSTANCES",
      "TWO_INSTANCES_REDIS_ALONE",
      "CLUSTER",
      "CLUSTER_REDIS_ALONE"
    })
class EntryTtlContractTest extends AbstractContractTest {
  private static final EntryOptions DEFAULTS = EntryOptions.defaults();
  private static final EntryOptions FIVE_MINUTES = DEFAULTS.withHardTtl(Duration.ofMinutes(5));
  private static final long NEVER = -1;

  private static long toMinutesFromNow(Instant deadline) {
    return deadline == null
        ? NEVER
        : Duration.between(Instant.now(), deadline).plusSeconds(30).toMinutes();
  }

  private static long getHardMinutes(PicketCache<String, String> cache, String key) {
    assertThat(cache.containsKey(key)).isTrue();
    return toMinutesFromNow(cache.inspect(key).hardDeadline());
  }

  @Test
  void entryExpiresAtItsOwnTtlOnEveryInstance() {
    var pair = fixture.createPair(newConfig());
    var shortLived = DEFAULTS.withHardTtl(SHORT_TTL);
    pair.a().put("plain", "v");
    pair.a().put("put", "v", shortLived);
    pair.a().putIfAbsent("inserted", "v", shortLived);
    pair.a().get("loaded", _ -> "v", shortLived);
    pair.a().getAll(Set.of("bulk"), _ -> Map.of("bulk", "v"), shortLived);
    var keys = Set.of("plain", "put", "inserted", "loaded", "bulk");
    pair.b().getAll(keys);

    sleepPastTtl(SHORT_TTL);

    assertThat(pair.a().getAll(keys)).containsOnlyKeys("plain");
    assertThat(pair.b().getAll(keys)).containsOnlyKeys("plain");
  }

  @Test
  void ownTtlReplacesShorterAndLongerSettings() {
    var pair = fixture.createPair(newConfig(), "defaults.hard-ttl=10m");
    pair.a().put("shorter", "v", FIVE_MINUTES);
    pair.a().put("longer", "v", DEFAULTS.withHardTtl(ONE_HOUR));
    pair.a()
        .put("eternal", "v", DEFAULTS.withHardTtl(ChronoUnit.FOREVER.getDuration()).withTags("t"));
    pair.a().put("centuries", "v", DEFAULTS.withHardTtl(Duration.ofDays(100_000)).withTags("u"));
    pair.a().put("default", "v", DEFAULTS);

    assertThat(getHardMinutes(pair.b(), "shorter")).isEqualTo(5);
    assertThat(getHardMinutes(pair.b(), "longer")).isEqualTo(60);
    assertThat(getHardMinutes(pair.b(), "eternal")).isEqualTo(NEVER);
    assertThat(getHardMinutes(pair.b(), "centuries")).isEqualTo(100_000 * 24 * 60);
    assertThat(getHardMinutes(pair.b(), "default")).isEqualTo(10);
  }

  @Test
  void loaderChoosesTheTtlOnceItHasTheValue() {
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(newHardTtlPolicy(ONE_HOUR)));
    var savedContext = new AtomicReference<EntryLoader.Context>();
    EntryLoader<String, String> loader =
        (key, context) -> {
          savedContext.set(context);
          if (key.equals("empty")) {
            context.setOptions(FIVE_MINUTES);
          }
          return key;
        };

    assertThat(pair.a().getOrLoad("empty", loader)).isEqualTo("empty");
    assertThat(pair.a().getOrLoad("full", loader)).isEqualTo("full");

    assertThat(getHardMinutes(pair.b(), "empty")).isEqualTo(5);
    assertThat(toMinutesFromNow(pair.b().inspect("empty").softDeadline())).isEqualTo(4);
    assertThat(getHardMinutes(pair.b(), "full")).isEqualTo(60);
    assertThatThrownBy(() -> savedContext.get().setOptions(DEFAULTS))
        .isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1})
  void ttlThatHasEndedStoresNothingAndRemovesTheOldEntry(int seconds) {
    var pair = fixture.createPair(newConfig());
    var expired = DEFAULTS.withHardTtl(Duration.ofSeconds(seconds));
    pair.b().put("k", "old");

    pair.a().put("k", "new", expired);

    assertThat(pair.b().get("k")).isNull();
    assertThat(pair.a().get("k", _ -> "loaded", expired)).isEqualTo("loaded");
    assertThat(pair.a().get("k")).isNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 60})
  void accessDoesNotMoveAnOwnDeadline(int accessMinutes) {
    var policy =
        AccessedExpiryPolicy.factoryOf(toJCacheDuration(Duration.ofMinutes(accessMinutes)));
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(policy));
    pair.a().put("k", "v", FIVE_MINUTES);

    for (int i = 0; i < 4; i++) {
      assertThat(pair.selectCache(i).get("k")).isEqualTo("v");
      assertThat(pair.selectCache(i).remove("k", "other")).isFalse();
      assertThat(awaitResult(pair.selectCache(i).async().get("k"))).isEqualTo("v");
      assertThat(getHardMinutes(pair.selectCache(i), "k")).isEqualTo(5);
    }
  }

  @Test
  void pendingExtensionOfTheOldEntryDoesNotExtendAnOwnDeadline() {
    var policy =
        newExpiryPolicy(
            () -> toJCacheDuration(ONE_HOUR.minusMinutes(1)),
            () -> toJCacheDuration(ONE_HOUR),
            () -> null);
    var config = newConfig().setExpiryPolicyFactory(policy);
    var pair = fixture.createPair(config);
    pair.b().put("k", "old");
    pair.b().get("k");

    pair.a().put("k", "token", FIVE_MINUTES);
    assertThat(getHardMinutes(pair.b(), "k")).isEqualTo(5);
    if (deployment.hasTwoInstances()) {
      // Closing stores the pending extensions.
      pair.b().close();
      assertThat(
              getHardMinutes(
                  fixture.createNamedCache(fixture.getManagerB(), pair.a().getName(), config), "k"))
          .isEqualTo(5);
    }
  }

  @Test
  void updatesKeepAnOwnDeadlineAndPutsDropIt() {
    for (var policy :
        List.of(newHardTtlPolicy(ONE_HOUR), SoftHardExpiryPolicy.factoryOf(ONE_HOUR, ONE_HOUR))) {
      var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(policy));
      List.of("replace", "invoke", "put", "getAndPut", "putIfAbsent")
          .forEach(key -> pair.a().put(key, "old", FIVE_MINUTES));

      pair.b().replace("replace", "new");
      pair.b()
          .invoke(
              "invoke",
              (entry, _) -> {
                entry.setValue("new");
                return null;
              });
      pair.b().put("put", "new");
      pair.b().getAndPut("getAndPut", "new");
      pair.b().putIfAbsent("putIfAbsent", "new", DEFAULTS.withHardTtl(ONE_HOUR));

      assertThat(getHardMinutes(pair.a(), "replace")).isEqualTo(5);
      assertThat(getHardMinutes(pair.a(), "invoke")).isEqualTo(5);
      assertThat(getHardMinutes(pair.a(), "putIfAbsent")).isEqualTo(5);
      assertThat(getHardMinutes(pair.a(), "put")).isEqualTo(60);
      assertThat(getHardMinutes(pair.a(), "getAndPut")).isEqualTo(60);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keptDeadlinesDoNotDriftOverManyUpdates(boolean hasOwnTtls) {
    var policy = CreatedExpiryPolicy.factoryOf(toJCacheDuration(ONE_HOUR));
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(policy));
    pair.a().put("k", "0", hasOwnTtls ? FIVE_MINUTES.withSoftTtl(Duration.ofMinutes(4)) : DEFAULTS);
    EntryReport initial = pair.a().inspect("k");

    for (int i = 1; i <= 100; i++) {
      assertThat(pair.selectCache(i).replace("k", String.valueOf(i))).isTrue();
    }

    var tolerance = within(20, ChronoUnit.MILLIS);
    assertThat(pair.a().inspect("k").hardDeadline()).isCloseTo(initial.hardDeadline(), tolerance);
    if (hasOwnTtls) {
      assertThat(pair.a().inspect("k").softDeadline()).isCloseTo(initial.softDeadline(), tolerance);
    }
  }

  @Test
  void waitForTheLockCountsAgainstTheTtl() {
    var pair = fixture.createPair(newConfig());
    var processor = fixture.newBlockingPoint();
    var invoke = startBlockedInvoke(pair.b(), "k", "old", processor);
    var put = pair.a().async().put("k", "token", DEFAULTS.withHardTtl(SHORT_TTL));

    sleepPastTtl(SHORT_TTL);
    processor.release();
    awaitResult(invoke);
    awaitResult(put);

    assertThat(pair.a().get("k")).isNull();
  }

  @Test
  void ownSoftTtlServesTheOldValueAndRefreshesInTheBackground() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("k", "old", FIVE_MINUTES.withSoftTtl(SHORT_TTL));
    var refresh = fixture.newBlockingPoint();
    sleepPastTtl(SHORT_TTL);

    assertThat(pair.b().get("k", _ -> refresh.blockThenReturn("new"))).isEqualTo("old");
    refresh.awaitBlocked();
    refresh.release();

    // A loader without options restarts the entry's own TTLs.
    waitUntil(() -> assertThat(pair.a()).extracting(Cache.Entry::getValue).containsExactly("new"));
    assertThat(getHardMinutes(pair.a(), "k")).isEqualTo(5);
    assertThat(pair.a().inspect("k").softDeadline()).isBefore(Instant.now().plusSeconds(1));
  }

  @Test
  void refreshByEntryLoaderReplacesTheOptions() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("k", "empty", FIVE_MINUTES.withSoftTtl(Duration.ZERO));

    waitUntil(() -> assertThat(pair.b().getOrLoad("k", (_, _) -> "full")).isEqualTo("full"));

    assertThat(getHardMinutes(pair.a(), "k")).isEqualTo(NEVER);
  }

  @Test
  void callerDoesNotShareALoadWhoseOwnTtlHasEnded() {
    var cache = fixture.createCache(newConfig());
    cache.put("ready", "v");
    var expired = DEFAULTS.withHardTtl(Duration.ZERO);
    var loader = fixture.newBlockingPoint();
    var leader = supplyAsync(() -> cache.get("k", _ -> loader.blockThenReturn("first"), expired));
    loader.awaitBlocked();
    var follower = supplyAsync(() -> cache.get("k", _ -> "second", expired));
    assertThat(completesWithoutBlocking(follower)).isFalse();

    loader.release();

    assertThat(awaitResult(leader)).isEqualTo("first");
    assertThat(awaitResult(follower)).isEqualTo("second");
  }
}
