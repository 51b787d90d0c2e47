package dev.picket.quarkus.deployment;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.quarkus.deployment.CachedService.Item;
import dev.picket.quarkus.deployment.CachedService.Sku;
import io.quarkus.arc.Arc;
import io.quarkus.cache.Cache;
import io.quarkus.cache.CacheName;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The tests that run in both local and shared mode. */
abstract class AbstractCachedMethodsTest {
  static final Duration TIMEOUT = Duration.ofSeconds(60);
  static final String SETTINGS =
      """
      picket.defaults.load-wait=10m
      picket.caches.soft.soft-ttl=1ms
      picket.caches.soft.hard-ttl=1h
      """;

  @Inject CachedService service;
  @Inject RequestId requestId;
  @Inject Vertx vertx;
  @Inject CacheManager manager;

  @CacheName("items")
  Cache items;

  String key;
  private CompletableFuture<Void> methodEntered;
  private CompletableFuture<Void> methodReleased;

  static QuarkusUnitTest createApplication(String settings) {
    return new QuarkusUnitTest()
        .withApplicationRoot(jar ->
            jar.addClasses(AbstractCachedMethodsTest.class, CachedService.class, RequestId.class))
        .withConfiguration("quarkus.cache.type=picket\n" + settings);
  }

  @BeforeEach
  void waitUntilResultsAreStored() {
    key = UUID.randomUUID().toString();
    methodEntered = new CompletableFuture<>();
    methodReleased = new CompletableFuture<>();
    await()
        .atMost(TIMEOUT)
        .until(() -> getOrStore("ready", "first").equals(getOrStore("ready", "next")));
  }

  @AfterEach
  void releaseBlockedMethods() {
    methodReleased.complete(null);
  }

  @Test
  void resultIsCachedUntilKeyOrCacheIsInvalidated() throws Exception {
    getOrStore(key, "old");
    getOrStore("other", "old");
    int first = service.countCall();
    assertThat(getOrStore(key, "new")).isEqualTo("old");

    service.update(key, () -> null);
    assertThat(getOrStore(key, "new")).isEqualTo("new");
    assertThat(getOrStore("other", "new")).isEqualTo("old");
    assertThat(service.countCall()).isEqualTo(first);

    service.invalidateAll();
    assertThat(getOrStore("other", "new")).isEqualTo("new");
    assertThat(service.countCall()).isEqualTo(first + 1);
  }

  @Test
  void compositeKeysAndValuesNeedNotBeSerializable() throws Exception {
    var item = new Item(new Sku(key), 3);
    service.find(new Sku(key), new String[] {"red"}, () -> item);

    assertThat(service.find(new Sku(key), new String[] {"red"}, () -> "miss"))
        .usingRecursiveComparison()
        .isEqualTo(item);
    assertThat(service.find(new Sku(key), new String[] {"blue"}, () -> "miss")).isEqualTo("miss");
  }

  @Test
  void nullResultIsCached() throws Exception {
    assertThat(awaitResult(service.findUni(key, () -> Uni.createFrom().nullItem()))).isNull();

    assertThat(getOrStore(key, "miss")).isNull();
    assertThat(awaitResult(service.findStage(key, completedFuture("miss")).toCompletableFuture()))
        .isNull();
  }

  @Test
  void exceptionPropagatesAndIsNotCached() throws Exception {
    var failure = new IOException();
    Callable<?> failing =
        () -> {
          throw failure;
        };

    assertThatThrownBy(() -> service.find(key, failing)).isSameAs(failure);
    assertThatThrownBy(
            () -> awaitResult(service.findUni(key, () -> Uni.createFrom().failure(failure))))
        .cause()
        .isSameAs(failure);
    assertThat(getOrStore(key, "good")).isEqualTo("good");
  }

  @Test
  void blockingMethodRunsOnCallerThread() throws Exception {
    assertThat(service.find(key, () -> Thread.currentThread().threadId()))
        .isEqualTo(Thread.currentThread().threadId());
  }

  @Test
  void resultSupersededByEvictionIsNotStored() throws Exception {
    Future<Object> blockedCall =
        startThread(() -> service.find(key, () -> blockUntilReleased("old")));
    awaitResult(methodEntered);
    service.update(key, () -> null);
    methodReleased.complete(null);

    assertThat(awaitResult(blockedCall)).isEqualTo("old");
    assertThat(getOrStore(key, "new")).isEqualTo("new");
  }

  @Test
  void readDuringUpdateIsNotServedAfterIt() throws Exception {
    service.update(key, () -> getOrStore(key, "old"));
    assertThat(getOrStore(key, "new")).isEqualTo("new");

    Uni<Object> reader = service.findUni(key, () -> Uni.createFrom().item("old"));
    assertThat(awaitResult(subscribeOnEventLoop(() -> service.updateUni(key, reader))))
        .isEqualTo("old");
    assertThat(getOrStore(key, "newer")).isEqualTo("newer");
  }

