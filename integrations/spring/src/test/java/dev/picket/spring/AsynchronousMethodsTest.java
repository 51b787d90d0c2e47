package dev.picket.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.spring.ApplicationContexts.Mode;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import io.micrometer.context.ContextRegistry;
import io.netty.util.concurrent.DefaultEventExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Methods that return a future or a publisher, with shared caches. */
@Timeout(60)
class AsynchronousMethodsTest {
  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
  private static ApplicationContexts contexts;
  private static CachedService service;
  private static CachedService otherService;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void startContexts() {
    ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
    contexts = ApplicationContexts.start(Mode.SHARED, CachedService.Application.class);
    service = contexts.first().getBean(CachedService.class);
    otherService = contexts.second().getBean(CachedService.class);
  }

  @AfterAll
  static void stopContexts() {
    ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    contexts.close();
  }

  private static String getCached(String cacheName, String key) {
    return ApplicationContexts.getCache(contexts.second(), cacheName).get(key, String.class);
  }

  @Test
  void methodRunsOnItsCallersThread() {
    List<Thread> threads = new ArrayList<>();
    Supplier<CompletableFuture<String>> body =
        () -> {
          threads.add(Thread.currentThread());
          return completedFuture("value");
        };

    service.findFuture(key + 1, body).join();
    service.findFutureSync(key + 2, body).join();
    service.findMono(key + 3, () -> body.get().join()).block();

    assertThat(threads).hasSize(3).containsOnly(Thread.currentThread());
  }

  @ParameterizedTest
  @ValueSource(strings = {"reactor", "netty"})
  void eventLoopDoesNotWaitForRedisAndItsContextReachesTheMethod(String library) throws Exception {
    var nettyLoop = new DefaultEventExecutor();
    Executor eventLoop = library.equals("netty") ? nettyLoop : Schedulers.single()::schedule;
    Supplier<CompletableFuture<String>> body = () -> completedFuture(TENANT.get());
    try (ProxiedServers proxies = Servers.shared().proxied();
        var context =
            ApplicationContexts.startContext(
                CachedService.Application.class, proxies.settings(key))) {
      CachedService proxied = context.getBean(CachedService.class);
      Supplier<List<CompletableFuture<String>>> calls =
          () -> {
            TENANT.set("acme");
            try {
              return List.of(
                  proxied.findFuture("plain", body),
                  proxied.findFutureSync("sync", body),
                  proxied.findFutureInTwoCaches("both", body),
                  proxied.putFuture("put", body),
                  proxied.evictAndPutFuture("evict and put", body),
                  proxied.evictMono("evict", Mono.just("acme")).toFuture(),
                  proxied.evictBeforeMono("evict before", Mono.just("acme")).toFuture());
            } finally {
              TENANT.remove();
            }
          };
      proxies.redis().blackhole();

      var results = CompletableFuture.supplyAsync(calls, eventLoop).get(20, SECONDS);
      // A call that had waited for Redis would have timed out, and be complete.
      assertThat(results).noneMatch(CompletableFuture::isDone);
      proxies.redis().heal();
      assertThat(results).map(CompletableFuture::join).containsOnly("acme");
    } finally {
      nettyLoop.shutdownGracefully(0, 0, SECONDS).sync();
    }
  }

  @Test
  void resultOnAnEventLoopCompletesOnlyAfterItsWrites() {
    ApplicationContexts.getCache(contexts.second(), "prices").put(key + "evict", "old");
    Supplier<CompletableFuture<String>> body = () -> completedFuture("value");
    List<Supplier<CompletableFuture<String>>> calls =
        List.of(
            () -> service.findFutureInTwoCaches(key, body),
            () -> service.evictAndPutFuture(key + "put", body),
            () -> service.evictMono(key + "evict", Mono.just("value")).toFuture());

    for (var call : calls) {
      Mono.fromFuture(call).subscribeOn(Schedulers.single()).block();
    }

    assertThat(getCached("prices", key + "evict")).isNull();
    assertThat(getCached("prices", key + "put")).isEqualTo("value");
    assertThat(getCached("prices", key)).isEqualTo("value");
    assertThat(getCached("offers", key)).isEqualTo("value");
  }

  @Test
  void evictionBeforeTheMethodLastsUntilItsResultIsComplete() throws Exception {
    var result = new CompletableFuture<String>();
    var future = service.evictAndPutFuture(key, () -> result);
    var subscription = service.evictBeforeMono(key + "mono", Mono.fromFuture(result)).toFuture();
    otherService.find(key, () -> "old");
    otherService.find(key + "mono", () -> "old");
    result.complete("new");
    future.join();
    subscription.join();

    assertThat(getCached("prices", key)).isEqualTo("new");
    assertThat(otherService.find(key + "mono", () -> "new")).isEqualTo("new");
    assertThat(getCached("prices", key + "mono")).isEqualTo("new");
  }

  @Test
  void publisherWithoutASubscriberBlocksNoFill() throws Exception {
    otherService.put(key, () -> "old");
    var _ = service.evictBeforeMono(key, Mono.never());
    otherService.find(key, () -> "new");

    assertThat(getCached("prices", key)).isEqualTo("new");
  }

  @Test
  void allFluxElementsAreCached() {
    assertThat(service.findFlux(key, Flux.just("a", "b")).collectList().block())
        .containsExactly("a", "b");
    assertThat(otherService.findFlux(key, Flux.just("ran")).collectList().block())
        .containsExactly("a", "b");
  }

  @Test
  void reactiveTransactionInvalidatesUntilItsEndAndStoresNothing() {
    Mono<String> concurrentRead =
        Mono.fromCallable(() -> otherService.find(key, () -> "old"))
            .subscribeOn(Schedulers.boundedElastic());

    service
        .evictMono(key, Mono.just("updated"))
        .then(concurrentRead)
        .then(service.findMono(key + "read", () -> "uncommitted"))
        .as(TransactionalOperator.create(new ResourcelessTransactionManager())::transactional)
        .block();

    assertThat(getCached("prices", key + "read")).isNull();
    assertThat(service.findMono(key, () -> "new").block()).isEqualTo("new");
    assertThat(getCached("prices", key)).isEqualTo("new");
  }

  /** Spring's reactive transaction handling, with no database behind it. */
  static final class ResourcelessTransactionManager extends AbstractReactiveTransactionManager {
    private static final long serialVersionUID = 1;

    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager manager) {
      return new Object();
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager manager,
        Object transaction,
        TransactionDefinition definition) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doCommit(
        TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doRollback(
        TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
      return Mono.empty();
    }
  }
}
