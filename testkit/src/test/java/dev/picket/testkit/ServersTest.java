package dev.picket.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ServersTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final String PING = "SELECT key FROM system.local";

  @Test
  void settingsContainBothServersAndUniqueNamespace() {
    var servers = new Servers("redis://:secret@127.0.0.1:1", "127.0.0.1:2", "dc");

    assertThat(servers.settings("shop"))
        .isEqualTo(
            Map.of(
                "picket.namespace", "shop",
                "picket.redis.url", "redis://:secret@127.0.0.1:1",
                "picket.scylla.contact-points", "127.0.0.1:2",
                "picket.scylla.local-datacenter", "dc",
                "picket.scylla.replication-factor", "1"));
    assertThat(servers.settings()).isNotEqualTo(servers.settings());
    assertThat(servers.toString()).doesNotContain("secret");
  }

  @Test
  void externalServersRequireBothVariablesOrNeither() {
    assertThat(Servers.fromVariables(Map.<String, String>of()::get)).isEmpty();
    assertThat(Servers.fromVariables(Map.of(Servers.REDIS_URL, "r", Servers.CQL, "c")::get))
        .contains(new Servers("r", "c", "datacenter1"));
    assertThatThrownBy(() -> Servers.fromVariables(Map.of(Servers.CQL, "c")::get))
        .hasMessageContaining("PICKET_TEST_REDIS_URL");
  }

  @Test
  void cassandraIsNotOnTheClassPath() {
    assertThatThrownBy(() -> Class.forName("org.apache.cassandra.service.CassandraDaemon"))
        .isInstanceOf(ClassNotFoundException.class);
  }

  @Test
  void clientsUseProxiesAfterReconnecting() {
    try (var proxied = Servers.shared().proxied();
        var redis = proxied.getServers().openRedis();
        CqlSession cql = proxied.getServers().openCql()) {
      assertThat(redis.ping()).isEqualTo("PONG");
      assertThat(proxied.redis().getRequestByteCount()).isPositive();

      for (int iteration = 0; iteration < 2; iteration++) {
        proxied.cql().cut();
        assertThatThrownBy(() -> cql.execute(PING)).isInstanceOf(DriverException.class);
        proxied.cql().heal();
        await().atMost(TIMEOUT).ignoreExceptions().until(() -> cql.execute(PING).one() != null);
        // The pool's connection and the control connection, which reloads the node's address.
        await().atMost(TIMEOUT).until(() -> proxied.cql().getConnectionCount() == 2);
      }
      assertThat(cql.getMetadata().getNodes().values())
          .extracting(node -> node.getEndPoint().resolve())
          .containsExactly(proxied.cql().getAddress());
    }
  }

  @Test
  void heldCqlWriteIsAppliedAfterClientDisconnects() {
    String id = UUID.randomUUID().toString();
    String read = "SELECT id FROM picket_testkit.late WHERE id = ?";
    try (var proxied = Servers.shared().proxied();
        CqlSession direct = Servers.shared().openCql();
        Trap write = proxied.cql().hold(Match.request(id))) {
      direct.execute(
          "CREATE KEYSPACE IF NOT EXISTS picket_testkit WITH replication ="
              + " {'class': 'NetworkTopologyStrategy', 'replication_factor': 1}");
      direct.execute("CREATE TABLE IF NOT EXISTS picket_testkit.late (id text PRIMARY KEY)");
      try (CqlSession cql = proxied.getServers().openCql()) {
        var insert =
            SimpleStatement.newInstance("INSERT INTO picket_testkit.late (id) VALUES (?)", id)
                .setTimeout(Duration.ofMillis(200));
        assertThatThrownBy(() -> cql.execute(insert)).isInstanceOf(DriverTimeoutException.class);
        write.awaitHit();
      }
      assertThat(direct.execute(read, id).all()).isEmpty();

      write.release();

      await().atMost(TIMEOUT).until(() -> direct.execute(read, id).one() != null);
    }
  }
}
