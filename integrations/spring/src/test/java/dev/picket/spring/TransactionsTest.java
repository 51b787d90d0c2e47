package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.interceptor.TransactionAspectSupport.currentTransactionStatus;

import dev.picket.spring.ApplicationContexts.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.sql.DataSource;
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
import org.springframework.cache.Cache;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Annotations in transactions on H2, with no bean or option for Picket. Each row starts at 100. */
@Timeout(60)
@ParameterizedClass
@EnumSource(Mode.class)
class TransactionsTest {
  private static ApplicationContexts contexts;
  private static PriceService prices;
  private static PriceService otherPrices;
  private static int lastId;

  @Parameter Mode mode;
  private int id;

  @BeforeParameterizedClassInvocation
  static void startContexts(Mode mode) {
    contexts =
        ApplicationContexts.start(
            mode,
            PriceService.Application.class,
            "database.url=jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1".formatted(UUID.randomUUID()));
    prices = contexts.first().getBean(PriceService.class);
    otherPrices = contexts.second().getBean(PriceService.class);
    prices.createTable(1_000);
  }

  @AfterParameterizedClassInvocation
  static void stopContexts() {
    contexts.close();
  }

  @BeforeEach
  void selectUnusedRows() {
    lastId += 3;
    id = lastId;
  }

  private static TransactionTemplate createTemplate() {
    return new TransactionTemplate(contexts.first().getBean(PlatformTransactionManager.class));
  }

  private static TransactionTemplate createTemplate(int propagation) {
    var template = createTemplate();
    template.setPropagationBehavior(propagation);
    return template;
  }

