package dev.picket.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.EntryReport;
import dev.picket.spring.ApplicationContexts.Mode;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NullValue;
import reactor.core.publisher.Flux;

/** The contracts of Spring's {@code Cache} and annotations, outside transactions. */
@Timeout(60)
@ParameterizedClass
@EnumSource(Mode.class)
class CacheContractTest {
  private static ApplicationContexts contexts;
  private static CachedService service;
  private static CachedService otherService;

  @Parameter Mode mode;
  private final String key = UUID.randomUUID().toString();

  @BeforeParameterizedClassInvocation
  static void startContexts(Mode mode) {
    contexts =
        ApplicationContexts.start(
            mode,
            CachedService.Application.class,
            "picket.caches.refreshing.soft-ttl=1ms",
            "picket.caches.refreshing.hard-ttl=1h");
    service = contexts.first().getBean(CachedService.class);
    otherService = contexts.second().getBean(CachedService.class);
  }

  @AfterParameterizedClassInvocation
  static void stopContexts() {
    contexts.close();
  }

  private Cache createEntryPastItsSoftTtl() {
    Cache cache = ApplicationContexts.getCache(contexts.first(), "refreshing");
    assertThat(cache.putIfAbsent(key, "first")).isNull();
    await()
        .pollDelay(Duration.ofMillis(5))
        .until(() ->
            ApplicationContexts.getNativeCache(cache).inspect(key).state()
                == EntryReport.State.PAST_SOFT_TTL);
    return cache;
  }

  @Test
  void putIfAbsentKeepsAnEntryThatIsDueForRefresh() {
    Cache cache = createEntryPastItsSoftTtl();

    assertThat(cache.putIfAbsent(key, "second").get()).isEqualTo("first");
    assertThat(cache.putIfAbsent(key, "third").get()).isEqualTo("first");
  }

  @Test
  void failedRefreshReturnsTheValidEntry() {
    Callable<String> failing =
        () -> {
          throw new IOException("The source is down");
        };

    assertThat(createEntryPastItsSoftTtl().get(key, failing)).isEqualTo("first");
  }

  @Test
  void nullValueMarkerIsANullResult() {
    Cache cache = ApplicationContexts.getCache(contexts.first(), "prices");
    cache.put(key, NullValue.INSTANCE);

    assertThat(cache.get(key).get()).isNull();
  }

  @Test
  void putSurvivesTheEvictionsOfItsOwnCall() throws Exception {
    service.evictAndPut(key, () -> "after evict");
    assertThat(otherService.find(key, () -> "ran")).isEqualTo("after evict");
    service.clearAndPut(key, () -> "after clear");
    assertThat(otherService.find(key, () -> "ran")).isEqualTo("after clear");
    service.refresh(key, () -> "refreshed");
    assertThat(otherService.find(key, () -> "ran")).isEqualTo("refreshed");
    service.put(
        key,
        () -> {
          ApplicationContexts.getCache(contexts.first(), "refreshing").clear();
          return "after another cache's clear";
        });
    assertThat(otherService.find(key, () -> "ran")).isEqualTo("after another cache's clear");
  }

  @Test
  void hitRespectsReturnTypeAndCondition() {
    service.findOptional(key, true, Optional.of("first"));
    service.findOptional(key + "empty", true, Optional.empty());
    service.findFlux(key + "flux", Flux.just("a", "b")).blockLast();

    assertThat(service.findOptional(key, true, Optional.of("ran"))).contains("first");
    assertThat(service.findOptional(key, false, Optional.of("ran"))).contains("ran");
    assertThat(service.findOptional(key + "empty", true, Optional.of("ran"))).isEmpty();
    assertThat(service.findFuture(key, CompletableFuture::new)).isCompletedWithValue("first");
    assertThat(service.findMono(key, () -> "ran").block()).isEqualTo("first");
    assertThat(service.findMono(key + "empty", () -> "ran").block()).isNull();
    assertThat(service.findFlux(key + "flux", Flux.just("ran")).toIterable())
        .containsExactly("a", "b");
  }

  @Test
  void twoPutsOfOneCallMayHaveOneKey() throws Exception {
    service.putTwice(key, key, "stored");

    assertThat(otherService.find(key, () -> "ran")).isEqualTo("stored");
  }

  @Test
  void putsNestedInClearingMethodAreStored() throws Exception {
    service.clearAndPut(key, () -> service.put("nested", () -> "reloaded"));

    assertThat(otherService.find("nested", () -> "ran")).isEqualTo("reloaded");
  }

  @Test
  void failedMethodEndsItsInvalidation() throws Exception {
    var failure = new IOException();
    assertThatThrownBy(() ->
            service.evictAndPut(
                key,
                () -> {
                  throw failure;
                }))
        .isSameAs(failure);

    otherService.find(key, () -> "first");
    assertThat(service.find(key, () -> "second")).isEqualTo("first");
  }

  @Test
  void concurrentPutsOfDistinctKeysAreAllStored() throws Exception {
    List<Callable<String>> calls =
        IntStream.range(0, 400)
            .<Callable<String>>mapToObj(index ->
                () -> {
                  service.put(key + index, () -> sleepAndReturn("stored"));
                  return otherService.find(key + index, () -> "lost");
                })
            .toList();

    try (var executor = Executors.newFixedThreadPool(16)) {
      assertThat(executor.invokeAll(calls)).map(Future::resultNow).containsOnly("stored");
    }
  }

  private static String sleepAndReturn(String result) throws InterruptedException {
    Thread.sleep(20);
    return result;
  }

  @Test
  void unserializableResultFailsNoCallAndIsCachedLocally() {
    var list = new ArrayList<>(List.of(1, 2, 3));
    Supplier<String> lambda = () -> "projection";
    Object projection =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Supplier.class},
            (_, method, arguments) -> method.invoke(lambda, arguments));
    List<Object> results =
        List.of(
            list.subList(0, 2),
            new HashMap<>(Map.of(1, 2)).keySet(),
            projection,
            Thread.currentThread(),
            contexts.first());

    for (Object result : results) {
      String resultKey = key + result.getClass();
      assertThat(service.findAny(resultKey, () -> result)).isSameAs(result);
      assertThat(service.findAnySync(resultKey + "sync", () -> result)).isSameAs(result);
      assertThat(service.findAny(result, () -> "as a key")).isEqualTo("as a key");
      if (mode == Mode.LOCAL) {
        assertThat(service.findAny(resultKey, () -> "ran")).isSameAs(result);
        assertThat(service.findAnySync(resultKey + "sync", () -> "ran")).isSameAs(result);
        assertThat(service.findAny(result, () -> "ran")).isEqualTo("as a key");
      }
    }
  }

  private record Connection(Thread owner) {}

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void resultThatCannotBeSharedIsReportedOnce(CapturedOutput output) {
    for (int index = 0; index < 3; index++) {
      service.findAny(key + index, () -> new Connection(Thread.currentThread()));
    }

    assertThat(output.getAll().lines().filter(line -> line.contains(Connection.class.getName())))
        .hasSize(mode == Mode.SHARED ? 1 : 0);
  }

  @Test
  void asynchronousMethodFillsBothOfItsCaches() {
    service.findFutureInTwoCaches(key, () -> completedFuture("value")).join();

    for (String name : List.of("prices", "offers")) {
      assertThat(ApplicationContexts.getCache(contexts.second(), name).get(key, String.class))
          .isEqualTo("value");
    }
  }
}
