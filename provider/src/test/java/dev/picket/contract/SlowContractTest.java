package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.getElapsedSince;
import static dev.picket.contract.support.AsyncCalls.repeatFor;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleepPastTtl;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newHardTtlPolicy;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.SoftHardExpiryPolicy;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.cache.expiry.AccessedExpiryPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests that take several seconds. Each runs in the three modes concurrently. */
@Timeout(120)
class SlowContractTest {

  @AfterAll
  static void closeManagers() {
    CacheFixture.closeCommonManagers();
  }

  private static void runInEachMode(Consumer<CacheFixture> test) {
    try (var local = new CacheFixture(Deployment.LOCAL);
        var shared = new CacheFixture(Deployment.TWO_INSTANCES);
        var redisAlone = new CacheFixture(Deployment.TWO_INSTANCES_REDIS_ALONE)) {
      shared.getManagerA();
      shared.getManagerB();
      redisAlone.getManagerA();
      redisAlone.getManagerB();
      var onRedisAlone = runAsync(() -> test.accept(redisAlone));
      var onLocal = runAsync(() -> test.accept(local));
      test.accept(shared);
      awaitResult(onLocal);
      awaitResult(onRedisAlone);
    }
  }

  @Test
  void loadedEntryIsRefreshedAtFourFifthsOfItsTtl() {
    runInEachMode(fixture -> {
      var pair =
          fixture.createPair(
              newConfig().setExpiryPolicyFactory(newHardTtlPolicy(Duration.ofSeconds(5))));
      long start = System.nanoTime();
      pair.a().get("k", _ -> "old");
      // Distinguishes a refresh from a load after expiry, during which containsKey is false.
      waitUntil(() ->
          assertThat(pair.b().get("k", _ -> pair.b().containsKey("k") ? "refreshed" : "missed"))
              .isNotEqualTo("old"));
      assertThat(getElapsedSince(start)).isGreaterThan(Duration.ofMillis(3990));
      assertThat(pair.a().get("k")).isEqualTo("refreshed");
    });
  }

  @Test
  void refreshRestartsBothTtls() {
    runInEachMode(fixture -> {
      var softTtl = Duration.ofMillis(1500);
      var hardTtl = softTtl.multipliedBy(2);
      var loader = new CountingLoader();
      var pair =
          fixture.createPair(
              newReadThroughConfig(loader)
                  .setExpiryPolicyFactory(SoftHardExpiryPolicy.factoryOf(softTtl, hardTtl)));
      pair.a().put("k", "old");
      long put = System.nanoTime();
      sleepPastTtl(softTtl);
      waitUntil(() -> assertThat(pair.b().get("k")).isEqualTo("loaded k"));
      repeatFor(SHORT_TTL, () -> pair.a().get("k"));
      assertThat(loader.getLoadCount()).isEqualTo(1);
      sleepPastTtl(hardTtl.minus(getElapsedSince(put)));
      assertThat(pair.a().containsKey("k")).isTrue();
    });
  }

  @Test
  void accessOnOneInstanceExtendsExpiryOnAllInstances() {
    runInEachMode(fixture -> {
      var accessTtl = Duration.ofSeconds(2);
      var pair =
          fixture.createPair(
              newConfig()
                  .setExpiryPolicyFactory(
                      AccessedExpiryPolicy.factoryOf(toJCacheDuration(accessTtl))));
      var listener = RecordingListener.registerOn(pair.a());
      pair.a().put("k", "v");
      repeatFor(accessTtl.plusSeconds(1), () -> assertThat(pair.b().get("k")).isEqualTo("v"));
      assertThat(pair.a().get("k")).isEqualTo("v");
      assertThat(listener.getEvents()).containsExactly("CREATED k v");
      waitUntil(() -> assertThat(pair.a().containsKey("k")).isFalse());
    });
  }

  @Test
  void loadLockOfBlockedLoaderExpires() {
    runInEachMode(fixture -> {
      var pair = fixture.createPair(newConfig(), "defaults.load-wait=200ms");
      var blockingPoint = fixture.newBlockingPoint();
      var blockedLoad =
          supplyAsync(() -> pair.a().get("k", _ -> blockingPoint.blockThenReturn("late")));
      blockingPoint.awaitBlocked();
      waitUntil(() -> {
        assertThat(pair.b().get("k", _ -> "fresh")).isEqualTo("fresh");
        assertThat(pair.b().containsKey("k")).isTrue();
      });
      blockingPoint.release();
      awaitResult(blockedLoad);
      assertThat(pair.a().get("k")).isEqualTo("fresh");
    });
  }

  @Test
  void tenThousandSlowLoadsDoNotDelayOtherKeys() {
    runInEachMode(fixture -> {
      int threadCount = 10_000;
      var cache = fixture.createCache(newConfig());
      var blockingPoint = fixture.newBlockingPoint();
      var loading = new AtomicInteger();
      var loads =
          supplyConcurrently(
              threadCount,
              i ->
                  cache.get(
                      "slow " + i,
                      _ -> {
                        loading.incrementAndGet();
                        return blockingPoint.blockThenReturn(null);
                      }));
      waitUntil(() -> assertThat(loading).hasValue(threadCount));

      awaitResult(
          runAsync(() -> {
            cache.put("written", "v");
            assertThat(cache.get("written")).isEqualTo("v");
            assertThat(cache.get("loaded", _ -> "v")).isEqualTo("v");
            assertThat(cache.containsKey("loaded")).isTrue();
          }));
      blockingPoint.release();
      assertThat(awaitResults(loads)).containsOnlyNulls();
    });
  }
}