  private static <T> T callOnOtherThread(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, Thread::startVirtualThread).join();
  }

  private static Integer getCachedPrice(int id) {
    return callOnOtherThread(
        () -> ApplicationContexts.getCache(contexts.second(), "prices").get(id, Integer.class));
  }

  private void updateWithConcurrentRead() {
    prices.updatePrice(id, 200);
    assertThat(callOnOtherThread(() -> otherPrices.getPrice(id))).isEqualTo(100);
  }

  @ParameterizedTest
  @EnumSource
  void readBeforeMethodCommitIsNotServedAfterIt(UpdateVariant update) {
    otherPrices.getPrice(id);
    List<Integer> afterCommit = new ArrayList<>();

    update.run(
        prices,
        id,
        () -> {
          updateWithConcurrentRead();
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  afterCommit.add(callOnOtherThread(() -> otherPrices.getPrice(id)));
                }
              });
        });

    assertThat(afterCommit).containsExactly(200);
    assertThat(getCachedPrice(id)).isEqualTo(update.storesResult() ? 200 : null);
    assertThat(otherPrices.getPriceSync(id)).isEqualTo(200);
    assertThat(getCachedPrice(id)).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource
  void outerTransactionSeesItsChangeAndOthersDoAfterTheCommit(UpdateVariant update) {
    otherPrices.getPrice(id);

    createTemplate()
        .executeWithoutResult(_ -> {
          update.run(prices, id, () -> prices.updatePrice(id, 200));
          assertThat(callOnOtherThread(() -> otherPrices.getPrice(id))).isEqualTo(100);
          assertThat(callOnOtherThread(() -> otherPrices.getPriceSync(id))).isEqualTo(100);
          assertThat(prices.getPrice(id)).isEqualTo(200);
          assertThat(prices.getPriceSync(id)).isEqualTo(200);
        });

    assertThat(getCachedPrice(id)).isEqualTo(update.storesResult() ? 200 : null);
    assertThat(otherPrices.getPrice(id)).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource
  void outerRollbackStoresNoResult(UpdateVariant update) {
    createTemplate()
        .executeWithoutResult(status -> {
          update.run(prices, id, () -> prices.updatePrice(id, 200));
          prices.getPrice(id);
          prices.getPriceSync(id);
          status.setRollbackOnly();
        });

    assertThat(otherPrices.getPrice(id)).isEqualTo(100);
    assertThat(getCachedPrice(id)).isEqualTo(100);
  }

  @Test
  void rollbackOfUpdateWithoutEvictionStoresNoResult() {
    createTemplate()
        .executeWithoutResult(status -> {
          prices.updatePrice(id, 200);
          prices.updatePrice(id + 1, 200);
          assertThat(prices.getPrice(id)).isEqualTo(200);
          assertThat(prices.getPriceSync(id + 1)).isEqualTo(200);
          status.setRollbackOnly();
        });

    assertThat(otherPrices.getPrice(id)).isEqualTo(100);
    assertThat(otherPrices.getPrice(id + 1)).isEqualTo(100);
  }

  @Test
  void methodThatRollsBackItsTransactionStoresNoResult() {
    Runnable rolledBack =
        () -> {
          prices.updatePrice(id, 200);
          currentTransactionStatus().setRollbackOnly();
        };

    assertThat(prices.getPriceAfter(id, rolledBack)).isEqualTo(200);
    assertThat(getCachedPrice(id)).isNull();
    assertThat(prices.updateAndPut(id, rolledBack)).isEqualTo(200);
    assertThat(getCachedPrice(id)).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void repeatableReadStoresOnlyRowsThatAreUnchangedSinceItsSnapshot(boolean readOnly) {
    var template = createTemplate();
    template.setIsolationLevel(ISOLATION_REPEATABLE_READ);
    template.setReadOnly(readOnly);

    template.executeWithoutResult(_ -> {
      prices.selectPrice(id);
      callOnOtherThread(() -> {
        otherPrices.updateAndEvict(id, () -> otherPrices.updatePrice(id, 200));
        return null;
      });
      assertThat(prices.getPrice(id)).isEqualTo(100);
      assertThat(prices.getPriceSync(id)).isEqualTo(100);
      prices.getPrice(id + 1);
      prices.getPriceSync(id + 2);
    });

    assertThat(otherPrices.getPrice(id)).isEqualTo(200);
    assertThat(getCachedPrice(id + 1)).isEqualTo(100);
    assertThat(getCachedPrice(id + 2)).isEqualTo(100);
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT", "EVICT_BEFORE_AND_PUT", "CLEAR_BEFORE_AND_PUT"})
  void putFromStaleSnapshotIsNotStored(UpdateVariant update) {
    var template = createTemplate();
    template.setIsolationLevel(ISOLATION_REPEATABLE_READ);

    template.executeWithoutResult(_ -> {
      prices.selectPrice(id);
      callOnOtherThread(() -> otherPrices.updateAndPut(id, () -> otherPrices.updatePrice(id, 200)));
      update.run(prices, id, () -> assertThat(prices.selectPrice(id)).isEqualTo(100));
    });

    assertThat(otherPrices.getPrice(id)).isEqualTo(200);
  }

  @Test
  void repeatedCallInOneTransactionRunsOnce() {
    List<String> runs = new ArrayList<>();
    createTemplate()
        .executeWithoutResult(_ -> {
          prices.getPriceAfter(id, () -> runs.add("first"));
          prices.getPriceAfter(id, () -> runs.add("second"));
        });

    assertThat(runs).containsExactly("first");
  }

  @Test
  void suspendedTransactionChangesAreIsolated() {
    createTemplate()
        .executeWithoutResult(status -> {
          prices.updateAndPut(id, () -> prices.updatePrice(id, 200));
          for (int propagation : List.of(PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED)) {
            createTemplate(propagation)
                .executeWithoutResult(_ -> assertThat(prices.getPrice(id)).isEqualTo(100));
          }
          createTemplate(PROPAGATION_REQUIRES_NEW)
              .executeWithoutResult(
                  _ -> prices.updateAndPut(id + 1, () -> prices.updatePrice(id + 1, 300)));
          assertThat(prices.getPrice(id)).isEqualTo(200);
          status.setRollbackOnly();
        });

    assertThat(getCachedPrice(id)).isNull();
    assertThat(getCachedPrice(id + 1)).isEqualTo(300);
  }

  @Test
  void savepointRollbackDiscardsOnlyLaterResults() {
    createTemplate()
        .executeWithoutResult(_ -> {
          prices.updateAndPut(id, () -> prices.updatePrice(id, 200));
          createTemplate(PROPAGATION_NESTED)
              .executeWithoutResult(nested -> {
                prices.updateAndPut(id + 1, () -> prices.updatePrice(id + 1, 200));
                prices.updatePrice(id + 2, 200);
                prices.getPrice(id + 2);
                nested.setRollbackOnly();
              });
          assertThat(prices.getPrice(id + 1)).isEqualTo(100);
        });

    assertThat(getCachedPrice(id)).isEqualTo(200);
    assertThat(otherPrices.getPrice(id + 1)).isEqualTo(100);
    assertThat(otherPrices.getPrice(id + 2)).isEqualTo(100);
  }

  @Test
  void nonBeanTransactionManagerStillInvalidates() {
    var manager = new DataSourceTransactionManager(contexts.first().getBean(DataSource.class));
    Cache cache = ApplicationContexts.getCache(contexts.first(), "prices");

    new TransactionTemplate(manager)
        .executeWithoutResult(_ -> {
          cache.evictIfPresent(id);
          updateWithConcurrentRead();
          prices.getPrice(id + 1);
        });

    assertThat(otherPrices.getPrice(id)).isEqualTo(200);
    assertThat(getCachedPrice(id + 1)).isNull();
  }

  @Test
  void putInAnAfterCommitCallbackIsStored() {
    createTemplate()
        .executeWithoutResult(_ ->
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    ApplicationContexts.getCache(contexts.first(), "prices").put(id, 200);
                  }
                }));

    assertThat(getCachedPrice(id)).isEqualTo(200);
  }
}
