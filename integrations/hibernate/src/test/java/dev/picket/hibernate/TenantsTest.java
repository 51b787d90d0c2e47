package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import dev.picket.hibernate.Model.Product;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.TenantId;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.jdbc.connections.spi.MultiTenantConnectionProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A write or eviction invalidates every tenant's entry, and no tenant reads another's entry. */
class TenantsTest {
  private static final List<String> TENANTS = List.of("a", "b");

  private final String databaseUrl = Node.createDatabaseUrl() + ";DB_CLOSE_DELAY=-1";

  @Entity(name = "Invoice")
  @Cache(usage = READ_WRITE)
  static class Invoice {
    @Id long id;
    @TenantId String tenant;
    int amount = 1;
  }

  private static final class Resolver implements CurrentTenantIdentifierResolver<String> {
    @Override
    public String resolveCurrentTenantIdentifier() {
      return "a";
    }

    @Override
    public boolean validateExistingCurrentSessions() {
      return false;
    }

    @Override
    public boolean isRoot(String tenant) {
      return tenant.equals("root");
    }
  }

  private record DatabasePerTenant(Map<String, String> urls)
      implements MultiTenantConnectionProvider<String> {
    @Override
    public Connection getAnyConnection() throws SQLException {
      return getConnection("a");
    }

    @Override
    public void releaseAnyConnection(Connection connection) throws SQLException {
      connection.close();
    }

    @Override
    public Connection getConnection(String tenant) throws SQLException {
      return DriverManager.getConnection(urls.get(tenant));
    }

    @Override
    public void releaseConnection(String tenant, Connection connection) throws SQLException {
      connection.close();
    }

    @Override
    public boolean supportsAggressiveRelease() {
      return false;
    }

    @Override
    public boolean isUnwrappableAs(Class<?> type) {
      return false;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
      return type.cast(this);
    }
  }

  private static <T> T callAs(Node node, String tenant, Function<Session, T> action) {
    try (Session session =
        node.factory.withOptions().tenantIdentifier((Object) tenant).openSession()) {
      return session.fromTransaction(_ -> action.apply(session));
    }
  }

  private static void updateProduct(Node node, String tenant, long id) {
    callAs(
        node,
        tenant,
        session -> {
          session.find(Product.class, id).setGeneration(2);
          return null;
        });
  }

  /** Repeats each kind of read until it is a hit, unless it cannot be cached. */
  private static void assertGeneration(Node node, String tenant, long id, long expected) {
    for (ReadKind read : ReadKind.values()) {
      Runnable check =
          () ->
              assertThat((long) callAs(node, tenant, session -> read.readGeneration(session, id)))
                  .as("%s of tenant %s", read, tenant)
                  .isEqualTo(expected);
      if (read == ReadKind.NATURAL_ID && expected > 1) {
        check.run();
      } else {
        node.awaitHit(check);
      }
    }
  }

  private NodePair openOneDatabase(NodePair.Mode mode) {
    List<Class<?>> entities = new ArrayList<>(Model.ENTITY_CLASSES);
    entities.add(Invoice.class);
    var settings = Map.of("hibernate.tenant_identifier_resolver", new Resolver());
    var nodes = NodePair.open(mode, databaseUrl, settings, entities);
    nodes.writer().createTables();
    return nodes;
  }

  @ParameterizedTest
  @EnumSource
  void updateOfEntityWithoutTenantIdReachesAllTenants(NodePair.Mode mode) {
    try (var nodes = openOneDatabase(mode)) {
      long id = nodes.writer().insertProduct();
      TENANTS.forEach(tenant -> assertGeneration(nodes.reader(), tenant, id, 1));
      updateProduct(nodes.writer(), "c", id);
      TENANTS.forEach(tenant -> assertGeneration(nodes.reader(), tenant, id, 2));
    }
  }

  @ParameterizedTest
  @EnumSource
  void evictionsAndRootUpdatesReachTheOwningTenant(NodePair.Mode mode) {
    try (var nodes = openOneDatabase(mode)) {
      Node writer = nodes.writer();
      Node reader = nodes.reader();
      writer.factory.inTransaction(session -> session.persist(new Invoice()));
      Function<Session, Integer> readAmount = session -> session.find(Invoice.class, 0L).amount;
      reader.awaitNonNullHit(() -> callAs(reader, "a", readAmount));
      assertThat((Object) callAs(reader, "b", session -> session.find(Invoice.class, 0L))).isNull();

      callAs(writer, "root", session -> session.find(Invoice.class, 0L).amount = 2);
      reader.awaitHit(() -> assertThat(callAs(reader, "a", readAmount)).isEqualTo(2));

      writer.executeSql("update Invoice set amount = 3");
      writer.factory.getCache().evict(Invoice.class, 0L);
      assertThat(callAs(reader, "a", readAmount)).isEqualTo(3);

      long id = writer.insertProduct();
      assertGeneration(reader, "b", id, 1);
      writer.executeSql("update tags set tag = 2");
      writer.factory.getCache().evictCollectionData(Product.class.getName() + ".tags", id);
      assertThat(
              (long)
                  callAs(reader, "b", session -> ReadKind.COLLECTION.readGeneration(session, id)))
          .isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void tenantsWithSeparateDatabasesKeepSeparateEntries(NodePair.Mode mode) {
    var urls = Map.of("a", databaseUrl, "b", Node.createDatabaseUrl() + ";DB_CLOSE_DELAY=-1");
    for (String url : urls.values()) {
      try (var node = new Node(url, Map.of()).createTables()) {
        node.factory.inTransaction(session -> session.persist(Product.createFirstGeneration(1)));
      }
    }
    var settings =
        Map.of("hibernate.multi_tenant_connection_provider", new DatabasePerTenant(urls));
    try (var nodes = NodePair.open(mode, databaseUrl, settings, Model.ENTITY_CLASSES)) {
      Node reader = nodes.reader();
      updateProduct(nodes.writer(), "b", 1);
      assertGeneration(reader, "a", 1, 1);
      assertGeneration(reader, "b", 1, 2);
      assertThat(reader.countStatements(() -> assertGeneration(reader, "a", 1, 1))).isZero();
    }
  }
}
