package dev.picket.quarkus.deployment;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.AsyncPicketCache;
import dev.picket.EntryOptions;
import dev.picket.MethodCache;
import dev.picket.quarkus.deployment.TaggedService.Order;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import javax.cache.CacheManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The tag annotations, and calls on a Vert.x event loop, with a proxy in front of Redis. */
class TagsTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** Keys of system properties, since Quarkus runs the tests in another class loader. */
  private static final String SUSPEND_REDIS = "test.redis.suspend";

  private static final String RESUME_REDIS = "test.redis.resume";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClass(TaggedService.class))
          .withConfiguration("quarkus.cache.type=picket\npicket.defaults.load-wait=10m");

  static {
    APP.setBeforeAllCustomizer(() -> {
      ProxiedServers proxies = Servers.sharedRedisAlone().proxied();
      proxies
          .settings(UUID.randomUUID().toString())
          .forEach((name, value) -> APP.overrideRuntimeConfigKey((String) name, (String) value));
      System.getProperties().put(SUSPEND_REDIS, (Runnable) proxies.redis()::blackhole);
      System.getProperties().put(RESUME_REDIS, (Runnable) proxies.redis()::heal);
      APP.setAfterAllCustomizer(() -> {
        System.getProperties().keySet().removeAll(List.of(SUSPEND_REDIS, RESUME_REDIS));
        proxies.close();
      });
    });
  }

  @Inject TaggedService service;
  @Inject CacheManager manager;
  @Inject Vertx vertx;

  private String tenant;

  @BeforeEach
  void waitUntilResultsAreStored() {
    tenant = UUID.randomUUID().toString();
    await()
        .pollDelay(Duration.ZERO)
        .atMost(TIMEOUT)
        .until(() ->
            service
                .find("ready" + tenant, () -> "first")
                .equals(service.find("ready" + tenant, () -> "next")));
  }

  @Test
  void invalidationRemovesOnlyTheEntriesWithItsTagFromAllCaches() throws Exception {
    readAll(tenant, "old");
    readAll("other" + tenant, "old");
    assertThat(readAll(tenant, "miss")).containsOnly("old");

    invalidateTenant();

    assertThat(readAll(tenant, "new")).containsOnly("new");
    assertThat(readAll(tenant, "miss")).containsOnly("new");
    assertThat(readAll("other" + tenant, "miss")).containsOnly("old");
  }

  @Test
  void resultSupersededByAnInvalidationIsNotServed() throws Exception {
    service.find(
        tenant,
        () -> {
          invalidateTenant();
          return "old";
        });

    assertMissThenHit();
  }

  @Test
  void nestedCachedMethodDoesNotInheritTags() throws Exception {
    service.find(tenant, () -> service.findUntagged("nested" + tenant, "old"));
    invalidateTenant();

    assertThat(service.findUntagged("nested" + tenant, "miss")).isEqualTo("old");
    assertMissThenHit();
  }

  @Test
  void methodThatAlsoInvalidatesAKeyStoresItsTags() throws Exception {
    service.replace(tenant, "old");
    callOnEventLoop(() -> service.evictAndFindUni(tenant, "old").subscribeAsCompletionStage())
        .join();
    assertThat(readAll(tenant, "miss")).containsExactly("old", "old", "miss");

    invalidateTenant();
    assertThat(readAll(tenant, "new")).containsOnly("new");
  }

  @Test
  void invalidationLastsUntilTheMethodThrows() throws Exception {
    getOrStore("old");
    Callable<?> failing =
        () -> {
          assertThat(getOrStore("read meanwhile")).isEqualTo("read meanwhile");
          throw new IOException("failed");
        };

    assertThatThrownBy(() -> service.update(new Order(tenant), failing)).hasMessage("failed");
    assertMissThenHit();
  }

  @Test
  void invalidationLastsUntilAUniCompletes() throws Exception {
    getOrStore("old");
    var body = new CompletableFuture<Object>();
    var result =
        service
            .updateUni(tenant, Uni.createFrom().completionStage(body))
            .subscribeAsCompletionStage();
    assertThat(getOrStore("read meanwhile")).isEqualTo("read meanwhile");
    callOnEventLoop(() -> body.complete("updated"));

    assertThat(result.join()).isEqualTo("updated");
    assertMissThenHit();
  }

  @Test
  void invalidationIsRepeatedWhenAMultiTerminates() throws Exception {
    Multi<Object> stream = service.updateAsStream(tenant, Multi.createFrom().item("updated"));
    getOrStore("read meanwhile");
    stream.collect().asList().await().atMost(TIMEOUT);

    assertMissThenHit();
  }

  @Test
  void tagPastTheLimitMakesTheMethodRunUncached() throws Exception {
    tenant = "x".repeat(EntryOptions.MAX_TAG_LENGTH);

    assertThat(readAll(tenant, "first")).containsOnly("first");
    assertThat(readAll(tenant, "second")).containsOnly("second");
    invalidateTenant();
  }

  @Test
  void hitOnAnEventLoopIsCompleteOnReturn() throws Exception {
    AsyncPicketCache<Object, Object> cache = openAsyncCache();
    callOnEventLoop(() -> startReads(cache, "stored")).forEach(CompletableFuture::join);

    // Repeated, since a read is no memory hit while a heartbeat is late.
    await()
        .pollDelay(Duration.ZERO)
        .untilAsserted(() ->
            assertThat(
                    callOnEventLoop(() ->
                        startReads(cache, "miss").stream()
                            .map(read -> read.getNow("pending"))
                            .toList()))
                .containsOnly("stored"));
  }

  @Test
  void eventLoopDoesNotWaitForASuspendedRedis() throws Exception {
    AsyncPicketCache<Object, Object> cache = openAsyncCache();
    var body = new CompletableFuture<Object>();
    Uni<Object> update = Uni.createFrom().completionStage(body);
    List<CompletableFuture<?>> results = new ArrayList<>();
    results.add(service.updateUni("earlier", update).subscribeAsCompletionStage());
    runCommand(SUSPEND_REDIS);
    try {
      callOnEventLoop(() -> {
        body.complete("value");
        results.addAll(startReads(cache, "value"));
        results.add(service.updateUni("later", update).subscribeAsCompletionStage());
        results.add(service.evictAndFindUni("evicted", "value").subscribeAsCompletionStage());
        return results.add(cache.put("other", "value").thenApply(_ -> "value"));
      });

      // A call that had waited for Redis would have timed out, and be complete.
      assertThat(callOnEventLoop(() -> results)).noneMatch(CompletableFuture::isDone);
    } finally {
      runCommand(RESUME_REDIS);
    }
    assertThat(results).<Object>map(CompletableFuture::join).containsOnly("value");
  }

  private static void runCommand(String name) {
    ((Runnable) System.getProperties().get(name)).run();
  }

  private AsyncPicketCache<Object, Object> openAsyncCache() {
    return MethodCache.of(manager, "direct").cache().async();
  }

  private List<CompletableFuture<Object>> startReads(
      AsyncPicketCache<Object, Object> cache, String value) {
    return List.of(
        service.findUni(tenant, value).subscribeAsCompletionStage(),
        service.findStage(tenant, value).toCompletableFuture(),
        cache.get(tenant, _ -> value));
  }

  private List<Object> readAll(String name, String value) throws Exception {
    return List.of(
        service.find(name, () -> value),
        callOnEventLoop(() -> service.findUni(name, value).subscribeAsCompletionStage()).join(),
        service.findStage(name, value).toCompletableFuture().join());
  }

  private void invalidateTenant() throws Exception {
    service.update(new Order(tenant), () -> null);
  }

  private Object getOrStore(String value) throws Exception {
    return service.find(tenant, () -> value);
  }

  private void assertMissThenHit() throws Exception {
    assertThat(getOrStore("reloaded")).isEqualTo("reloaded");
    assertThat(getOrStore("miss")).isEqualTo("reloaded");
  }

  private <T> T callOnEventLoop(Callable<T> call) throws Exception {
    var task = new FutureTask<>(call);
    vertx.getOrCreateContext().runOnContext(_ -> task.run());
    return task.get(TIMEOUT.toSeconds(), SECONDS);
  }
}
