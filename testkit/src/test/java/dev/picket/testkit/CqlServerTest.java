package dev.picket.testkit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import dev.picket.testkit.support.CqlSessions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CqlServerTest {
  private static CqlServer cql;

  @BeforeAll
  static void startServer() {
    cql = CqlServer.start();
    createTable(cql.getSession(), 1);
  }

  @AfterAll
  static void stopServer() {
    cql.close();
  }

  static void createTable(CqlSession session, int replicas) {
    session.execute(
        "CREATE KEYSPACE test WITH replication ="
            + " {'class': 'NetworkTopologyStrategy', 'replication_factor': %d}"
                .formatted(replicas));
    session.execute("CREATE TABLE test.rows (id int PRIMARY KEY, data blob)");
  }

  @Test
  void keepsAcknowledgedWritesAfterKill() {
    ByteBuffer large = ByteBuffer.allocate(12 << 20).put(12_345, (byte) 7);
    cql.getSession().execute("INSERT INTO test.rows (id, data) VALUES (1, ?)", large);
    cql.getSession().execute("INSERT INTO test.rows (id) VALUES (2)");

    cql.restart();

    var row = cql.getSession().execute("SELECT data FROM test.rows WHERE id = 1").one();
    assertThat(large.mismatch(row.getByteBuffer(0))).isEqualTo(-1);
    assertThat(cql.getSession().execute("SELECT id FROM test.rows WHERE id = 2").all()).hasSize(1);
  }

  @Test
  void rejectsSimpleStrategy() {
    assertRejected(
        "CREATE KEYSPACE simple WITH replication ="
            + " {'class': 'SimpleStrategy', 'replication_factor': 1}");
  }

  @Test
  void rejectsMoreThanHundredKeysInOneQuery() {
    cql.getSession().execute(buildSelect(100));
    assertRejected(buildSelect(101));
  }

  @Test
  void rejectsFutureTimestampsButAcceptsSmallOnes() {
    String insert = "INSERT INTO test.rows (id) VALUES (4) USING TIMESTAMP ";
    cql.getSession().execute(insert + 1);
    assertRejected(insert + Instant.now().plus(Duration.ofDays(4)).toEpochMilli() * 1_000);
  }

  @Test
  void appliesGuardrailsToPreparedStatementsInSessionKeyspace() {
    var builder = CqlSessions.builder(CqlServer.DATACENTER).addContactPoint(cql.getAddress());
    try (CqlSession session = builder.withKeyspace("test").build()) {
      PreparedStatement select = session.prepare("SELECT id FROM rows WHERE id IN ?");

      assertThatThrownBy(
              () -> session.execute(select.bind(IntStream.range(0, 101).boxed().toList())))
          .hasMessageContaining("Guardrail");
    }
  }

  @Test
  void rejectsOversizedBatchesAndMutations() {
    String insert = "INSERT INTO test.rows (id, data) VALUES (%d, ?);";
    String batch =
        "BEGIN UNLOGGED BATCH " + insert.formatted(5) + insert.formatted(6) + " APPLY BATCH";
    ByteBuffer half = ByteBuffer.allocate(600 << 10);

    assertThatThrownBy(() -> cql.getSession().execute(batch, half, half))
        .hasMessageContaining("Batch too large");
    try (CqlSession session =
        CqlSessions.builder(CqlServer.DATACENTER).addContactPoint(cql.getAddress()).build()) {
      assertThatThrownBy(() -> session.execute(insert.formatted(7), ByteBuffer.allocate(17 << 20)))
          .hasMessageMatching("(?s).*(too big|exceeds|oversized).*");
    }
  }

  private static String buildSelect(int count) {
    return IntStream.range(1_000, 1_000 + count)
        .mapToObj(Integer::toString)
        .collect(joining(",", "SELECT id FROM test.rows WHERE id IN (", ")"));
  }

  private static void assertRejected(String statement) {
    assertThatThrownBy(() -> cql.getSession().execute(statement)).hasMessageContaining("Guardrail");
  }
}
