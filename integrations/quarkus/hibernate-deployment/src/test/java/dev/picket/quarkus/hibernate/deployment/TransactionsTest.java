package dev.picket.quarkus.hibernate.deployment;

import static io.quarkus.narayana.jta.QuarkusTransaction.requiringNew;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.MethodCache;
import dev.picket.PicketCachingProvider;
import dev.picket.testkit.Servers;
import io.quarkus.cache.Cache;
import io.quarkus.cache.CacheName;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import javax.cache.CacheManager;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cached methods in JTA transactions at REPEATABLE READ, with a second Picket instance. */
class TransactionsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClass(Accounts.class))
          .withConfiguration(
              """
              quarkus.cache.type=picket
              quarkus.hibernate-orm.enabled=false
              quarkus.datasource.db-kind=h2
              quarkus.datasource.jdbc.url=jdbc:h2:mem:accounts;DB_CLOSE_DELAY=-1
              quarkus.datasource.jdbc.transaction-isolation-level=repeatable-read
              """);

  static {
    // Not in the initializer, which Quarkus runs again in its own class loader.
    APP.setBeforeAllCustomizer(() ->
        Servers.shared()
            .settings()
            .forEach((name, value) -> APP.overrideRuntimeConfigKey((String) name, (String) value)));
  }

  @Inject Accounts accounts;
  @Inject DataSource database;
  @Inject UserTransaction transaction;
  @Inject CacheManager manager;

  @CacheName("accounts")
  Cache cache;

  private String key;
  private PicketCachingProvider otherProvider;
  private MethodCache otherInstance;

  @BeforeEach
  void insertRow() throws Exception {
    key = UUID.randomUUID().toString();
    execute("create table if not exists account (id varchar primary key, name varchar)");
    execute("insert into account values ('" + key + "', 'old')");
    otherProvider = new PicketCachingProvider();
    otherInstance =
        MethodCache.of(
            otherProvider.getCacheManager(null, manager.getClassLoader(), manager.getProperties()),
            "accounts");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          accounts.find("ready", () -> "stored");
          return otherInstance.read("ready").isHit();
        });
  }

  @AfterEach
  void closeOtherInstance() throws Exception {
    if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
      transaction.rollback();
    }
    otherProvider.close();
  }

  @Test
  void evictionLastsUntilMethodsOwnCommit() throws Exception {
    readCached();
    accounts.update(key, this::updateAndRead);

    assertCached("new");
  }

  @Test
  void evictionLastsUntilCallersCommit() throws Exception {
    readCached();
    accounts.runInTransaction(() -> {
      accounts.update(key, () -> updateRow("new"));
      return assertOnlyThisTransactionSeesUpdate();
    });

    assertCached("new");
  }

  @Test
  void programmaticEvictionLastsUntilUserTransactionCommits() throws Exception {
    readCached();
    transaction.begin();
    cache.invalidate(key).await().indefinitely();
    updateAndRead();
    transaction.commit();

    assertCached("new");
  }

  @Test
  void invalidateAllLastsUntilMethodsOwnCommit() throws Exception {
    readCached();
    accounts.updateAll(this::updateAndRead);

    assertCached("new");
  }

  @Test
  void invalidateAllLastsUntilQuarkusTransactionCommits() throws Exception {
    readCached();
    requiringNew()
        .call(() -> {
          accounts.updateAll(() -> updateRow("new"));
          return assertOnlyThisTransactionSeesUpdate();
        });

    assertCached("new");
  }

  @Test
  void resultIsStoredOnlyAfterCommit() throws Exception {
    transaction.begin();
    updateRow("new");
    assertThat(readCached()).isEqualTo("new");
    assertThat(accounts.find(key, () -> "miss")).isEqualTo("new");
    assertThat(otherInstance.read(key).isHit()).isFalse();
    transaction.commit();

    assertThat(otherInstance.read(key).result()).isEqualTo("new");
  }

  @Test
  void callersRollbackDiscardsResults() throws Exception {
    transaction.begin();
    updateRow("uncommitted");
    assertThat(readCached()).isEqualTo("uncommitted");
    transaction.rollback();
    assertCached("old");

    transaction.begin();
    accounts.replace(key, () -> updateRow("uncommitted"));
    assertThat(readCached()).isEqualTo("uncommitted");
    transaction.rollback();
    assertCached("old");
  }

  @Test
  void methodsOwnRollbackDiscardsResult() throws Exception {
    Callable<?> body =
        () -> {
          QuarkusTransaction.setRollbackOnly();
          return "uncommitted";
        };

    assertThat(accounts.findInTransaction(key, body)).isEqualTo("uncommitted");
    assertCached("old");
    assertThat(accounts.replace(key, body)).isEqualTo("uncommitted");
    assertCached("old");
  }

  @Test
  void asyncResultIsStoredOnlyIfItsTransactionCommits() throws Exception {
    var uncommitted = new CompletableFuture<Object>();
    var first =
        accounts.findAsync(
            key,
            () -> {
              QuarkusTransaction.setRollbackOnly();
              return uncommitted;
            });
    var committed = new CompletableFuture<Object>();
    callOnOtherThread(() -> uncommitted.complete("uncommitted"));
    assertThat(first.toCompletableFuture().get()).isEqualTo("uncommitted");

    var second = accounts.findAsync(key, () -> committed);
    callOnOtherThread(() -> committed.complete("committed"));
    assertThat(second.toCompletableFuture().get()).isEqualTo("committed");
    assertThat(otherInstance.read(key).result()).isEqualTo("committed");
  }

  @Test
  void replacementIsStoredAfterCommit() throws Exception {
    readCached();
    accounts.replace(key, () -> updateRow("first"));
    assertThat(otherInstance.read(key).result()).isEqualTo("first");

    requiringNew().call(() -> accounts.replace(key, () -> updateRow("second")));
    assertThat(otherInstance.read(key).result()).isEqualTo("second");
  }

  @Test
  void snapshotFromBeforeAnotherInstancesEvictionIsNotStored() throws Exception {
    transaction.begin();
    selectRow();
    callOnOtherThread(() -> updateRow("new"));
    otherInstance.evict(key);
    assertThat(readCached()).isEqualTo("old");
    transaction.commit();

    assertCached("new");
  }

  @Test
  void requiresNewSurvivesOuterRollback() throws Exception {
    transaction.begin();
    assertThat(readCached()).isEqualTo("old");
    accounts.updateInNewTransaction(key, this::updateAndRead);
    assertThat(callOnOtherThread(this::readCached)).isEqualTo("new");
    transaction.rollback();

    assertCached("new");
  }

  @Test
  void requiresNewEvictsPastOuterTransactionsInvalidationLimit() throws Exception {
    transaction.setTransactionTimeout(600);
    transaction.begin();
    transaction.setTransactionTimeout(0);
    for (int i = 0; i < 1_000; i++) {
      cache.invalidate(i).await().indefinitely();
    }
    accounts.updateInNewTransaction(
        key,
        () -> {
          updateRow("new");
          return callOnOtherThread(this::readCached);
        });

    assertThat(callOnOtherThread(this::readCached)).isEqualTo("new");
  }

  @Test
  void timedOutTransactionStoresNothingAndFailsNoCall() throws Exception {
    transaction.setTransactionTimeout(1);
    transaction.begin();
    transaction.setTransactionTimeout(0);
    accounts.find(key, () -> "uncommitted");
    await().pollInSameThread().until(() -> transaction.getStatus() == Status.STATUS_ROLLEDBACK);

    cache.invalidate(key).await().indefinitely();
    assertThat(accounts.find(key, () -> "after the timeout")).isEqualTo("after the timeout");
    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
    assertCached("old");
  }

  @Test
  void tagInvalidationLastsUntilMethodsOwnCommit() throws Exception {
    readTagged();
    accounts.updateTagged(key, this::updateAndReadTagged);

    assertThat(readTagged()).isEqualTo("new");
    assertCached("new");
  }

  @Test
  void tagInvalidationLastsUntilCallersCommit() throws Exception {
    readTagged();
    transaction.begin();
    accounts.updateTagged(key, () -> null);
    updateAndReadTagged();
    transaction.commit();

    assertThat(readTagged()).isEqualTo("new");
    assertCached("new");
  }

  @Test
  void rollbackEndsTagInvalidationAndStoresNothing() throws Exception {
    transaction.begin();
    accounts.updateTagged(key, this::updateAndReadTagged);
    transaction.rollback();

    assertThat(readTagged()).isEqualTo("old");
    assertCached("old");
  }

  @Test
  void tagInvalidationInNewTransactionIsVisibleOnReturn() throws Exception {
    readTagged();
    transaction.begin();
    accounts.updateTaggedInNewTransaction(key, this::updateAndReadTagged);

    assertThat(callOnOtherThread(this::readTagged)).isEqualTo("new");
  }

  private Object updateAndReadTagged() throws Exception {
    updateRow("new");
    assertThat(callOnOtherThread(this::readTagged)).isEqualTo("old");
    assertThat(readTagged()).isEqualTo("new");
    return "new";
  }

  private Object readTagged() throws Exception {
    return accounts.findTagged(key, this::selectRow);
  }

  private Object updateAndRead() throws Exception {
    updateRow("new");
    return assertOnlyThisTransactionSeesUpdate();
  }

  private Object assertOnlyThisTransactionSeesUpdate() throws Exception {
    assertThat(callOnOtherThread(this::readCached)).isEqualTo("old");
    assertThat(callOnOtherThread(() -> otherInstance.call(key, this::selectRow))).isEqualTo("old");
    assertThat(readCached()).isEqualTo("new");
    return "new";
  }

  /** Asserts that a read returns {@code expected}, and that both instances then have a hit. */
  private void assertCached(String expected) throws Exception {
    assertThat(readCached()).isEqualTo(expected);
    assertThat(accounts.find(key, () -> "miss")).isEqualTo(expected);
    assertThat(otherInstance.read(key).result()).isEqualTo(expected);
  }

  private Object readCached() throws Exception {
    return accounts.find(key, this::selectRow);
  }

  private String selectRow() throws SQLException {
    try (var connection = database.getConnection();
        var statement = connection.createStatement();
        var rows = statement.executeQuery("select name from account where id = '" + key + "'")) {
      rows.next();
      return rows.getString(1);
    }
  }

  private String updateRow(String name) throws SQLException {
    execute("update account set name = '%s' where id = '%s'".formatted(name, key));
    return name;
  }

  private void execute(String sql) throws SQLException {
    try (var connection = database.getConnection();
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static <T> T callOnOtherThread(Callable<T> call) throws Exception {
    var task = new FutureTask<>(call);
    Thread.startVirtualThread(task);
    return task.get();
  }
}
