package dev.picket.spring;

import static dev.picket.spring.CacheableVariant.callOnOtherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.time.Duration;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;

/** Two application contexts that share their caches through real servers. */
@Timeout(60)
class CachedMethodsTest {
  private static ConfigurableApplicationContext contextA;
  private static ConfigurableApplicationContext contextB;
  private static CachedService serviceA;
  private static CachedService serviceB;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void startContexts() {
    Properties settings = Servers.shared().settings();
    contextA = startContext(settings);
    contextB = startContext(settings);
    serviceA = contextA.getBean(CachedService.class);
    serviceB = contextB.getBean(CachedService.class);
  }

  private static ConfigurableApplicationContext startContext(Properties settings) {
    return ApplicationContexts.startContext(CachedService.Application.class, settings);
  }

  @AfterAll
  static void stopContexts() {
    contextA.close();
    contextB.close();
  }

  @ParameterizedTest
  @EnumSource
  void resultIsHitOnOtherInstanceUntilEvicted(CacheableVariant variant) throws Exception {
    assertThat(variant.call(serviceA, key, () -> "first")).isEqualTo("first");
    assertThat(variant.call(serviceB, key, () -> "second")).isEqualTo("first");
    assertThat(variant.call(serviceB, key, () -> "second")).isEqualTo("first");
    serviceA.evict(key);
    assertThat(variant.call(serviceB, key, () -> "third")).isEqualTo("third");
  }

  @ParameterizedTest
  @EnumSource
  void nullResultIsCached(CacheableVariant variant) throws Exception {
    assertThat(variant.call(serviceA, key, () -> null)).isNull();
    assertThat(variant.call(serviceB, key, () -> "again")).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void resultSupersededByEvictionIsNotStored(CacheableVariant variant) throws Exception {
    assertThat(variant.call(serviceA, key, createBodyThatEvicts(() -> serviceB.evict(key))))
        .isEqualTo("old");
    assertThat(variant.call(serviceA, key, () -> "new")).isEqualTo("new");
  }

  @Test
  void resultSupersededByEvictAllIsNotStored() throws Exception {
    serviceA.find("other", () -> "old");
    serviceA.find(key, createBodyThatEvicts(serviceB::evictAll));

    assertThat(serviceA.find(key, () -> "new")).isEqualTo("new");
    assertThat(serviceA.find("other", () -> "new")).isEqualTo("new");
  }

  @Test
  void laterMissOfSameKeyDoesNotValidateEarlierFill() throws Exception {
    serviceA.find(
        key,
        () -> {
          serviceB.evict(key);
          serviceA.find(key, () -> "excluded");
          return "old";
        });

    assertThat(serviceA.find(key, () -> "new")).isEqualTo("new");
  }

  @Test
  void putReplacesEntryUnlessSupersededByEviction() throws Exception {
    serviceA.find(key, () -> "first");
    serviceA.put(key, () -> "second");
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("second");

    serviceA.put(key, createBodyThatEvicts(() -> serviceB.evict(key)));
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("ran");
  }

  @ParameterizedTest
  @EnumSource
  void exceptionPropagatesAndDoesNotAffectLaterPut(CacheableVariant variant) throws Exception {
    var failure = new IOException();
    Callable<String> failing =
        () -> {
          throw failure;
        };
    assertThatThrownBy(() -> variant.call(serviceA, key, failing)).isSameAs(failure);

    serviceB.evict(key);
    getCache(contextA).put(key, "put");
    assertThat(variant.call(serviceB, key, () -> "ran")).isEqualTo("put");
  }

  @Test
  void resultExcludedByUnlessDoesNotAffectLaterPut() throws Exception {
    serviceA.find(key, () -> "excluded");
    assertThat(getCache(contextB).get(key)).isNull();

    serviceB.evict(key);
    getCache(contextA).put(key, "put");
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("put");
  }

  @ParameterizedTest
  @EnumSource(names = {"SYNC", "SYNC_FUTURE"})
  void concurrentMissesRunASyncMethodOnce(CacheableVariant variant) {
    var callCount = new AtomicInteger();
    var result = new CompletableFuture<String>();
    Callable<String> body =
        () -> {
          callCount.incrementAndGet();
          return result.get();
        };
    var first = callOnOtherThread(() -> variant.call(serviceA, key, body));
    await().until(() -> callCount.get() == 1);
    var second = callOnOtherThread(() -> variant.call(serviceB, key, body));
    await().during(Duration.ofMillis(200)).until(() -> callCount.get() == 1);

    result.complete("once");
    assertThat(first.join()).isEqualTo("once");
    assertThat(second.join()).isEqualTo("once");
    assertThat(callCount).hasValue(1);
  }

  @Test
  void programmaticOperationsFollowCacheContract() {
    Cache cache = getCache(contextA);

    assertThat(cache.putIfAbsent(key, null)).isNull();
    assertThat(getCache(contextB).putIfAbsent(key, "late").get()).isNull();
    cache.evictIfPresent(key);
    assertThat(cache.get(key, String.class)).isNull();
    assertThat(cache.putIfAbsent(key, "v")).isNull();
    assertThat(cache.get(key, String.class)).isEqualTo("v");
    assertThatThrownBy(() -> cache.get(key, Long.class)).isInstanceOf(IllegalStateException.class);
    cache.invalidate();
    assertThat(cache.get(key)).isNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"DEFAULT", "SYNC"})
  void pastTheSoftTtlOneCallRecomputesWhileOthersGetTheOldResult(CacheableVariant variant)
      throws Exception {
    Properties settings = new Properties();
    settings.putAll(contextA.getBean(javax.cache.CacheManager.class).getProperties());
    settings.put("picket.caches.prices.soft-ttl", "1ms");
    settings.put("picket.caches.prices.hard-ttl", "1h");
    try (var context = startContext(settings)) {
      CachedService service = context.getBean(CachedService.class);
      getCache(context).put(key, "old");
      Thread.sleep(20);

      String result =
          variant.call(
              service,
              key,
              () ->
                  callOnOtherThread(() -> variant.call(serviceB, key, () -> "twice")).get()
                      + " to new");
      assertThat(result).isEqualTo("old to new");
    }
  }

