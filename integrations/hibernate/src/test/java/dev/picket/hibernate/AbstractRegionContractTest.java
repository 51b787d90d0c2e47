package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.hibernate.Model.Area;
import dev.picket.hibernate.Model.Product;
import dev.picket.hibernate.Model.Review;
import dev.picket.hibernate.Model.Site;
import dev.picket.hibernate.Model.Visit;
import jakarta.persistence.LockModeType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.CacheMode;
import org.hibernate.KeyType;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.SharedSessionContract;
import org.hibernate.cache.spi.CacheImplementor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guarantees of the regions, on one local instance and between two shared instances. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AbstractRegionContractTest {
  final String databaseUrl = Node.createDatabaseUrl();
  Node writer;
  Node reader;

  /** The APIs that update a product to generation 2. */
  enum WriteKind {
    SESSION,
    HQL,
    NATIVE,
    STATELESS,
    STATELESS_NATIVE,
    STATELESS_AUTOCOMMIT;

    void execute(Node node, long id) {
      SessionFactory factory = node.factory;
      String update = "update Product set price = 2, code = '%d-2' where id = %<d".formatted(id);
      String retag = "update tags set tag = 2 where product = " + id;
      Consumer<SharedSessionContract> sql =
          session -> {
            session.createNativeMutationQuery(update).executeUpdate();
            session.createNativeMutationQuery(retag).executeUpdate();
          };
      var second = Product.createFirstGeneration(id);
      second.setGeneration(2);
      switch (this) {
        case SESSION -> node.updateProduct(id, 2);
        case HQL -> {
          factory.inTransaction(session -> session.createMutationQuery(update).executeUpdate());
          node.readGeneration(ReadKind.COLLECTION, id);
          factory.inTransaction(session ->
              session
                  .createNativeQuery(retag, Object.class)
                  .addSynchronizedQuerySpace("tags")
                  .executeUpdate());
        }
        case NATIVE -> factory.inTransaction(sql);
        case STATELESS -> factory.inStatelessTransaction(session -> session.update(second));
        case STATELESS_NATIVE -> factory.inStatelessTransaction(sql);
        case STATELESS_AUTOCOMMIT ->
            factory.inStatelessSession(session -> {
              session.doWork(connection -> connection.setAutoCommit(true));
              session.update(second);
            });
      }
    }
  }

  @AfterAll
  void close() {
    writer.close();
    reader.close();
  }

  private long createCachedProduct() {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    return id;
  }

  @ParameterizedTest
  @EnumSource
  void commitInvalidatesEveryKindOfEntry(WriteKind write) {
    long id = createCachedProduct();
    write.execute(writer, id);
    reader.assertGeneration(id, 2);
  }

  @ParameterizedTest
  @EnumSource
  void entryLoadedByOneInstanceIsHitOnAnother(ReadKind read) {
    long id = writer.insertProduct();
    writer.awaitHit(() -> writer.readGeneration(read, id));
    assertThat(reader.countStatements(() -> assertThat(reader.readGeneration(read, id)).isOne()))
        .isZero();
  }

  @Test
  void noStaleReadAfterDatabaseCommit() {
    long id = createCachedProduct();
    var generations = new ArrayList<Long>();
    writer.factory.inTransaction(session -> {
      session.find(Product.class, id).setGeneration(2);
      Node.runAfterDatabaseCommit(
          session,
          () ->
              Stream.of(ReadKind.values())
                  .forEach(read -> generations.add(reader.readGeneration(read, id))));
    });
    assertThat(generations).hasSize(ReadKind.values().length).containsOnly(2L);
  }

  @Test
  void statelessCommitBlocksFills() {
    long id = createCachedProduct();
    var generations = new ArrayList<Long>();
    writer.factory.inStatelessTransaction(session -> {
      session.createMutationQuery("update Product set price = 2 where id = " + id).executeUpdate();
      assertThat(reader.readGeneration(ReadKind.QUERY, id)).isOne();
      Node.runAfterDatabaseCommit(
          session, () -> generations.add(reader.readGeneration(ReadKind.QUERY, id)));
    });
    assertThat(generations).containsExactly(2L);
  }

  @ParameterizedTest
  @EnumSource
  void loadConcurrentWithCommitIsNotStored(ReadKind read) {
    long id = writer.insertProduct();
    reader.factory.inSession(session -> {
      if (read == ReadKind.COLLECTION) {
        session.find(Product.class, id);
      }
      Node.runAfterNextStatement(session, () -> writer.updateProduct(id, 2));
      assertThat(read.readGeneration(session, id)).isOne();
    });
    reader.assertGeneration(id, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"in the transaction", "before the transaction"})
  void loadFromOlderSnapshotIsNotStored(String snapshotStart) {
    long id = writer.insertProduct();
    reader.factory.inSession(session -> {
      if (snapshotStart.equals("in the transaction")) {
        session.beginTransaction();
      }
      session.doWork(AbstractRegionContractTest::openSnapshot);
      writer.updateProduct(id, 2);
      session.beginTransaction();
      assertReadsFirstGeneration(session, id);
      session.doWork(c -> c.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED));
      session.getTransaction().commit();
    });
    reader.assertGeneration(id, 2);
  }

  @Test
  void loadFromSnapshotOlderThanSessionIsNotStored() throws SQLException {
    long id = writer.insertProduct();
    try (Connection connection = DriverManager.getConnection(databaseUrl)) {
      openSnapshot(connection);
      writer.updateProduct(id, 2);
      try (Session session = reader.factory.withOptions().connection(connection).openSession()) {
        assertReadsFirstGeneration(session, id);
      }
    }
    reader.assertGeneration(id, 2);
  }

  @Test
  void providedConnectionStoresAtReadCommitted() throws SQLException {
    long id = writer.insertProduct();
    try (Connection connection = DriverManager.getConnection(databaseUrl)) {
      reader.awaitHit(() -> {
        try (Session session = reader.factory.withOptions().connection(connection).openSession()) {
          assertThat(ReadKind.ENTITY.readGeneration(session, id)).isOne();
        }
      });
    }
  }

  static void openSnapshot(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    try (var statement = connection.createStatement()) {
      statement.execute("select count(*) from Product, tags");
    }
  }

  private static void assertReadsFirstGeneration(Session session, long id) {
    for (ReadKind read : ReadKind.values()) {
      session.clear();
      assertThat(read.readGeneration(session, id)).as("%s", read).isOne();
    }
  }

  @Test
  void rolledBackWriteIsVisibleOnlyToItsTransaction() {
    long id = createCachedProduct();
    writer.cacheProduct(id);
    writer.factory.inSession(session -> {
      session.beginTransaction();
      session.find(Product.class, id).setGeneration(2);
      session.flush();
      for (ReadKind read : ReadKind.values()) {
        session.clear();
        assertThat(read.readGeneration(session, id)).as("%s", read).isEqualTo(2);
        try (Session child = session.sessionWithOptions().connection().openSession()) {
          assertThat(read.readGeneration(child, id)).as("%s", read).isEqualTo(2);
        }
      }
      assertThat(reader.countStatements(() -> reader.assertGeneration(id, 1))).isZero();
      session.getTransaction().rollback();
    });
    reader.assertGeneration(id, 1);
    reader.cacheProduct(id);
  }

  @Test
  void sessionCachesQueriesAgainAfterCommit() {
    long id = createCachedProduct();
    writer.factory.inSession(session -> {
      session.inTransaction(_ -> session.find(Product.class, id).setGeneration(2));
      assertThat(ReadKind.QUERY.readGeneration(session, id)).isEqualTo(2);
    });
    assertThat(reader.countStatements(() -> reader.readGeneration(ReadKind.QUERY, id))).isZero();
  }

  @Test
  void queryResultStaysInvalidAfterTableVersionIsRemoved() {
    long id = createCachedProduct();
    writer.updateProduct(id, 2);
    reader.factory.getCache().unwrap(CacheImplementor.class).getTimestampsCache().clear();
    reader.assertGeneration(id, 2);
  }

  @Test
  void insertOfUncachedEntityInvalidatesQueries() {
    long id = writer.insertProduct();
    Supplier<Long> visits =
        () ->
            reader.factory.fromSession(session ->
                session
                    .createSelectionQuery(
                        "select count(*) from Visit where product = " + id, Long.class)
                    .setCacheable(true)
                    .getSingleResult());
    Supplier<Visit> visit =
        () -> {
          var newVisit = new Visit();
          newVisit.product = id;
          return newVisit;
        };
    reader.awaitNonNullHit(visits);
    writer.factory.inTransaction(session -> session.persist(visit.get()));
    assertThat(visits.get()).isOne();
    reader.awaitNonNullHit(visits);
    writer.factory.inStatelessTransaction(session -> session.insert(visit.get()));
    assertThat(visits.get()).isEqualTo(2);
  }

  @Test
  void deleteInvalidatesEntityAndAllowsNaturalIdReuse() {
    long id = createCachedProduct();
    writer.factory.inTransaction(session -> session.remove(session.find(Product.class, id)));
    reader.factory.inSession(session -> assertThat(session.find(Product.class, id)).isNull());
    var replacement = Product.createFirstGeneration(-id);
    replacement.code = Product.formatCode(id, 1);
    writer.factory.inTransaction(session -> session.persist(replacement));
    assertThat(reader.readGeneration(ReadKind.NATURAL_ID, id)).isOne();
  }

  @Test
  void updateInvalidatesNaturalIdThatWriterNeverLoaded() {
    long id = writer.insertProduct();
    Supplier<Product> second =
        () ->
            reader.factory.fromSession(
                session -> session.find(Product.class, Product.formatCode(id, 2), KeyType.NATURAL));
    writer.factory.inTransaction(session -> {
      Product first = session.find(Product.class, id);
      reader.updateProduct(id, 2);
      reader.awaitNonNullHit(second);
      first.code = Product.formatCode(id, 3);
    });
    assertThat(second.get()).isNull();
  }

  @Test
  void commitInvalidatesNonstrictEntriesAndInverseCollections() {
    long id = writer.insertProduct();
    Supplier<List<Integer>> stars =
        () ->
            reader.factory.fromSession(session ->
                session.find(Product.class, id).reviews.stream().map(r -> r.stars).toList());
    reader.awaitNonNullHit(stars);
    writer.factory.inTransaction(session -> {
      var review = new Review();
      review.id = id;
      review.product = session.find(Product.class, id);
      session.persist(review);
    });
    assertThat(stars.get()).containsExactly(0);
    reader.awaitNonNullHit(stars);
    writer.factory.inTransaction(session -> session.find(Review.class, id).stars = 5);
    assertThat(stars.get()).containsExactly(5);

    Supplier<Integer> version =
        () ->
            reader.factory.fromSession(session ->
                session
                    .createSelectionQuery(
                        "select version from Review where id = " + id, Integer.class)
                    .setCacheable(true)
                    .getSingleResult());
    reader.awaitNonNullHit(version);
    writer.factory.inTransaction(
        session -> session.find(Review.class, id, LockModeType.OPTIMISTIC_FORCE_INCREMENT));
    assertThat(version.get()).isEqualTo(2);
  }

  @Test
  void readOnlyEntityIsCachedAndRejectsUpdates() {
    var site = new Site();
    site.area = Area.SOUTH;
    writer.factory.inTransaction(session -> session.persist(site));
    reader.awaitHit(() -> reader.factory.inSession(s -> s.find(Site.class, site.area)));
    assertThatThrownBy(
            () -> writer.factory.inTransaction(s -> s.find(Site.class, site.area).name = "x"))
        .hasStackTraceContaining("READ_ONLY");
    writer.factory.inTransaction(s -> s.remove(s.find(Site.class, site.area)));
    reader.factory.inSession(s -> assertThat(s.find(Site.class, site.area)).isNull());
  }

  @Test
  void directJdbcWriteIsVisibleAfterEvictionOrRefresh() throws SQLException {
    long id = createCachedProduct();
    try (Connection connection = DriverManager.getConnection(databaseUrl);
        var statement = connection.createStatement()) {
      statement.execute("update Product set price = 2 where id = " + id);
    }
    assertThat(reader.readGeneration(ReadKind.ENTITY, id)).isOne();
    writer.factory.getCache().evict(Product.class, id);
    assertThat(reader.readGeneration(ReadKind.ENTITY, id)).isEqualTo(2);

    assertThat(reader.readGeneration(ReadKind.QUERY, id)).isOne();
    writer.factory.inSession(session -> {
      session.setCacheMode(CacheMode.REFRESH);
      ReadKind.QUERY.readGeneration(session, id);
    });
    assertThat(reader.readGeneration(ReadKind.QUERY, id)).isEqualTo(2);
    writer.factory.getCache().evictDefaultQueryRegion();
    assertThat(reader.countStatements(() -> reader.readGeneration(ReadKind.QUERY, id))).isOne();
  }

  @Test
  void mutatingReturnedValueDoesNotChangeCache() {
    long id = writer.insertProduct();
    reader.awaitHit(() ->
        reader.factory.inSession(session -> {
          byte[] queried =
              session
                  .createSelectionQuery(
                      "select picture from Product where id = " + id, byte[].class)
                  .setCacheable(true)
                  .getSingleResult();
          for (byte[] picture : List.of(queried, session.find(Product.class, id).picture)) {
            assertThat(picture).containsExactly(1);
            picture[0]++;
          }
        }));
  }

  @Test
  void nativeQueryWithoutQuerySpacesIsNotCached() {
    long id = writer.insertProduct();
    Supplier<Long> price =
        () ->
            reader.factory.fromSession(session ->
                session
                    .createNativeQuery("select price from Product where id = " + id, Long.class)
                    .setCacheable(true)
                    .getSingleResult());
    assertThat(price.get()).isOne();
    writer.updateProduct(id, 2);
    assertThat(price.get()).isEqualTo(2);
  }
}
