package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.picket.EntryReport;
import dev.picket.hibernate.Model.Product;
import dev.picket.testkit.Servers;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.expiry.Duration;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.cache.spi.CacheImplementor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private final String databaseUrl = Node.createDatabaseUrl();

  @Entity
  @Cache(usage = CacheConcurrencyStrategy.TRANSACTIONAL)
  static class Ledger {
    @Id long id;
  }

  @ParameterizedTest
  @ValueSource(strings = {"picket.max-memroy", PicketRegionFactory.SESSION_OPENS_FIRST})
  void invalidSettingFailsStartup(String name) {
    assertThatThrownBy(() -> new Node(databaseUrl, Map.of(name, "1M")))
        .hasStackTraceContaining(name);
  }

  @Test
  void transactionalAccessTypeIsRejected() {
    assertThatThrownBy(() -> new Node(databaseUrl, Map.of(), List.of(Ledger.class)))
        .hasStackTraceContaining("Use READ_WRITE");
  }

  @Test
  void regionsCacheEntriesIfManagerUsesJson() {
    try (var node = new Node(databaseUrl, Map.of("picket.value-codec", "json")).createTables()) {
      long id = node.insertProduct();
      Node.waitUntil(
          () -> node.countStatements(() -> node.readGeneration(ReadKind.QUERY, id)) == 0);
    }
  }

  @Test
  void regionUsesSettingsOfItsPrefixedName() {
    var settings =
        Map.of(
            "hibernate.cache.region.factory_class", "dev.picket.hibernate.PicketRegionFactory",
            "hibernate.cache.region_prefix", "shop",
            "picket.caches.shop.default-query-results-region.hard-ttl", "50ms");
    try (var node = new Node(databaseUrl, settings).createTables()) {
      long id = node.insertProduct();
      node.readGeneration(ReadKind.QUERY, id);
      Node.waitUntil(
          () -> node.countStatements(() -> node.readGeneration(ReadKind.QUERY, id)) == 1);
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  void queryResultsExpireAfterAnHourByDefault() {
    try (var node = new Node(databaseUrl, Map.of())) {
      var caching = node.factory.getCache().unwrap(CacheImplementor.class);
      var region = (QueryCacheRegion) caching.getQueryResultsCache("named");
      CompleteConfiguration<?, ?> configuration =
          region.cache.delegate.getConfiguration(CompleteConfiguration.class);
      assertThat(configuration.getExpiryPolicyFactory().create().getExpiryForCreation())
          .isEqualTo(Duration.ONE_HOUR);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, , 3600", "true, none, ", "true, 5m, 300", "false, , "})
  void sharedRegionsHaveAHardTtlOfOneHourUnlessOneIsSet(
      boolean shared, String setting, Long expectedSeconds) {
    Map<Object, Object> settings = new HashMap<>(shared ? Servers.shared().settings() : Map.of());
    if (setting != null) {
      settings.put("picket.caches.products.hard-ttl", setting);
    }
    try (var node = new Node(databaseUrl, settings).createTables()) {
      long id = node.insertProduct();
      node.awaitHit(() -> node.readGeneration(ReadKind.ENTITY, id));
      var report =
          node.getCache("products")
              .inspect(DomainKeyFactory.createKey(Product.class.getName(), null, id));
      Instant deadline = report.hardDeadline();
      assertThat(report.state()).isEqualTo(EntryReport.State.FRESH);
      if (expectedSeconds == null) {
        assertThat(deadline).isNull();
      } else {
        assertThat(deadline)
            .isCloseTo(Instant.now().plusSeconds(expectedSeconds), within(1, ChronoUnit.MINUTES));
      }
    }
  }

  @Test
  void queryResultStaysInvalidAfterTableVersionExpires() {
    var settings = Map.of("picket.caches.default-update-timestamps-region.hard-ttl", "200ms");
    try (var node = new Node(databaseUrl, settings).createTables()) {
      long id = node.insertProduct();
      node.awaitHit(() -> node.readGeneration(ReadKind.QUERY, id));
      node.updateProduct(id, 2);
      // Another query creates a new table version, which then expires.
      node.readGeneration(ReadKind.ENTITY_QUERY, id);
      var versions = node.getCache("default-update-timestamps-region");
      Node.waitUntil(() -> !versions.containsKey("Product"));
      assertThat(node.getCache("default-query-results-region")).hasSize(1);
      assertThat(node.readGeneration(ReadKind.QUERY, id)).isEqualTo(2);
    }
  }

  @Test
  void entitiesAreCachedWithTheQueryCacheOff() {
    try (var node = new Node(databaseUrl, Map.of("hibernate.cache.use_query_cache", false))) {
      long id = node.createTables().insertProduct();
      node.awaitHit(() -> node.readGeneration(ReadKind.COLLECTION, id));
      AbstractRegionContractTest.WriteKind.NATIVE.execute(node, id);
      node.assertGeneration(id, 2);
    }
  }

  @Test
  void sessionOpensFirstAllowsFillsAtAnyIsolationLevel() throws SQLException {
    try (var node = new Node(databaseUrl, Map.of(PicketRegionFactory.SESSION_OPENS_FIRST, "true"));
        Connection connection = DriverManager.getConnection(databaseUrl)) {
      long id = node.createTables().insertProduct();
      try (Session session = node.factory.withOptions().connection(connection).openSession()) {
        AbstractRegionContractTest.openSnapshot(connection);
        ReadKind.ENTITY.readGeneration(session, id);
      }
      assertThat(node.factory.getCache().contains(Product.class, id)).isTrue();
    }
  }
}
