package dev.picket.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import dev.picket.testkit.support.CqlSessions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The multi-server and secured topologies. Those that the provider's tests also start run only with
 * {@code -Dslow}.
 */
class TopologiesTest {
  private static final String SLOW_PROPERTY = "slow";

  @Test
  void sentinelsPromoteLaggingReplica() {
    try (var group = SentinelGroup.start()) {
      RedisServer oldPrimary = group.getPrimary();
      oldPrimary.execute("SET", "k", "replicated");
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> "replicated".equals(group.getReplica().execute("GET", "k")));
      group.stallReplication();
      oldPrimary.execute("SET", "k", "lost");

      oldPrimary.kill();
      RedisServer promoted = group.awaitFailoverFrom(oldPrimary);

      assertThat(promoted.getInfoField("role")).isEqualTo("master");
      assertThat(promoted.execute("GET", "k")).isEqualTo("replicated");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = SLOW_PROPERTY, matches = "true")
  void securedSentinelGroupFailsOverAndBack() {
    var secured = RedisServer.builder().user("app", "secret").mutualTls();
    try (var group = SentinelGroup.start(secured, secured)) {
      RedisServer first = group.getPrimary();

      assertThat(group.failOver()).isNotSameAs(first);
      group.awaitConvergence();
      assertThat(first.getInfoField("role")).isEqualTo("slave");
      assertThat(group.failOver()).isSameAs(first);
    }
  }

  @Test
  void clusterDistributesKeysOverNodes() {
    try (var cluster = RedisCluster.start(RedisServer.builder().password("secret").tls())) {
      List<String> keys = List.of("b", "c", "a");
      assertThat(keys).map(cluster::getInitialNode).isEqualTo(cluster.getNodes());
      for (String key : keys) {
        assertThat(cluster.getInitialNode(key).execute("SET", key, "v")).isEqualTo("OK");
      }
      assertThatThrownBy(() -> cluster.getInitialNode("a").execute("GET", "b"))
          .hasMessageContaining("MOVED");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = SLOW_PROPERTY, matches = "true")
  void securedCqlServerRequiresCredentialsAndCertificate() {
    try (var cql = CqlServer.builder().user("app", "it's secret").mutualTls().start()) {
      var client = CqlSessions.builder(CqlServer.DATACENTER).addContactPoint(cql.getAddress());
      client.withAuthCredentials("app", "it's secret");
      assertThatThrownBy(client::build).isInstanceOf(AllNodesFailedException.class);

      client.withSslContext(Certificates.shared().createClientContext());
      try (CqlSession session = client.build()) {
        assertThat(session.execute("SELECT key FROM system.local").all()).hasSize(1);
      }

      client.withAuthCredentials("app", "wrong");
      assertThatThrownBy(client::build)
          .hasMessageContaining(AuthenticationException.class.getSimpleName());
    }
  }

  @Test
  @EnabledIfSystemProperty(named = SLOW_PROPERTY, matches = "true")
  void ringKeepsQuorumWithOneNodeDown() {
    try (var ring = CqlRing.start()) {
      CqlSession first = ring.getNodes().getFirst().getSession();
      CqlServerTest.createTable(first, 3);
      ring.awaitConvergence();
      CqlServer last = ring.getNodes().getLast();

      last.kill();
      first.execute("INSERT INTO test.rows (id) VALUES (1)");
      last.restart();
      ring.awaitConvergence();

      assertThat(last.getSession().execute("SELECT id FROM test.rows WHERE id = 1").all())
          .hasSize(1);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = SLOW_PROPERTY, matches = "true")
  void cqlServerStoresTwoGigabytesOfLargeRows() {
    int rowCount = 171;
    try (var cql = CqlServer.builder().periodicSync().start()) {
      CqlServerTest.createTable(cql.getSession(), 1);
      for (int id = 0; id < rowCount; id++) {
        cql.getSession()
            .execute("INSERT INTO test.rows (id, data) VALUES (?, ?)", id, generateLargeRow(id));
      }
      for (int id = 0; id < rowCount; id++) {
        var row = cql.getSession().execute("SELECT data FROM test.rows WHERE id = ?", id).one();
        assertThat(generateLargeRow(id).mismatch(row.getByteBuffer(0))).isEqualTo(-1);
      }
    }
  }

  private static ByteBuffer generateLargeRow(int seed) {
    byte[] bytes = new byte[12 << 20];
    new SplittableRandom(seed).nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }
}
