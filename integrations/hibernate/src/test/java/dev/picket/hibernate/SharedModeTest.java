package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.hibernate.Model.Product;
import dev.picket.testkit.Match;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import dev.picket.testkit.Trap;
import jakarta.transaction.Synchronization;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SharedModeTest extends AbstractRegionContractTest {
  @AutoClose private final ProxiedServers readerProxies = Servers.shared().proxied();
  @AutoClose private final ProxiedServers writerProxies = Servers.shared().proxied();
  private final String namespace = "test-" + UUID.randomUUID();

  @BeforeAll
  void openNodes() {
    var settings =
        Node.withSetting(
            writerProxies.settings(namespace), "hibernate.cache.auto_evict_collection_cache", true);
    writer = new Node(databaseUrl, settings).createTables();
    reader = new Node(databaseUrl, readerProxies.settings(namespace));
  }

  /**
   * Clears the proxies' faults, and waits until both instances have recovered their in-doubt keys.
   */
  private void restoreConnections() {
    for (ProxiedServers proxies : List.of(readerProxies, writerProxies)) {
      proxies.redis().heal();
      proxies.cql().heal();
    }
    writer.cacheProduct(writer.insertProduct());
    reader.cacheProduct(reader.insertProduct());
  }

  @Test
  void hitSendsNoServerRequest() {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    // The limit allows for heartbeats, but not for one request per hit. Retried, because the lease
    // can expire under load.
    int iterationCount = 100;
    Node.waitUntil(() -> {
      long before =
          readerProxies.redis().getRequestByteCount() + readerProxies.cql().getRequestByteCount();
      for (int i = 0; i < iterationCount; i++) {
        assertThat(reader.countStatements(() -> reader.assertGeneration(id, 1))).isZero();
      }
      long sentBytes =
          readerProxies.redis().getRequestByteCount()
              + readerProxies.cql().getRequestByteCount()
              - before;
      return sentBytes < iterationCount * 64L;
    });
  }

  @Test
  void readIsNotBlockedByCommitOfAnotherKey() {
    long written = writer.insertProduct();
    long other = writer.insertProduct();
    writer.cacheProduct(written);
    writer.cacheProduct(other);
    Trap removal = writerProxies.cql().hold(Match.request("products"));
    var commit = CompletableFuture.runAsync(() -> writer.updateProduct(written, 2));
    removal.awaitHit();
    assertThat(writer.countStatements(() -> writer.readGeneration(ReadKind.ENTITY, other)))
        .isZero();
    assertThat(commit).isNotDone();
    removal.release();
    commit.join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "cql"})
  void transactionsSucceedDuringOutage(String server) {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    for (ProxiedServers proxies : List.of(readerProxies, writerProxies)) {
      (server.equals("redis") ? proxies.redis() : proxies.cql()).cut();
    }
    try {
      writer.updateProduct(id, 2);
      writer.assertGeneration(id, 2);
      reader.assertGeneration(id, 2);
    } finally {
      restoreConnections();
    }
    reader.assertGeneration(id, 2);
  }

  @ParameterizedTest
  @EnumSource(names = {"SESSION", "NATIVE"})
  void commitWithoutRedisIsVisibleOnReturn(WriteKind write) {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    writerProxies.redis().cut();
    try {
      write.execute(writer, id);
      reader.assertGeneration(id, 2);
    } finally {
      restoreConnections();
    }
  }

  @Test
  void evictionWithoutRedisIsVisibleOnReturn() {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    writer.executeSql("update Product set price = 2 where id = " + id);
    writerProxies.redis().cut();
    try {
      writer.factory.getCache().evict(Product.class, id);
      assertThat(reader.readGeneration(ReadKind.ENTITY, id)).isEqualTo(2);
    } finally {
      restoreConnections();
    }
  }

  @Test
  void evictAllRegionsInvalidatesUnopenedQueryRegions() {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    try (var migrator = new Node(databaseUrl, writerProxies.settings(namespace))) {
      migrator.executeSql("update Product set price = 2 where id = " + id);
      migrator.factory.getCache().evictAllRegions();
    }
    assertThat(reader.readGeneration(ReadKind.ENTITY_QUERY, id)).isEqualTo(2);
  }

  @Test
  void keysAreRemovedAfterCommitWhenFillBlockFailed() {
    long id = writer.insertProduct();
    reader.cacheProduct(id);
    writerProxies.redis().cut();
    writer.factory.inTransaction(session -> {
      session.find(Product.class, id).setGeneration(2);
      ((SharedSessionContractImplementor) session)
          .getTransactionCoordinator()
          .getLocalSynchronizations()
          .registerSynchronization(
              new Synchronization() {
                @Override
                public void beforeCompletion() {
                  // The fill blocks failed, so old state can be stored again after recovery.
                  writerProxies.redis().heal();
                  Node.waitUntil(() ->
                      writer.countStatements(() -> writer.readGeneration(ReadKind.ENTITY, id))
                          == 0);
                  assertThat(reader.readGeneration(ReadKind.ENTITY, id)).isOne();
                }

                @Override
                public void afterCompletion(int status) {}
              });
    });
    reader.assertGeneration(id, 2);
    restoreConnections();
  }
}
