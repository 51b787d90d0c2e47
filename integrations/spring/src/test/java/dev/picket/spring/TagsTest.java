package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import dev.picket.PicketManager;
import dev.picket.spring.ApplicationContexts.Mode;
import dev.picket.spring.AsynchronousMethodsTest.ResourcelessTransactionManager;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The tag annotations, on two instances. Each tenant has one row in H2, which starts at 100. */
@Timeout(60)
@ParameterizedClass
@EnumSource(Mode.class)
class TagsTest {
  @Import({PriceService.Application.class, TaggedService.class})
  static class Application {}

  enum ReadVariant {
    PLAIN,
    SYNC,
    FUTURE,
    FUTURE_SYNC,
    MONO,
    MONO_SYNC;

    Object read(TaggedService service, Object tenant, Supplier<Object> body) {
      return switch (this) {
        case PLAIN -> service.find(tenant, body);
        case SYNC -> service.findSync(tenant, body);
        case FUTURE -> service.findFuture(tenant, body).join();
        case FUTURE_SYNC -> service.findFutureSync(tenant, body).join();
        case MONO -> service.findMono(tenant, body).block();
        case MONO_SYNC -> service.findMonoSync(tenant, body).block();
      };
    }
  }

  enum Timing {
    AFTER,
    BEFORE;

    /** Runs {@code body} in the annotated method's transaction. */
    void update(int tenant, Runnable body) {
      switch (this) {
        case AFTER -> service.updateAndInvalidate(tenant, body);
        case BEFORE -> service.invalidateAndUpdate(tenant, body);
      }
    }
  }

  private static ApplicationContexts contexts;
  private static TaggedService service;
  private static TaggedService otherService;
  private static PriceService table;
  private static int lastTenant;

  @Parameter Mode mode;
  private int tenant;

  @BeforeParameterizedClassInvocation
  static void startContexts(Mode mode) {
    contexts =
        ApplicationContexts.start(
            mode,
            Application.class,
            "database.url=jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1".formatted(UUID.randomUUID()));
    service = contexts.first().getBean(TaggedService.class);
    otherService = contexts.second().getBean(TaggedService.class);
    table = contexts.first().getBean(PriceService.class);
    table.createTable(1_000);
  }

  @AfterParameterizedClassInvocation
  static void stopContexts() {
    contexts.close();
  }

  @BeforeEach
  void selectUnusedTenants() {
    lastTenant += 2;
    tenant = lastTenant;
  }

  private static TransactionTemplate createTemplate() {
    return new TransactionTemplate(contexts.first().getBean(PlatformTransactionManager.class));
  }

