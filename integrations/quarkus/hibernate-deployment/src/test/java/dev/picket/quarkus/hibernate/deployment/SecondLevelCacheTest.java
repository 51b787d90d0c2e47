package dev.picket.quarkus.hibernate.deployment;

import static io.quarkus.narayana.jta.QuarkusTransaction.requiringNew;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.PicketCachingProvider;
import dev.picket.testkit.Servers;
import io.quarkus.hibernate.orm.PersistenceUnit;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Quarkus's Hibernate, with its JTA transactions, on shared servers. */
class SecondLevelCacheTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClasses(Product.class, Country.class))
          .withConfiguration(
              """
              quarkus.datasource.db-kind=h2
              quarkus.datasource.jdbc.url=jdbc:h2:mem:shop
              quarkus.hibernate-orm.packages=dev.picket.quarkus.hibernate.deployment
              quarkus.hibernate-orm.schema-management.strategy=create
              quarkus.hibernate-orm.statistics=true
              quarkus.datasource.archive.db-kind=h2
              quarkus.datasource.archive.jdbc.url=jdbc:h2:mem:archive
              quarkus.hibernate-orm.archive.datasource=archive
              quarkus.hibernate-orm.archive.packages=dev.picket.quarkus.hibernate.deployment
              quarkus.hibernate-orm.archive.schema-management.strategy=create
              """);

  static {
    // Not in the initializer, which Quarkus runs again in its own class loader.
    APP.setBeforeAllCustomizer(() ->
        Servers.shared()
            .settings()
            .forEach((name, value) -> APP.overrideRuntimeConfigKey((String) name, (String) value)));
  }

  @Inject Session session;
  @Inject SessionFactory factory;
  @Inject DataSource database;
  @Inject CacheManager manager;

  @PersistenceUnit("archive")
  Session archive;

  @Test
  void commitIsVisibleAndRollbackIsNot() {
    insertCachedProduct(1);

    requiringNew().run(() -> session.find(Product.class, 1L).setPrice(200));
    assertThat(readPrice(1)).isEqualTo(200);

    Runnable failing =
        () -> {
          session.find(Product.class, 1L).setPrice(300);
          session.flush();
          session.clear();
          assertThat(session.find(Product.class, 1L).getPrice()).isEqualTo(300);
          throw new IllegalStateException("roll back");
        };
    assertThatThrownBy(() -> requiringNew().run(failing)).hasMessage("roll back");
    assertThat(readPrice(1)).isEqualTo(200);
  }

  @Test
  void loadBetweenFlushAndCommitIsInvalidated() {
    insertCachedProduct(2);

    requiringNew()
        .run(() -> {
          session.find(Product.class, 2L).setPrice(200);
          session.flush();
          assertThat(
                  CompletableFuture.supplyAsync(() -> readPrice(2), Thread::startVirtualThread)
                      .join())
              .isEqualTo(100);
        });

    assertThat(readPrice(2)).isEqualTo(200);
  }

  @Test
  void anotherInstanceEvictsTheEntity() throws SQLException {
    insertCachedProduct(3);
    try (var connection = database.getConnection();
        var statement = connection.createStatement()) {
      statement.executeUpdate("update Product set price = 200 where id = 3");
    }
    assertThat(readPrice(3)).isEqualTo(100);

    try (var provider = new PicketCachingProvider()) {
      provider
          .getCacheManager(null, manager.getClassLoader(), manager.getProperties())
          .createCache(Product.class.getName(), new MutableConfiguration<>())
          .clear();
    }

    assertThat(readPrice(3)).isEqualTo(200);
  }

  @Test
  void regionsAreCachesOfTheApplicationsManager() {
    insertCachedProduct(6);

    assertThat(manager.getCacheNames())
        .contains(Product.class.getName(), "archive." + Product.class.getName());
    assertThat(manager.getCache(Product.class.getName()).iterator()).hasNext();
  }

  @Test
  void bulkUpdateInvalidatesEntitiesAndQueries() {
    insertCachedProduct(4);
    Callable<Long> query =
        () ->
            session
                .createQuery("select price from Product where id = 4", Long.class)
                .setCacheable(true)
                .getSingleResult();
    awaitHit(query);

    requiringNew()
        .run(() ->
            session
                .createMutationQuery("update Product set price = 200 where id = 4")
                .executeUpdate());

    assertThat(requiringNew().call(query)).isEqualTo(200);
    assertThat(readPrice(4)).isEqualTo(200);
  }

  @Test
  void immutableEntityIsCached() {
    requiringNew().run(() -> session.persist(new Country()));

    assertThat(awaitHit(() -> session.find(Country.class, "NZ")).name).isEqualTo("New Zealand");
  }

  @Test
  void persistenceUnitsHaveSeparateEntries() {
    requiringNew().run(() -> archive.persist(new Product(5, 7)));
    insertCachedProduct(5);

    assertThat(requiringNew().call(() -> archive.find(Product.class, 5L).getPrice())).isEqualTo(7);
    assertThat(readPrice(5)).isEqualTo(100);
  }

  private void insertCachedProduct(long id) {
    requiringNew().run(() -> session.persist(new Product(id, 100)));
    awaitHit(() -> session.find(Product.class, id));
  }

  private long readPrice(long id) {
    return requiringNew().call(() -> session.find(Product.class, id).getPrice());
  }

  /** Repeats a read until it runs no statement. */
  private <T> T awaitHit(Callable<T> read) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              factory.getStatistics().clear();
              return requiringNew().call(read);
            },
            _ -> factory.getStatistics().getPrepareStatementCount() == 0);
  }
}
