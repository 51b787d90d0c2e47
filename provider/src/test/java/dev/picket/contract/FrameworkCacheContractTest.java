package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketMetrics;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import dev.picket.spi.FrameworkCaches;
import dev.picket.spi.PicketProperties;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The caches of framework modules, outside transactions. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"LOCAL", "SHARED", "REDIS_ALONE"})
class FrameworkCacheContractTest extends AbstractContractTest {
  private static TransactionalCache openCache(CacheManager manager, String name) {
    var configuration = FrameworkCaches.createMethodConfiguration(manager, name);
    var cache = TransactionalCache.open(manager, name, configuration, TransactionSource.NONE);
    cache.put("joined", "yes");
    return cache;
  }

  private TransactionalCache openCache() {
    return openCache(fixture.getManagerA(), CacheFixture.newCacheName());
  }

  /** Returns the minutes until the entry expires, rounded up, or -1 if it never does. */
  private static long getTtlMinutes(TransactionalCache cache) {
    Instant deadline = cache.getNativeCache().inspect("joined").hardDeadline();
    return deadline == null ? -1 : Duration.between(Instant.now(), deadline).toMinutes() + 1;
  }

  @Test
  void sharedCacheDefaultsToOneHourTtl() {
    var manager =
        fixture.newManager(
            "caches.eternal.hard-ttl=none", "caches.set.hard-ttl=5m", "caches.soft.soft-ttl=2h");
    boolean local = deployment == Deployment.LOCAL;
    var configured =
        TransactionalCache.open(
            manager,
            "policy",
            CacheConfigs.newConfig()
                .setExpiryPolicyFactory(CacheConfigs.newHardTtlPolicy(Duration.ofMinutes(7))),
            TransactionSource.NONE);
    configured.put("joined", "yes");

    assertThat(getTtlMinutes(openCache(manager, "default"))).isEqualTo(local ? -1 : 60);
    assertThat(getTtlMinutes(openCache(manager, "soft"))).isEqualTo(local ? -1 : 240);
    assertThat(getTtlMinutes(openCache(manager, "eternal"))).isEqualTo(-1);
    assertThat(getTtlMinutes(openCache(manager, "set"))).isEqualTo(5);
    assertThat(getTtlMinutes(configured)).isEqualTo(7);
  }

  @Test
  void anyKeyOrResultIsCachedLocallyAndRunsUncachedIfItCannotBeShared() throws Exception {
    var manager = fixture.newManager();
    var registry = new SimpleMeterRegistry();
    new PicketMetrics(manager).bindTo(registry);
    var cache = openCache(manager, CacheFixture.newCacheName());
    Object unshareable = Thread.currentThread();
    boolean local = deployment == Deployment.LOCAL;

    assertThat(cache.call("called", () -> unshareable)).isSameAs(unshareable);
    cache.read("filled").fill(unshareable);
    cache.put("put", "old");
    cache.put("put", unshareable);
    assertThat(cache.call(unshareable, () -> "value")).isEqualTo("value");

    assertThat(registry.get("picket.cache.uncacheable.calls").functionCounter().count())
        .isEqualTo(local ? 0 : 4);
    for (Object key : List.of("called", "filled", "put", unshareable)) {
      assertThat(cache.read(key).isHit()).isEqualTo(local);
    }
    cache.evict(unshareable);
    assertThat(cache.read(unshareable).isHit()).isFalse();
    assertThat(cache.read("joined").isHit()).isTrue();
  }

  @Test
  void cacheExceptionOfTheMethodReachesTheCaller() {
    var failure = new CacheException("from the method");
    var runCount = new AtomicInteger();

    assertThatThrownBy(() ->
            openCache()
                .call(
                    "k",
                    () -> {
                      runCount.incrementAndGet();
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThat(runCount).hasValue(1);
  }

  @Test
  void asynchronousMethodStartsOnceOnItsCallersThread() {
    var cache = openCache();
    var threads = new ArrayList<Thread>();
    var result = new CompletableFuture<String>();
    var calls = new ArrayList<CompletableFuture<Object>>();
    for (int index = 0; index < 3; index++) {
      calls.add(
          cache.callAsync(
              "k",
              () -> {
                threads.add(Thread.currentThread());
                return result;
              }));
    }

    assertThat(threads).containsExactly(Thread.currentThread());
    calls.removeFirst().cancel(true);
    result.complete("value");
    assertThat(AsyncCalls.awaitResults(calls)).containsOnly("value");
    assertThat(cache.read("k").result()).isEqualTo("value");
  }

  @Test
  void asynchronousRunFromBeforeAnEvictionIsNeitherSharedNorStored() {
    var cache = openCache();
    var oldResult = new CompletableFuture<String>();
    var oldCall = cache.callAsync("k", () -> oldResult);
    cache.evict("k");

    assertThat(cache.callAsync("k", () -> CompletableFuture.completedFuture("new")))
        .isCompletedWithValue("new");
    oldResult.complete("old");
    assertThat(AsyncCalls.awaitResult(oldCall)).isEqualTo("old");
    assertThat(cache.read("k").result()).isEqualTo("new");
  }

  @Test
  void nonBlockingCallRunsOnAnotherThreadAndHitCompletesImmediately() {
    var cache = openCache();
    var blockingPoint = fixture.newBlockingPoint();
    var call =
        cache.callNonBlocking(
            "k", () -> CompletableFuture.completedFuture(blockingPoint.blockThenReturn("v")));
    blockingPoint.release();

    assertThat(AsyncCalls.awaitResult(call)).isEqualTo("v");
    AsyncCalls.waitUntil(
        () -> assertThat(cache.read("k").isHit() && cache.peek("k") != null).isTrue());
    assertThat(cache.callNonBlocking("k", CompletableFuture::new)).isCompletedWithValue("v");
  }

  @Test
  void onlyPicketPropertiesAreRead() {
    Map<String, Object> mixed = Map.of("picket.leases", false, "picketed.leases", "on");
    assertThat(PicketProperties.read(mixed.keySet(), mixed::get))
        .containsExactly(Map.entry("picket.leases", false));
  }
}