  private static <T> T callOnOtherThread(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, Thread::startVirtualThread).join();
  }

  private static void invalidateTag(String tag) {
    contexts.second().getBean(CacheManager.class).unwrap(PicketManager.class).invalidateTag(tag);
  }

  private Object selectPrice() {
    return table.selectPrice(tenant);
  }

  private Object readOnOtherInstance() {
    return callOnOtherThread(() -> otherService.find(tenant, this::selectPrice));
  }

  private Object getOrStore(Object value) {
    return callOnOtherThread(() -> otherService.find(tenant, () -> value));
  }

  /** Asserts that the tenant has no entry, and that nothing keeps one from being stored. */
  private void assertMissThenHit() {
    assertThat(getOrStore("reloaded")).isEqualTo("reloaded");
    assertThat(getOrStore("miss")).isEqualTo("reloaded");
  }

  @ParameterizedTest
  @EnumSource
  void invalidationRemovesOnlyTheEntriesWithItsTag(ReadVariant variant) {
    variant.read(service, tenant, () -> "old");
    variant.read(service, tenant + 1, () -> "old");
    assertThat(variant.read(otherService, tenant, () -> "miss")).isEqualTo("old");

    service.invalidate(tenant, () -> {});

    assertThat(variant.read(otherService, tenant, () -> "new")).isEqualTo("new");
    assertThat(variant.read(service, tenant, () -> "miss")).isEqualTo("new");
    assertThat(variant.read(otherService, tenant + 1, () -> "miss")).isEqualTo("old");
  }

  @ParameterizedTest
  @EnumSource
  void resultSupersededByAnInvalidationIsNotServed(ReadVariant variant) {
    Supplier<Object> superseded =
        () -> {
          otherService.invalidate(tenant, () -> {});
          return "old";
        };

    assertThat(variant.read(service, tenant, superseded)).isEqualTo("old");
    assertThat(variant.read(service, tenant, () -> "new")).isEqualTo("new");
  }

  @Test
  void putHasItsTags() {
    service.put(tenant, () -> "put");
    assertThat(getOrStore("miss")).isEqualTo("put");

    invalidateTag("tenant:" + tenant);
    assertMissThenHit();
  }

  @Test
  void putSupersededByAnInvalidationEvicts() {
    service.put(
        tenant,
        () -> {
          otherService.invalidate(tenant, () -> {});
          return "old";
        });

    assertMissThenHit();
  }

  @Test
  void expressionMayGiveSeveralTagsOrNone() {
    String tag = UUID.randomUUID().toString();
    for (Object tags :
        List.of(List.of("first", tag), new String[] {"first", tag}, UUID.fromString(tag))) {
      service.putWithTags(tenant, tags, "put");
      service.invalidateResult(List.of(tag), false);
      assertThat(getOrStore("miss")).isEqualTo("put");
      service.invalidateResult(List.of("unrelated", tag), true);
      assertMissThenHit();
    }
    service.putWithTags(tenant, List.of(), "untagged");
    assertThat(getOrStore("miss")).isEqualTo("untagged");
  }

  @Test
  void tagsSeeVariableArgumentsAndAreNotEvaluatedIfTheConditionFails() {
    String key = "variable" + tenant;
    assertThat(service.findWithVariableTags(null, "uncached")).isEqualTo("uncached");
    service.findWithVariableTags(key, "old", key + "a", key + "b");
    assertThat(service.findWithVariableTags(key, "miss")).isEqualTo("old");

    invalidateTag(key + "a");
    assertThat(service.findWithVariableTags(key, "new")).isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource
  void tagPastTheLimitMakesTheMethodRunUncached(ReadVariant variant) {
    String longName = "x".repeat(EntryOptions.MAX_TAG_LENGTH);

    assertThat(variant.read(service, longName, () -> "first")).isEqualTo("first");
    assertThat(variant.read(service, longName, () -> "second")).isEqualTo("second");
    service.invalidate(longName, () -> {});
  }

  @Test
  void putWithInvalidTagsEvicts() {
    getOrStore("old");
    service.putWithTags(tenant, "", "put");
    assertMissThenHit();

    assertThatThrownBy(() -> service.putWithTags(tenant, new Object(), "put"))
        .hasMessageContainingAll("@CacheTags on", "TaggedService.putWithTags", "java.lang.Object");
    assertMissThenHit();
    assertThatThrownBy(() -> service.putWithTags(tenant, null, "put"))
        .hasMessageContaining("evaluated to null");
  }

  @Test
  void methodThatThrowsInvalidatesOnlyWithBeforeInvocation() {
    Runnable failing =
        () -> {
          getOrStore("read meanwhile");
          throw new IllegalStateException("failed");
        };
    getOrStore("old");

    assertThatThrownBy(() -> service.invalidate(tenant, failing)).hasMessage("failed");
    assertThat(getOrStore("miss")).isEqualTo("old");
    assertThatThrownBy(() -> service.invalidateBefore(tenant, failing)).hasMessage("failed");
    assertMissThenHit();
  }

  @Test
  void asynchronousMethodInvalidatesWhenItsResultCompletes() {
    List<Function<CompletableFuture<Object>, CompletableFuture<Object>>> calls =
        List.of(
            body -> service.invalidateFuture(tenant, body),
            body -> service.invalidateBeforeFuture(tenant, body),
            body -> service.invalidateMono(tenant, Mono.fromFuture(body)).toFuture(),
            body -> service.invalidateBeforeMono(tenant, Mono.fromFuture(body)).toFuture());
    for (var call : calls) {
      var body = new CompletableFuture<Object>();
      CompletableFuture<Object> result = call.apply(body);
      getOrStore("read meanwhile");
      Schedulers.single().schedule(() -> body.complete("updated"));

      assertThat(result.join()).isEqualTo("updated");
      assertThat(getOrStore(call.toString())).isEqualTo(call.toString());
      assertThat(getOrStore("miss")).isEqualTo(call.toString());
    }
  }

  @Test
  void methodOnAnEventLoopSeesItsOwnInvalidation() {
    service.findMono(tenant, () -> "old").block();

    assertThat(
            Mono.defer(() -> service.refreshMono(tenant, "new"))
                .subscribeOn(Schedulers.single())
                .block())
        .isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource
  void readBeforeMethodCommitIsNotServedAfterIt(Timing timing) {
    readOnOtherInstance();
    List<Object> afterCommit = new ArrayList<>();

    timing.update(
        tenant,
        () -> {
          table.updatePrice(tenant, 200);
          assertThat(readOnOtherInstance()).isEqualTo(100);
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  afterCommit.add(readOnOtherInstance());
                }
              });
        });

    assertThat(afterCommit).containsExactly(200);
    assertThat(readOnOtherInstance()).isEqualTo(200);
    assertThat(getOrStore("miss")).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource
  void outerTransactionSeesItsChangeAndOthersDoAfterTheCommit(Timing timing) {
    service.findSync(tenant, this::selectPrice);

    createTemplate()
        .executeWithoutResult(_ -> {
          assertThat(service.find(tenant, this::selectPrice)).isEqualTo(100);
          timing.update(tenant, () -> table.updatePrice(tenant, 200));
          assertThat(readOnOtherInstance()).isEqualTo(100);
          assertThat(service.find(tenant, this::selectPrice)).isEqualTo(200);
          assertThat(service.findSync(tenant, this::selectPrice)).isEqualTo(200);
        });

    assertThat(readOnOtherInstance()).isEqualTo(200);
    assertThat(otherService.findSync(tenant, this::selectPrice)).isEqualTo(200);
    assertThat(getOrStore("miss")).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource
  void rollbackEndsTheInvalidationAndStoresNoResult(Timing timing) {
    createTemplate()
        .executeWithoutResult(status -> {
          timing.update(tenant, () -> table.updatePrice(tenant, 200));
          assertThat(service.find(tenant, this::selectPrice)).isEqualTo(200);
          status.setRollbackOnly();
        });

    assertMissThenHit();
  }

  @Test
  void reactiveTransactionInvalidatesUntilItsEnd() {
    getOrStore("old");

    service
        .invalidateMono(tenant, Mono.just("updated"))
        .then(
            Mono.fromSupplier(() -> getOrStore("read meanwhile"))
                .subscribeOn(Schedulers.boundedElastic()))
        .as(TransactionalOperator.create(new ResourcelessTransactionManager())::transactional)
        .block();

    assertMissThenHit();
  }

  @Test
  void transactionStoresItsResultsWithTheirTags() {
    createTemplate()
        .executeWithoutResult(_ -> {
          service.find(tenant, () -> "read");
          service.put(tenant + 1, () -> "put");
        });
    assertThat(getOrStore("miss")).isEqualTo("read");
    assertThat(otherService.find(tenant + 1, () -> "miss")).isEqualTo("put");

    service.invalidateResult(List.of("tenant:" + tenant, "tenant:" + (tenant + 1)), true);
    assertMissThenHit();
    assertThat(otherService.find(tenant + 1, () -> "miss")).isEqualTo("miss");
  }

  @Test
  void transactionDoesNotSeeItsPutAfterInvalidatingTheTag() {
    createTemplate()
        .executeWithoutResult(_ -> {
          service.put(tenant, () -> "put");
          service.invalidate(tenant, () -> {});
          assertThat(service.find(tenant, () -> "miss")).isEqualTo("miss");
        });

    assertThat(getOrStore("miss")).isEqualTo("miss");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void resultFromASnapshotBeforeTheInvalidationIsNotStored(boolean readOnly) {
    var template = createTemplate();
    template.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    template.setReadOnly(readOnly);

    template.executeWithoutResult(_ -> {
      selectPrice();
      callOnOtherThread(() -> {
        otherService.invalidate(tenant, () -> table.updatePrice(tenant, 200));
        return true;
      });
      assertThat(service.find(tenant, this::selectPrice)).isEqualTo(100);
      assertThat(service.findSync(tenant, this::selectPrice)).isEqualTo(100);
    });

    assertThat(readOnOtherInstance()).isEqualTo(200);
    assertThat(otherService.findSync(tenant, this::selectPrice)).isEqualTo(200);
  }
}
