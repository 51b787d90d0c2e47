package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.spi.CacheInvocation;
import dev.picket.spi.CacheTransaction;
import dev.picket.spi.TransactionalCache;
import dev.picket.spring.ApplicationContexts.Mode;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Calls that outlive their transaction or their subscriber, and calls inside other calls. */
@Timeout(60)
@ParameterizedClass
@EnumSource(Mode.class)
class InvocationLifetimeTest {
  private static ApplicationContexts contexts;
  private static CachedService service;
  private static CachedService otherService;

  @Parameter Mode mode;
  private final String key = UUID.randomUUID().toString();

  @BeforeParameterizedClassInvocation
  static void startContexts(Mode mode) {
    contexts = ApplicationContexts.start(mode, CachedService.Application.class);
    service = contexts.first().getBean(CachedService.class);
    otherService = contexts.second().getBean(CachedService.class);
  }

  @AfterParameterizedClassInvocation
  static void stopContexts() {
    contexts.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void evictionLastsUntilTheCloseAfterItsTransactionHasCompleted(boolean completesFirst)
      throws Exception {
    TransactionalCache cache =
        ((SpringCache) ApplicationContexts.getCache(contexts.first(), "prices")).delegate;
    CacheTransaction transaction = CacheTransaction.join();

    try (CacheInvocation invocation = cache.beginInvocation(transaction)) {
      if (completesFirst) {
        transaction.complete(true);
      }
      invocation.evictUntilClosed(key);
      transaction.complete(true);
      otherService.find(key, () -> "old");
    }

    assertThat(otherService.find(key, () -> "new")).isEqualTo("new");
  }

  @Test
  void cancelledPublisherKeepsItsKeyInvalidatedWhileItsCommitMayBeInFlight() throws Exception {
    otherService.put(key, () -> "old");

    service.evictMono(key, Mono.never()).subscribe().dispose();

    assertThat(otherService.find(key, () -> "before commit")).isEqualTo("before commit");
    assertThat(otherService.find(key, () -> "after commit")).isEqualTo("after commit");
  }

  @Test
  void publisherThatFailsAfterItsCommitEvicts() throws Exception {
    var result = new CompletableFuture<String>();
    var subscription = service.evictMono(key, Mono.fromFuture(result)).onErrorComplete().toFuture();
    otherService.find(key, () -> "old");

    result.completeExceptionally(new IllegalStateException("after the commit"));
    subscription.join();

    assertThat(otherService.find(key, () -> "new")).isEqualTo("new");
    assertThat(otherService.find(key, () -> "ran again")).isEqualTo("new");
  }

  @Test
  void syncMethodMayCallACachedMethodWithItsOwnKey() throws Exception {
    assertThat(
            service.findSync(
                key, () -> service.find(key, () -> "a") + service.findSync(key, () -> "b")))
        .isEqualTo("ab");

    assertThat(otherService.find(key, () -> "ran again")).isEqualTo("ab");
  }

  @Test
  void syncMethodMayPutItsOwnKeyIfAbsent() throws Exception {
    var cache = ApplicationContexts.getCache(contexts.first(), "prices");

    assertThat(
            service.findSync(
                key, () -> cache.putIfAbsent(key, "put") == null ? "stored" : "present"))
        .isEqualTo("stored");

    assertThat(otherService.find(key, () -> "ran again")).isEqualTo("put");
  }
}