  @Test
  void methodThatInvalidatesAndCachesReplacesEntry() throws Exception {
    getOrStore(key, "old");
    service.replace(key, "new");

    assertThat(getOrStore(key, "miss")).isEqualTo("new");

    awaitResult(subscribeOnEventLoop(() -> service.replaceAsync(key, "from an event loop")));
    assertThat(getOrStore(key, "miss")).isEqualTo("from an event loop");
    awaitResult(service.replaceAsync(key, "from a worker"));
    assertThat(getOrStore(key, "miss")).isEqualTo("from a worker");
  }

  @Test
  void readDuringInvalidateAllIsNotStored() throws Exception {
    getOrStore(key, "old");
    service.updateAll(() -> {
      assertThat(awaitResult(startThread(() -> getOrStore(key, "before the update"))))
          .isEqualTo("before the update");
      return assertThat(getOrStore(key, "new")).isEqualTo("new");
    });
    assertThat(getOrStore(key, "newer")).isEqualTo("newer");

    Uni<Object> reader = service.findUni(key, () -> Uni.createFrom().item("old"));
    assertThat(awaitResult(subscribeOnEventLoop(() -> service.updateAllAsync(reader))))
        .isEqualTo("old");
    assertThat(getOrStore(key, "newest")).isEqualTo("newest");
  }

  @Test
  void invalidateAllClearsWhenItsMethodThrows() throws Exception {
    getOrStore(key, "old");
    Callable<?> failing =
        () -> {
          throw new IOException("after the update");
        };

    assertThatThrownBy(() -> service.updateAll(failing)).hasMessage("after the update");
    assertThat(getOrStore(key, "new")).isEqualTo("new");
    assertThat(getOrStore(key, "miss")).isEqualTo("new");
  }

  @Test
  void cancellationDoesNotEndInvalidation() throws Exception {
    var update = new CompletableFuture<Object>();
    service
        .updateUni(key, Uni.createFrom().completionStage(update))
        .subscribeAsCompletionStage()
        .cancel(false);
    getOrStore(key, "old");
    update.complete("done");

    assertThat(getOrStore(key, "new")).isEqualTo("new");
  }

  @Test
  void streamEvictsWhenItTerminates() throws Exception {
    Uni<Object> reader = service.findUni(key, () -> Uni.createFrom().item("old"));
    awaitResult(service.updateAsStream(key, reader.toMulti()).collect().asList());

    assertThat(getOrStore(key, "new")).isEqualTo("new");
  }

  @Test
  void asyncMethodsStartOnTheCallersThread() throws Exception {
    long expected = Thread.currentThread().threadId();
    Supplier<Object> threadId = () -> Thread.currentThread().threadId();

    assertThat(awaitResult(service.findUni(key, () -> Uni.createFrom().item(threadId))))
        .isEqualTo(expected);
    assertThat(service.findFuture(key + "future", () -> completedFuture(threadId.get())))
        .isCompletedWithValue(expected);
  }

  @Test
  void methodMayEvictItsOwnKey() throws Exception {
    Callable<?> body =
        () -> {
          service.update(key, () -> null);
          service.invalidateAll();
          return "old";
        };

    assertThat(service.find(key, body)).isEqualTo("old");
    assertThat(getOrStore(key, "new")).isEqualTo("new");
  }

  @Test
  void pastTheSoftTtlOneCallerRecomputesAndTheOthersGetTheOldResult() throws Exception {
    service.findWithSoftTtl(key, () -> "old");
    Future<Object> refreshingCall =
        startThread(() -> {
          await()
              .atMost(TIMEOUT)
              .until(() ->
                  service.findWithSoftTtl(key, () -> blockUntilReleased("new")).equals("new"));
          return "new";
        });
    awaitResult(methodEntered);

    assertThat(service.findWithSoftTtl(key, () -> "second")).isEqualTo("old");
    methodReleased.complete(null);
    awaitResult(refreshingCall);
  }

  @Test
  void lockTimeoutEndsTheWaitForAnotherCaller() throws Exception {
    Future<Object> blockedCall =
        startThread(() -> service.findWithLockTimeout(key, () -> blockUntilReleased("slow")));
    awaitResult(methodEntered);

    assertThat(awaitResult(startThread(() -> service.findWithLockTimeout(key, () -> "own"))))
        .isEqualTo("own");
    assertThat(blockedCall).isNotDone();
  }

  @Test
  void eventLoopSharesInFlightLoadWithoutBlocking() throws Exception {
    Future<Object> blockedCall =
        startThread(() -> service.find(key, () -> blockUntilReleased("first")));
    awaitResult(methodEntered);

    var annotated =
        subscribeOnEventLoop(() -> service.findUni(key, () -> Uni.createFrom().item("own")));
    var programmatic = subscribeOnEventLoop(() -> items.get(key, _ -> "own"));
    methodReleased.complete(null);

    assertThat(List.of(awaitResult(blockedCall), awaitResult(annotated), awaitResult(programmatic)))
        .containsOnly("first");
  }

