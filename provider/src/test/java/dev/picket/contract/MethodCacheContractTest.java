package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.Deployment;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The behaviour of {@link MethodCache}, which backs the cached methods of frameworks. */
@ParameterizedClass
@EnumSource(Deployment.class)
class MethodCacheContractTest extends AbstractContractTest {
  private MethodCache a;
  private MethodCache b;

  private void openCaches(MutableConfiguration<String, String> configuration) {
    var caches = fixture.createPair(configuration);
    a = caches.a().unwrap(MethodCache.class);
    b = caches.b().unwrap(MethodCache.class);
  }

  private static Object callMethod(MethodCache cache, Callable<Object> method) {
    try {
      return cache.call("k", method);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void rejectedResultRemovesOldResult() {
    openCaches(CacheConfigs.newConfig());
    a.put("k", "old");

    a.put("k", Thread.currentThread());

    assertThat(b.read("k").isHit()).isFalse();
  }

  @Test
  void nullResultIsHit() {
    openCaches(CacheConfigs.newConfig());

    assertThat(callMethod(a, () -> null)).isNull();
    assertThat(callMethod(b, () -> "again")).isNull();
    assertThat(b.read("k").isHit()).isTrue();
  }

  @Test
  void declaredCacheIsCreatedOnceWithGivenConfiguration() {
    var manager = fixture.newManager("caches.declared.hard-ttl=1h");
    var cache =
        MethodCache.of(
                manager, "declared", CacheConfigs.newConfig().setTypes(String.class, String.class))
            .cache();

    assertThat(manager.getCache("declared", String.class, String.class)).isSameAs(cache);
    assertThat(MethodCache.of(manager, "declared").cache()).isSameAs(cache);
  }

  @Test
  void sequentialPutsAreStored() {
    openCaches(CacheConfigs.newConfig());
    a.put("k", "first");

    for (String result : new String[] {"second", "third"}) {
      a.put("k", result, a.cache().mark());
      assertThat(b.read("k").result()).isEqualTo(result);
    }
  }

  @Test
  void putSupersededByEvictionEvicts() {
    openCaches(CacheConfigs.newConfig());
    var startMark = a.cache().mark();
    b.evict("k");
    b.read("k").fill("loaded meanwhile");

    a.put("k", "late", startMark);
    assertThat(b.read("k").isHit()).isFalse();
  }

  @Test
  void laterOfTwoOverlappingPutsEvicts() {
    openCaches(CacheConfigs.newConfig());
    b.put("k", "first");
    // Advances the position of a, and so its mark, past the first put.
    a.put("unrelated", "v");
    var startMark = a.cache().mark();
    b.put("k", "quick", b.cache().mark());
    assertThat(a.read("k").result()).isEqualTo("quick");

    a.put("k", "late", startMark);
    assertThat(b.read("k").isHit()).isFalse();
  }

  @Test
  void checkedExceptionReachesCallerUnwrapped() {
    openCaches(CacheConfigs.newConfig());
    var failure = new IOException();
    Callable<Object> method =
        () -> {
          throw failure;
        };

    assertThatThrownBy(() -> a.call("k", method)).isSameAs(failure);
    assertThat(a.callAsync("k", () -> CompletableFuture.failedFuture(failure)).handle((_, e) -> e))
        .succeedsWithin(CacheConfigs.ONE_HOUR)
        .isSameAs(failure);
  }

  @Test
  void concurrentMissesRunTheMethodOnce() {
    openCaches(CacheConfigs.newConfig());
    var runCount = new AtomicInteger();
    var result = new CompletableFuture<String>();
    var calls =
        AsyncCalls.supplyConcurrently(
            20,
            i ->
                (i % 2 == 0 ? a : b)
                    .callAsync(
                        "k",
                        () -> {
                          runCount.incrementAndGet();
                          return result;
                        })
                    .join());

    assertThat(AsyncCalls.completesWithoutBlocking(calls.getFirst())).isFalse();
    result.complete("v");
    assertThat(AsyncCalls.awaitResults(calls)).containsOnly("v");
    assertThat(runCount).hasValue(1);
  }

  @Test
  void evictIfRemovesMatchingKeysAndSupersedesRunningMethod() {
    openCaches(CacheConfigs.newConfig());
    a.put("kept", "v");
    a.put("killed", "v");
    var blockingPoint = fixture.newBlockingPoint();
    var running =
        AsyncCalls.supplyAsync(() -> callMethod(a, () -> blockingPoint.blockThenReturn("old")));
    blockingPoint.awaitBlocked();

    b.evictIf(key -> !key.equals("kept"));
    blockingPoint.release();

    assertThat(AsyncCalls.awaitResult(running)).isEqualTo("old");
    assertThat(a.read("k").isHit()).isFalse();
    assertThat(a.read("killed").isHit()).isFalse();
    assertThat(a.read("kept").result()).isEqualTo("v");
  }

  @Test
  void resultOfMethodThatEvictsItsOwnKeyIsNotStored() {
    openCaches(CacheConfigs.newConfig());
    for (Runnable eviction : new Runnable[] {() -> a.evict("k"), a::clear}) {
      Callable<Object> method =
          () -> {
            eviction.run();
            return "v";
          };

      assertThat(callMethod(a, method)).isEqualTo("v");
      assertThat(b.read("k").isHit()).isFalse();
    }
  }

  @Test
  void oneCallerRecomputesInItsOwnThreadPastSoftTtl() {
    openCaches(
        CacheConfigs.newConfig()
            .setExpiryPolicyFactory(CacheConfigs.newSoftTtlPolicy(CacheConfigs.SHORT_TTL)));
    a.put("k", "old");
    AsyncCalls.sleepPastTtl(CacheConfigs.SHORT_TTL);
    var blockingPoint = fixture.newBlockingPoint();
    var refresher =
        AsyncCalls.supplyAsync(() -> {
          Thread caller = Thread.currentThread();
          return callMethod(
              a,
              () ->
                  blockingPoint.blockThenReturn(
                      caller.equals(Thread.currentThread()) ? "new" : "moved"));
        });
    blockingPoint.awaitBlocked();

    assertThat(callMethod(a, () -> "second")).isEqualTo("old");
    assertThat(callMethod(b, () -> "second")).isEqualTo("old");
    blockingPoint.release();
    assertThat(AsyncCalls.awaitResult(refresher)).isEqualTo("new");
  }

  @Test
  void oneReadMissesAndMayFillPastSoftTtl() {
    openCaches(
        CacheConfigs.newConfig()
            .setExpiryPolicyFactory(CacheConfigs.newSoftTtlPolicy(CacheConfigs.SHORT_TTL)));
    a.put("k", "old");
    AsyncCalls.sleepPastTtl(CacheConfigs.SHORT_TTL);

    var refresher = a.read("k");
    assertThat(refresher.isHit()).isFalse();
    assertThat(b.read("k").result()).isEqualTo("old");
    refresher.fill("new");
    assertThat(callMethod(b, () -> "new")).isEqualTo("new");
  }
}
