package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.picket.spring.ApplicationContexts.Mode;
import jakarta.persistence.EntityManagerFactory;
import jakarta.servlet.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.Cache;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Persistence contexts, callbacks and several transaction managers. Each price starts at 100. */
@Timeout(60)
@ParameterizedClass
@EnumSource(Mode.class)
class JpaTransactionsTest {
  private static ApplicationContexts contexts;
  private static ItemService items;
  private static ItemService otherItems;
  private static int lastId;

  @Parameter Mode mode;
  private int id;

  /** The code paths that store a method's result. */
  enum Reader {
    DEFAULT,
    SYNC,
    FUTURE,
    PUT,
    IN_TRANSACTION;

    int readPrice(int id) {
      return switch (this) {
        case DEFAULT -> items.getPrice(id);
        case SYNC -> items.getPriceSync(id);
        case FUTURE -> items.getPriceAsync(id).join();
        case PUT -> items.reloadPrice(id);
        case IN_TRANSACTION -> createTemplate("jpa").execute(_ -> items.getPrice(id));
      };
    }
  }

  @BeforeParameterizedClassInvocation
  static void startContexts(Mode mode) {
    contexts =
        ApplicationContexts.start(
            mode,
            ItemService.Application.class,
            "database.url=jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1".formatted(UUID.randomUUID()));
    items = contexts.first().getBean(ItemService.class);
    otherItems = contexts.second().getBean(ItemService.class);
    // Opens the cache on both instances.
    getCachedPrice(0);
    getCache().put(0, 0);
  }

  @AfterParameterizedClassInvocation
  static void stopContexts() {
    contexts.close();
  }

  @BeforeEach
  void insertItems() {
    lastId += 2;
    id = lastId;
    items.insertItem(id);
    items.insertItem(id + 1);
  }

  private static TransactionTemplate createTemplate(String managerName) {
    return new TransactionTemplate(
        contexts.first().getBean(managerName, PlatformTransactionManager.class));
  }

  private static void runInTransaction(String managerName, Runnable body) {
    createTemplate(managerName).executeWithoutResult(_ -> body.run());
  }