  @Test
  void methodsRunUncachedDuringScyllaOrRedisOutage() throws Exception {
    try (ProxiedServers proxies = Servers.shared().proxied();
        var context = startContext(proxies.settings(key))) {
      CachedService service = context.getBean(CachedService.class);
      service.put("ready", () -> "stored");
      proxies.cql().cut();
      assertMethodsRun(service, "without Scylla");
      proxies.redis().cut();
      assertMethodsRun(service, "without either");
      assertThatThrownBy(() -> getCache(context).putIfAbsent(key, "unconfirmed"))
          .isInstanceOf(CacheException.class);
    }
  }

  private static void assertMethodsRun(CachedService service, String outage) throws Exception {
    for (CacheableVariant variant : CacheableVariant.values()) {
      assertThat(variant.call(service, outage + variant, () -> "ran")).isEqualTo("ran");
    }
    assertThat(service.put(outage, () -> "ran")).isEqualTo("ran");
    assertThat(service.evictAndPut(outage, () -> "ran")).isEqualTo("ran");
    assertThat(service.clearAndPut(outage, () -> "ran")).isEqualTo("ran");
    service.evict("ready");
    service.evictAll();
    assertThat(service.find("ready", () -> "ran")).isEqualTo("ran");
  }

  private static Callable<String> createBodyThatEvicts(Runnable eviction) {
    return () -> {
      eviction.run();
      return "old";
    };
  }

  private static Cache getCache(ConfigurableApplicationContext context) {
    return context.getBean(CacheManager.class).getCache("prices");
  }
}