  @Test
  void eventLoopWaitsForLockWithoutBlocking() throws Exception {
    var _ =
        startThread(
            () -> manager.getCache("items").invoke(key, (_, _) -> blockUntilReleased("locked")));
    awaitResult(methodEntered);

    var eviction = subscribeOnEventLoop(() -> items.invalidate(key));
    assertThat(eviction).isNotDone();
    methodReleased.complete(null);
    awaitResult(eviction);
  }

  @Test
  void uniFromEventLoopKeepsThreadAndRequestContext() throws Exception {
    Supplier<String> contextDescription =
        () -> Thread.currentThread().getName() + " " + requestId.getValue();
    var descriptions =
        subscribeOnEventLoop(() -> {
          Arc.container().requestContext().activate();
          String caller = contextDescription.get();
          return service
              .findUni(key, () -> Uni.createFrom().item(contextDescription.get()))
              .map(method -> List.of(caller, method, contextDescription.get()));
        });

    assertThat(awaitResult(descriptions)).containsOnly(awaitResult(descriptions).getFirst());
  }

  @Test
  void uniFromWorkerKeepsRequestContextAndAvoidsEventLoop() throws Exception {
    Supplier<String> contextDescription =
        () -> Context.isOnEventLoopThread() + " " + requestId.getValue();
    Callable<List<Object>> request =
        () -> {
          Arc.container().requestContext().activate();
          String caller = contextDescription.get();
          return awaitResult(
              service
                  .findUni(key, () -> Uni.createFrom().item(contextDescription.get()))
                  .map(method -> List.of(caller, method, contextDescription.get())));
        };

    var descriptions =
        awaitResult(
            createContext()
                .executeBlocking(request, false)
                .toCompletionStage()
                .toCompletableFuture());
    assertThat(descriptions).containsOnly(descriptions.getFirst());
  }

  @Test
  void uniRunsOncePerSubscription() throws Exception {
    getOrStore(key, "old");
    Uni<String> read = items.get(key, _ -> "new");
    Uni<Void> eviction = items.invalidate(key);

    assertThat(awaitResult(read)).isEqualTo("old");
    awaitResult(eviction);
    assertThat(awaitResult(read)).isEqualTo("new");
  }

  @Test
  void invalidateIfEvictsOnlyMatchingKeys() throws Exception {
    getOrStore(new Sku(key), "old");
    getOrStore(key, "old");

    awaitResult(items.invalidateIf(Sku.class::isInstance));

    assertThat(getOrStore(new Sku(key), "new")).isEqualTo("new");
    assertThat(getOrStore(key, "new")).isEqualTo("old");
  }

  @Test
  void injectedManagerSharesCachesAndCreatesOthers() throws Exception {
    getOrStore(key, "result");
    assertThat(manager.getCache("items").get(key)).isEqualTo("result");

    var stock = manager.createCache(key, new MutableConfiguration<Sku, Item>());
    var item = new Item(new Sku("a"), 3);
    stock.put(item.sku, item);
    item.stock = 0;
    assertThat(stock.get(new Sku("a")).stock).isEqualTo(3);
  }

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  Duration getCreationExpiry(String cacheName) {
    CompleteConfiguration<Object, Object> configuration =
        manager.getCache(cacheName).getConfiguration(CompleteConfiguration.class);
    var expiry = configuration.getExpiryPolicyFactory().create().getExpiryForCreation();
    return Duration.ofMillis(expiry.getAdjustedTime(0));
  }

  Object getOrStore(Object key, Object onMiss) throws Exception {
    return service.find(key, () -> onMiss);
  }

  private <T> T blockUntilReleased(T result) {
    methodEntered.complete(null);
    methodReleased.join();
    return result;
  }

  /** Returns once the subscribing task has returned, and so no longer occupies the event loop. */
  private <T> Future<T> subscribeOnEventLoop(Supplier<Uni<T>> call) throws Exception {
    var subscribed = new FutureTask<>(() -> call.get().subscribeAsCompletionStage());
    createContext().runOnContext(_ -> subscribed.run());
    return awaitResult(subscribed);
  }

  private Context createContext() {
    return VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
  }

  private static <T> Future<T> startThread(Callable<T> call) {
    var task = new FutureTask<>(call);
    Thread.ofPlatform().daemon().start(task);
    return task;
  }

  static <T> T awaitResult(Uni<T> uni) throws Exception {
    return awaitResult(uni.subscribeAsCompletionStage());
  }

  private static <T> T awaitResult(Future<T> future) throws Exception {
    return future.get(TIMEOUT.toSeconds(), SECONDS);
  }
}
