package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.getElapsedSince;
import static dev.picket.contract.support.AsyncCalls.repeatFor;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleepPastTtl;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.ONE_HOUR;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.newHardTtlPolicy;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.newSoftTtlPolicy;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static javax.cache.expiry.Duration.ETERNAL;
import static javax.cache.expiry.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.picket.SoftHardExpiryPolicy;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import dev.picket.contract.support.RecordingWriter;
import dev.picket.contract.support.WriteOperation;
import io.micrometer.context.ContextRegistry;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.integration.CacheLoaderException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Hard and soft TTLs, and refresh between the two deadlines. */
@ParameterizedClass
@EnumSource(value = Deployment.class, names = "SHARED", mode = EnumSource.Mode.EXCLUDE)
class ExpiryContractTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();
  private final RecordingWriter writer = new RecordingWriter();

  @Test
  void noOperationReturnsEntryPastHardTtl() {
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(newHardTtlPolicy(SHORT_TTL)));
    var keys =
        Set.of("get", "contains", "lookup", "invoke", "replace", "remove", "add", "load", "rest");
    keys.forEach(key -> pair.a().put(key, "old"));
    var cache = pair.b();
    cache.getAll(keys);
    sleepPastTtl(SHORT_TTL);

    assertThat(cache.get("get")).isNull();
    assertThat(cache.containsKey("contains")).isFalse();
    assertThat(cache.lookup("lookup").value()).isNull();
    assertThat(cache.<Boolean>invoke("invoke", (entry, _) -> entry.exists())).isFalse();
    assertThat(cache.replace("replace", "new")).isFalse();
    assertThat(cache.getAndRemove("remove")).isNull();
    assertThat(cache.iterator().hasNext()).isFalse();
    assertThat(cache.putIfAbsent("add", "new")).isTrue();
    assertThat(cache.get("load", _ -> "new")).isEqualTo("new");
  }

  @Test
  void putEntryIsNotRefreshedWithoutExplicitSoftTtl() {
    var cache =
        fixture.createCache(
            newReadThroughConfig(loader)
                .setExpiryPolicyFactory(newHardTtlPolicy(Duration.ofMillis(600))));
    var loaderThread = new CompletableFuture<Thread>();
    loader.setLoadFunction(_ -> {
      loaderThread.complete(Thread.currentThread());
      return "loaded";
    });
    cache.put("k", "put");
    waitUntil(() -> assertThat(cache.get("k")).isEqualTo("loaded"));
    assertThat(awaitResult(loaderThread)).isSameAs(Thread.currentThread());
  }

  @Test
  void oneRefreshRunsPastSoftTtlAndBlocksNoReader() {
    var pair =
        fixture.createPair(
            withWriteThrough(newReadThroughConfig(loader), writer)
                .setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
    pair.a().put("k", "old");
    var listener = RecordingListener.registerOn(pair.b());
    var blockingPoint = fixture.newBlockingPoint();
    loader.setLoadFunction(_ -> blockingPoint.blockThenReturn("new"));
    sleepPastTtl(SHORT_TTL);

    assertThat(awaitResults(supplyConcurrently(20, i -> pair.selectCache(i).get("k"))))
        .containsOnly("old");
    blockingPoint.awaitBlocked();
    assertThat(
            awaitResults(
                supplyConcurrently(20, i -> pair.selectCache(i).getAll(Set.of("k")).get("k"))))
        .containsOnly("old");
    assertThat(loader.getLoadCount()).isEqualTo(1);

    blockingPoint.release();
    waitUntil(() -> assertThat(listener.getEvents()).contains("UPDATED k old>new"));
    assertThat(pair.a().get("k")).isEqualTo("new");
    assertThat(pair.b().get("k")).isEqualTo("new");
    assertThat(writer.getCalls()).containsExactly("write k old");
  }

  @Test
  void loaderPassedToGetRefreshesEntry() {
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
    pair.a().put("k", "old");
    var blockingPoint = fixture.newBlockingPoint();
    sleepPastTtl(SHORT_TTL);
    assertThat(pair.b().get("k", _ -> blockingPoint.blockThenReturn("new"))).isEqualTo("old");
    blockingPoint.awaitBlocked();
    blockingPoint.release();
    waitUntil(() -> assertThat(pair.a().get("k", _ -> "new")).isEqualTo("new"));
  }

  @Test
  void getAllTriggersRefresh() {
    var cache =
        fixture.createCache(
            newReadThroughConfig(loader).setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
    cache.put("k", "old");
    sleepPastTtl(SHORT_TTL);
    assertThat(cache.getAll(Set.of("k"))).containsEntry("k", "old");
    waitUntil(() -> assertThat(cache.getAll(Set.of("k"))).containsEntry("k", "loaded k"));
  }

  @Test
  void refreshThatLoadsNullRemovesEntry() {
    var pair =
        fixture.createPair(
            withWriteThrough(newReadThroughConfig(loader), writer)
                .setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
    var listener = RecordingListener.registerOn(pair.a());
    pair.a().put("k", "old");
    loader.setLoadFunction(_ -> null);
    sleepPastTtl(SHORT_TTL);
    assertThat(pair.b().get("k")).isEqualTo("old");
    listener.awaitEvents("CREATED k old", "REMOVED k old");
    assertThat(pair.a().containsKey("k")).isFalse();
    assertThat(writer.getCalls()).containsExactly("write k old");
  }

  @Test
  void failedRefreshKeepsOldValueAndBacksOff() {
    var pair =
        fixture.createPair(
            newReadThroughConfig(loader).setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
    pair.a().put("k", "old");
    loader.setLoadFunction(_ -> CountingLoader.throwInjectedException());
    sleepPastTtl(SHORT_TTL);
    var elapsed =
        repeatFor(
            Duration.ofMillis(700),
            () -> {
              assertThat(pair.a().get("k")).isEqualTo("old");
              assertThat(pair.b().get("k")).isEqualTo("old");
            });
    assertThat(loader.getLoadCount()).isLessThanOrEqualTo((int) elapsed.toSeconds() + 1);
    waitUntil(() -> assertThat(loader.getLoadCount()).isPositive());

    loader.setLoadFunction(_ -> "new");
    waitUntil(() -> assertThat(pair.b().get("k")).isEqualTo("new"));
  }

  @Test
  void failingLoaderDoesNotKeepValuePastHardTtl() {
    var hardTtl = Duration.ofMillis(500);
    var pair =
        fixture.createPair(
            newReadThroughConfig(loader)
                .setExpiryPolicyFactory(
                    SoftHardExpiryPolicy.factoryOf(Duration.ofMillis(1), hardTtl)));
    loader.setLoadFunction(_ -> CountingLoader.throwInjectedException());
    pair.a().put("k", "old");
    repeatFor(
        hardTtl.plusMillis(50),
        () -> {
          var _ = catchThrowable(() -> pair.b().get("k"));
        });
    assertThatThrownBy(() -> pair.b().get("k")).isInstanceOf(CacheLoaderException.class);
  }

  @ParameterizedTest
  @EnumSource
  void refreshSupersededByWriteIsNotStored(WriteOperation write) {
    var pair =
        fixture.createPair(
            newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(Duration.ofMillis(1))));
    var blockingPoint = fixture.newBlockingPoint();
    pair.a().put("k", "old");
    sleepPastTtl(Duration.ofMillis(1));
    assertThat(pair.a().get("k", _ -> blockingPoint.blockThenReturn("stale"))).isEqualTo("old");
    blockingPoint.awaitBlocked();
    write.apply(pair.b());
    blockingPoint.release();
    repeatFor(
        Duration.ofMillis(150),
        () ->
            assertThat(pair.a().<String>invoke("k", (entry, _) -> entry.getValue()))
                .isEqualTo(write.getExpectedValue()));
  }

  @Test
  void refreshRunsWithManagerClassLoader() throws IOException {
    try (var classLoader = new URLClassLoader(new URL[0], getClass().getClassLoader())) {
      var cache =
          fixture.createNamedCache(
              fixture.newManager(classLoader),
              CacheFixture.newCacheName(),
              newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
      var contextClassLoader = new CompletableFuture<ClassLoader>();
      cache.put("k", "old");
      sleepPastTtl(SHORT_TTL);
      cache.get(
          "k",
          _ -> {
            contextClassLoader.complete(Thread.currentThread().getContextClassLoader());
            return "new";
          });
      assertThat(awaitResult(contextClassLoader)).isSameAs(classLoader);
    }
  }

  @Test
  void withoutLoaderExactlyOneCallerGetsSoftMiss() {
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
    pair.a().put("k", "old");
    for (String value : List.of("old", "new")) {
      sleepPastTtl(SHORT_TTL);
      var values = awaitResults(supplyConcurrently(40, i -> pair.selectCache(i).get("k")));
      assertThat(Collections.frequency(values, null)).isEqualTo(1);
      assertThat(Collections.frequency(values, value)).isEqualTo(39);
      pair.b().put("k", "new");
    }
  }

  @Test
  void unfilledSoftMissIsRepeatedAfterLoadWait() {
    var pair =
        fixture.createPair(
            newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)),
            "defaults.load-wait=300ms");
    pair.a().put("k", "old");
    sleepPastTtl(SHORT_TTL);
    long start = System.nanoTime();
    assertThat(pair.a().get("k")).isNull();
    waitUntil(() -> assertThat(pair.b().get("k")).isNull());
    assertThat(getElapsedSince(start)).isBetween(Duration.ofMillis(290), Duration.ofSeconds(8));
  }

  @Test
  void hotEntryWithAccessExpiryIsRefreshed() {
    var cache =
        fixture.createCache(
            newReadThroughConfig(loader)
                .setExpiryPolicyFactory(AccessedExpiryPolicy.factoryOf(toJCacheDuration(ONE_HOUR))),
            "defaults.soft-ttl=300ms");
    cache.put("k", "old");
    waitUntil(() -> assertThat(cache.get("k")).isEqualTo("loaded k"));
  }

  @Test
  void accessThatShortensDeadlineAppliesToAllInstancesWithoutUpdateEvent() {
    var pair =
        fixture.createPair(
            withWriteThrough(newConfig(), writer)
                .setExpiryPolicyFactory(
                    newExpiryPolicy(() -> ETERNAL, () -> toJCacheDuration(SHORT_TTL), () -> null)));
    var listener = RecordingListener.registerOn(pair.a());
    pair.a().put("k", "v");
    assertThat(pair.b().get("k")).isEqualTo("v");
    sleepPastTtl(SHORT_TTL);
    assertThat(pair.a().containsKey("k")).isFalse();
    listener.awaitEvents("CREATED k v", "EXPIRED k v");
    assertThat(writer.getCalls()).containsExactly("write k v");
  }

  @Test
  void accessDoesNotShortenDeadlineOfConcurrentWrite() {
    var blockingPoint = fixture.newBlockingPoint();
    var accessCount = new AtomicInteger();
    var pair =
        fixture.createPair(
            newConfig()
                .setExpiryPolicyFactory(
                    newExpiryPolicy(
                        () -> ETERNAL,
                        () ->
                            accessCount.getAndIncrement() == 0
                                ? blockingPoint.blockThenReturn(ZERO)
                                : null,
                        () -> ETERNAL)));
    pair.a().put("k", "old");
    var read = supplyAsync(() -> pair.a().get("k"));
    blockingPoint.awaitBlocked();
    var write = runAsync(() -> pair.b().put("k", "new"));
    var _ = completesWithoutBlocking(write);
    blockingPoint.release();
    awaitResult(write);
    assertThat(awaitResult(read)).isIn("old", "new");
    assertThat(pair.a().get("k")).isEqualTo("new");
  }

  @Test
  void refreshWithoutExplicitSoftTtlRunsInTheCallersThread() {
    var tenant = new ThreadLocal<String>();
    var ttl = Duration.ofSeconds(3);
    var cache =
        fixture.createCache(
            newReadThroughConfig(loader).setExpiryPolicyFactory(newHardTtlPolicy(ttl)));
    loader.setLoadFunction(_ -> "of " + tenant.get());
    tenant.set("first");
    cache.getAll(Set.of("given", "failing", "a", "b"));
    sleepPastTtl(ttl.multipliedBy(4).dividedBy(5));
    tenant.set("second");

    assertThat(cache.get("failing", _ -> CountingLoader.throwInjectedException()))
        .isEqualTo("of first");
    assertThat(cache.get("given", _ -> "of " + tenant.get())).isEqualTo("of second");
    assertThat(cache.getAll(Set.of("a", "b")).values()).containsExactly("of second", "of second");
    assertThat(loader.getBatches()).hasSize(2);
  }

  @Test
  void backgroundRefreshHasTheCallersContext() {
    var tenant = new ThreadLocal<String>();
    ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", tenant);
    try {
      var cache =
          fixture.createCache(newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(SHORT_TTL)));
      cache.put("k", "old");
      sleepPastTtl(SHORT_TTL);
      tenant.set("acme");

      assertThat(cache.get("k", _ -> "of " + tenant.get())).isEqualTo("old");

      waitUntil(() ->
          assertThat(cache.<String>invoke("k", (entry, _) -> entry.getValue()))
              .isEqualTo("of acme"));
    } finally {
      ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    }
  }
}
