package dev.picket.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.Servers;
import jakarta.enterprise.context.Dependent;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheValue;
import javax.cache.configuration.CompleteConfiguration;
import org.jboss.weld.environment.se.WeldContainer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two containers that share their caches through real servers. */
@Timeout(60)
class CachedMethodsTest {
  private static WeldContainer containerA;
  private static WeldContainer containerB;
  private static CachedService serviceA;
  private static CachedService serviceB;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void startContainers() {
    Properties settings = Servers.shared().settings();
    settings.put("picket.defaults.load-wait", "5m");
    settings.put("picket.caches.stale.soft-ttl", "1ms");
    settings.put("picket.caches.stale.hard-ttl", "1h");
    containerA = WeldContainers.start(settings, CachedService.class, WritingService.class);
    containerB = WeldContainers.start(settings, CachedService.class);
    serviceA = awaitWritableService(containerA);
    serviceB = awaitWritableService(containerB);
  }

  private static CachedService awaitWritableService(WeldContainer container) {
    CachedService service = container.select(CachedService.class).get();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          service.put("ready", "stored");
          return service.find("ready", () -> "ran").equals("stored");
        });
    return service;
  }

  @AfterAll
  static void stopContainers() {
    containerA.close();
    containerB.close();
  }

  @Test
  void resultIsHitOnOtherInstanceUntilRemoved() throws Exception {
    record Product(String id) {}
    for (Object argument : new Object[] {key, null, new Product(key), new int[] {1, 2}}) {
      assertThat(serviceA.find(argument, () -> "first")).isEqualTo("first");
      assertThat(serviceB.find(argument, () -> "second")).isEqualTo("first");
      serviceA.remove(argument);
      assertThat(serviceB.find(argument, () -> "third")).isEqualTo("third");
    }
    serviceA.removeAll();
    assertThat(serviceB.find(key, () -> "fourth")).isEqualTo("fourth");
  }

  @Test
  void nullIsNotStoredAndEvictsOlderValue() throws Exception {
    assertThat(serviceA.find(key, () -> null)).isNull();
    assertThat(serviceB.find(key, () -> "second")).isEqualTo("second");
    serviceA.put(key, null);
    assertThat(serviceB.find(key, () -> "third")).isEqualTo("third");

    serviceA.findWithSoftTtl(key, () -> "old");
    Thread.sleep(20);
    assertThat(serviceA.findWithSoftTtl(key, () -> null)).isNull();
    assertThat(serviceB.findWithSoftTtl(key, () -> "new")).isEqualTo("new");
  }

  @Test
  void resultSupersededByRemovalIsNotStored() throws Exception {
    Callable<String> supersededBody =
        () -> {
          serviceB.remove(key);
          return "old";
        };

    assertThat(serviceA.find(key, supersededBody)).isEqualTo("old");
    assertThat(serviceA.find(key, () -> "after a miss")).isEqualTo("after a miss");
    serviceA.put(key, "old", supersededBody);
    assertThat(serviceA.find(key, () -> "after a put")).isEqualTo("after a put");
    serviceA.recompute(key, supersededBody);
    assertThat(serviceA.find(key, () -> "after skipGet")).isEqualTo("after skipGet");
  }

  @Test
  void putAndSkipGetReplaceTheEntry() throws Exception {
    serviceA.find(key, () -> "first");
    serviceA.put(key, "put");
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("put");
    assertThat(serviceA.recompute(key, () -> "recomputed")).isEqualTo("recomputed");
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("recomputed");
  }

  @Test
  void concurrentMissesRunTheMethodOnce() throws Exception {
    var callCount = new AtomicInteger();
    var result = new CompletableFuture<String>();
    Callable<String> body =
        () -> {
          callCount.incrementAndGet();
          return result.get();
        };
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var first = threads.submit(() -> serviceA.find(key, body));
      var second = threads.submit(() -> serviceB.find(key, body));
      try {
        await().during(Duration.ofMillis(200)).until(() -> callCount.get() == 1);
      } finally {
        result.complete("once");
      }

      assertThat(first.get()).isEqualTo("once");
      assertThat(second.get()).isEqualTo("once");
      assertThat(callCount).hasValue(1);
    }
  }

  @Test
  void pastTheSoftTtlOneCallRecomputesWhileOthersGetTheOldResult() throws Exception {
    serviceA.findWithSoftTtl(key, () -> "old");
    Thread.sleep(20);

    assertThat(
            serviceA.findWithSoftTtl(
                key, () -> serviceB.findWithSoftTtl(key, () -> "twice") + " to new"))
        .isEqualTo("old to new");
  }

  @Test
  void onlyMatchingExceptionsAreCached() throws Exception {
    assertThatThrownBy(() -> serviceA.find(key, createFailingBody(new IOException("plain"))))
        .hasMessage("plain");
    assertThatThrownBy(() ->
            serviceA.findWithExceptionCache(
                key, createFailingBody(new FileNotFoundException("not cached"))))
        .hasMessage("not cached");
    assertThatThrownBy(() ->
            serviceA.findWithExceptionCache(key, createFailingBody(new IOException("cached"))))
        .hasMessage("cached");

    assertThatThrownBy(() -> serviceB.findWithExceptionCache(key, () -> "ran"))
        .isInstanceOf(IOException.class)
        .hasMessage("cached");
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("ran");
  }

  @Test
  void throwingMethodWritesOnlyForMatchingExceptions() throws Exception {
    serviceA.put(key, "first");
    assertThatThrownBy(
        () -> serviceA.put(key, "no", createFailingBody(new FileNotFoundException())));
    assertThatThrownBy(
        () -> serviceA.put(key, "no", createFailingBody(new IllegalStateException())));
    assertThatThrownBy(() -> serviceA.remove(key, createFailingBody(new IllegalStateException())));
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("first");

    assertThatThrownBy(() -> serviceA.put(key, "second", createFailingBody(new IOException())));
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("second");
    assertThatThrownBy(() -> serviceA.remove(key, createFailingBody(new IOException())));
    assertThat(serviceB.find(key, () -> "ran")).isEqualTo("ran");
  }

  @Test
  void removalBeforeInvocationLastsUntilMethodReturns() throws Exception {
    serviceA.put(key, "old");

    assertThat(serviceA.removeFirst(key, () -> serviceB.find(key, () -> "ran"))).isEqualTo("ran");
    assertThat(serviceB.find(key, () -> "after the method")).isEqualTo("after the method");
    assertThat(serviceA.removeAllFirst(() -> serviceB.find(key, () -> "ran"))).isEqualTo("ran");
    assertThat(serviceB.find(key, () -> "after the second")).isEqualTo("after the second");
  }

  @Test
  void methodThatRemovesFirstStoresItsResult() throws Exception {
    serviceA.put(key, "old");

    assertThat(serviceA.replace(key, "new")).isEqualTo("new");
    assertThat(serviceB.find(key, () -> "miss")).isEqualTo("new");
  }

  /** A second bean, since Weld does not intercept a bean's calls to itself. */
  @Dependent
  @CacheDefaults(cacheName = "prices")
  static class WritingService {
    @CachePut
    void put(Object key, @CacheValue String value) {}

    @CacheRemove
    void remove(Object key) {}

    @CacheRemoveAll
    void removeAll() {}
  }

  @Test
  void methodMayWriteItsOwnKeyAndClearItsCache() throws Exception {
    WritingService writingService = containerA.select(WritingService.class).get();
    Callable<String> body =
        () -> {
          writingService.put(key, "put");
          writingService.remove(key);
          writingService.removeAll();
          return "old";
        };

    assertThat(serviceA.find(key, body)).isEqualTo("old");
    assertThat(serviceB.find(key, () -> "new")).isEqualTo("new");
  }

  @Test
  void keyOrResultThatCannotBeSharedRunsUncached() throws Exception {
    var object = new Object();
    assertThat(serviceA.findAny(key, object)).isSameAs(object);
    assertThat(serviceA.findAny(key, "next")).isEqualTo("next");

    serviceA.put(object, "put");
    assertThat(serviceA.find(object, () -> "ran")).isEqualTo("ran");
    assertThat(serviceA.find(object, () -> null)).isNull();
    serviceA.remove(object);
  }

  @Test
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  void defaultHardTtlIsOneHour() {
    CompleteConfiguration<Object, Object> configuration =
        containerA
            .select(CacheManager.class)
            .get()
            .getCache("prices")
            .getConfiguration(CompleteConfiguration.class);

    assertThat(configuration.getExpiryPolicyFactory().create().getExpiryForCreation())
        .isEqualTo(javax.cache.expiry.Duration.ONE_HOUR);
  }

  @Test
  void asyncMethodStartsOnCallersThreadAndItsValueIsStored() throws Exception {
    var value = new CompletableFuture<String>();
    var thread = new AtomicReference<Thread>();
    var result =
        serviceA.findAsync(
            key,
            () -> {
              thread.set(Thread.currentThread());
              return value;
            });
    assertThat(thread).hasValue(Thread.currentThread());
    value.complete("first");

    assertThat(result.get()).isEqualTo("first");
    assertThat(serviceB.findAsync(key, () -> completedFuture("miss")).get()).isEqualTo("first");
  }

  @Test
  void asyncMethodStoresOnlyMatchingExceptionsAndNoNull() throws Exception {
    assertThat(serviceA.findAsync(key, () -> completedFuture(null)).get()).isNull();
    assertThatThrownBy(() ->
            serviceA.findAsync(
                key,
                () -> {
                  throw new IllegalStateException("thrown");
                }))
        .hasMessage("thrown");
    assertThatThrownBy(serviceA.findAsync(key, () -> failedFuture(new IOException("cached")))::get)
        .hasRootCauseMessage("cached");

    assertThatThrownBy(serviceB.findAsync(key, () -> completedFuture("miss"))::get)
        .hasRootCauseMessage("cached");
  }

  @Test
  void asyncRemovalIsRepeatedWhenItsFutureCompletes() throws Exception {
    serviceA.put(key, "old");
    var update = new CompletableFuture<String>();
    var result = serviceA.removeAsync(key, update);
    assertThat(serviceB.find(key, () -> "before the update")).isEqualTo("before the update");
    update.complete("done");

    assertThat(result.toCompletableFuture().get()).isEqualTo("done");
    assertThat(serviceB.find(key, () -> "new")).isEqualTo("new");
  }

  @Test
  void methodsRunUncachedDuringScyllaOrRedisOutage() throws Exception {
    try (var proxies = Servers.shared().proxied();
        var container = WeldContainers.start(proxies.settings(key), CachedService.class)) {
      CachedService service = awaitWritableService(container);
      proxies.cql().cut();
      assertMethodsRun(service);
      proxies.redis().cut();
      assertMethodsRun(service);
    }
  }

  @Test
  void removalWithoutRedisReturnsOnlyOnceOtherInstancesMiss() throws Exception {
    try (var proxies = Servers.shared().proxied();
        var isolatedContainer = WeldContainers.start(proxies.settings(key), CachedService.class);
        var otherContainer =
            WeldContainers.start(Servers.shared().settings(key), CachedService.class)) {
      CachedService isolated = awaitWritableService(isolatedContainer);
      CachedService other = awaitWritableService(otherContainer);
      other.put(key, "old");
      proxies.redis().cut();
      assertThat(other.find(key, () -> "miss")).isEqualTo("old");

      isolated.remove(key);

      assertThat(other.find(key, () -> "new")).isEqualTo("new");
    }
  }

  private void assertMethodsRun(CachedService service) throws Exception {
    assertThat(service.findWithExceptionCache(key, () -> "ran")).isEqualTo("ran");
    assertThat(service.find(key, () -> null)).isNull();
    service.put(key, "put");
    service.remove("ready");
    service.removeAll();
    assertThat(service.find("ready", () -> "ran")).isEqualTo("ran");
  }

  private static Callable<String> createFailingBody(Exception failure) {
    return () -> {
      throw failure;
    };
  }
}