  private static <T> T callOnOtherThread(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, Thread::startVirtualThread).join();
  }

  private static Cache getCache() {
    return ApplicationContexts.getCache(contexts.first(), "prices");
  }

  private static Integer getCachedPrice(int id) {
    return callOnOtherThread(
        () -> ApplicationContexts.getCache(contexts.second(), "prices").get(id, Integer.class));
  }

  private static void updateConcurrently(int id, int price) {
    CompletableFuture.runAsync(
            () -> otherItems.updateAndEvict(id, price), Thread::startVirtualThread)
        .join();
  }

  /** Binds an EntityManager outside a transaction, as open-in-view does. */
  private static void runWithEntityManager(Runnable body) {
    var factory = contexts.first().getBean(EntityManagerFactory.class);
    try (var entities = factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(entities));
      body.run();
    } finally {
      TransactionSynchronizationManager.unbindResource(factory);
    }
  }

  private static void runInRequest(Runnable body) throws Exception {
    contexts
        .first()
        .getBean(Filter.class)
        .doFilter(null, null, (_, _) -> runWithEntityManager(body));
  }

  /** A transactional event listener runs in afterCompletion. */
  private static void registerCallback(boolean afterCompletion, Runnable callback) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            if (!afterCompletion) {
              callback.run();
            }
          }

          @Override
          public void afterCompletion(int status) {
            if (afterCompletion) {
              callback.run();
            }
          }
        });
  }

  private void readStaleEntity(Reader reader) {
    items.findPrice(id);
    updateConcurrently(id, 200);
    assertThat(reader.readPrice(id)).isEqualTo(100);
  }

  @ParameterizedTest
  @EnumSource
  void requestStoresOnlyEntitiesThatAreUnchangedSinceItsStart(Reader reader) throws Exception {
    runInRequest(() -> {
      readStaleEntity(reader);
      reader.readPrice(id + 1);
    });

    assertThat(otherItems.getPrice(id)).isEqualTo(200);
    assertThat(getCachedPrice(id + 1)).isEqualTo(100);
  }

  @ParameterizedTest
  @EnumSource
  void persistenceContextOfUnknownAgeStoresNothing(Reader reader) {
    runWithEntityManager(() -> readStaleEntity(reader));

    assertThat(otherItems.getPrice(id)).isEqualTo(200);
  }

  @Test
  void programmaticPutsOfARequestAreStored() throws Exception {
    runInRequest(() -> {
      items.findPrice(id);
      getCache().put(id, 1);
      getCache().put(id, 2);
    });

    assertThat(getCachedPrice(id)).isEqualTo(2);
  }

  @Test
  void rollbackStoresNoResult() {
    createTemplate("jpa")
        .executeWithoutResult(status -> {
          items.updateAndPut(id, 200);
          items.setPrice(id + 1, 200);
          assertThat(items.getPrice(id + 1)).isEqualTo(200);
          status.setRollbackOnly();
        });

    assertThat(otherItems.getPrice(id)).isEqualTo(100);
    assertThat(otherItems.getPrice(id + 1)).isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void callbackAfterTheCommitStoresNoResult(boolean afterCompletion) {
    List<Integer> results = new ArrayList<>();
    runInTransaction(
        "jpa",
        () -> {
          items.findPrice(id);
          updateConcurrently(id, 200);
          registerCallback(
              afterCompletion,
              () -> {
                results.add(items.updateAndPut(id + 1, 300));
                for (Reader reader : Reader.values()) {
                  results.add(reader.readPrice(id));
                  results.add(getCachedPrice(id));
                }
              });
        });

    assertThat(results).containsExactly(300, 100, null, 100, null, 100, null, 100, null, 100, null);
    assertThat(otherItems.getPrice(id + 1)).isEqualTo(100);
  }

  @ParameterizedTest
  @CsvSource({"jpa, audit", "jpa, unsynchronizedAudit", "unsynchronizedJpa, audit"})
  void evictionInAnInnerManagersTransactionLastsUntilTheOuterCommit(String outer, String inner) {
    runInTransaction(
        outer,
        () -> {
          items.setPrice(id, 200);
          runInTransaction(inner, () -> getCache().evict(id));
          assertThat(callOnOtherThread(() -> otherItems.getPrice(id))).isEqualTo(100);
          assertThat(items.getPrice(id)).isEqualTo(200);
        });

    assertThat(otherItems.getPrice(id)).isEqualTo(200);
    assertThat(getCachedPrice(id)).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"jpa, audit", "jpa, unsynchronizedAudit", "unsynchronizedJpa, audit"})
  void innerManagersTransactionStoresNoUncommittedData(String outer, String inner) {
    createTemplate(outer)
        .executeWithoutResult(status -> {
          items.setPrice(id, 200);
          for (Reader reader : Reader.values()) {
            runInTransaction(inner, () -> assertThat(reader.readPrice(id)).isEqualTo(200));
            assertThat(getCachedPrice(id)).isNull();
          }
          status.setRollbackOnly();
        });

    assertThat(otherItems.getPrice(id)).isEqualTo(100);
  }

  @Test
  void newTransactionOfTheSameManagerStoresResults() {
    var inner = createTemplate("jpa");
    inner.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);

    runInTransaction(
        "jpa",
        () -> {
          items.findPrice(id);
          inner.executeWithoutResult(_ -> items.getPrice(id));
          assertThat(getCachedPrice(id)).isEqualTo(100);
        });
  }

  @Test
  void putAfterAClearIsCheckedFromTheClear() {
    runInTransaction(
        "jpa",
        () -> {
          getCache().clear();
          int price = items.findPrice(id);
          updateConcurrently(id, 200);
          getCache().put(id, price);
          getCache().put(id + 1, items.findPrice(id + 1));
        });

    assertThat(otherItems.getPrice(id)).isEqualTo(200);
    assertThat(getCachedPrice(id + 1)).isEqualTo(100);
  }

  @Test
  void commitEvictsForAMethodWhoseFutureIsIncomplete() {
    otherItems.getPrice(id);
    var result = new CompletableFuture<String>();

    var future = createTemplate("jpa").execute(_ -> items.updateAndEvictAsync(id, 200, result));

    assertThat(future).isNotDone();
    assertThat(otherItems.getPrice(id)).isEqualTo(200);
  }

  @Test
  void putThatItsMethodCommittedDoesNotHideALaterUpdate() {
    runInTransaction(
        "jpa",
        () -> {
          items.updateAndPutSeparately(id, 200);
          updateConcurrently(id, 300);
          assertThat(items.getPrice(id)).isEqualTo(300);
        });

    assertThat(otherItems.getPrice(id)).isEqualTo(300);
  }
}
