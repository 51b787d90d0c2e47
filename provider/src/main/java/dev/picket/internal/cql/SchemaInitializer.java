package dev.picket.internal.cql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.NoNodeAvailableException;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.servererrors.SyntaxError;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Throwables;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.cache.CacheException;

/** Validates the replication, creates a missing keyspace or table, and prepares statements. */
record SchemaInitializer(CqlSession session, ScyllaSettings settings) {
  private static final System.Logger LOG = System.getLogger(SchemaInitializer.class.getName());

  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final Duration MAX_BACKOFF = Duration.ofMillis(500);

  /** Looks up each object first, so that an existing schema requires no CREATE permission. */
  void createSchemaIfAbsent() {
    if (settings.localDatacenter() instanceof String configured
        && session.getMetadata().getNodes().values().stream()
            .noneMatch(node -> configured.equals(node.getDatacenter()))) {
      throw new CacheException(
          "picket.scylla.local-datacenter is '%s', but no node is in that datacenter"
              .formatted(configured));
    }
    String keyspace = CqlStatement.quoteIdentifier(settings.keyspace());
    Map<String, String> replication = createKeyspaceIfAbsent(keyspace);
    List<Row> tableRows = executeQuery(CqlStatement.SELECT_TABLES, settings.keyspace());
    CqlStatement.CREATE_TABLES.forEach((table, ddl) -> {
      if (tableRows.stream().noneMatch(row -> table.equals(row.getString(0)))) {
        executeQuery(ddl.formatted(keyspace));
      }
    });
    // Every instance scans this table's tombstones twice a second, until they are purged.
    purgeTombstonesByAge(keyspace, CqlStatement.CONTROL_TABLE);
    if (hasSingleReplica(replication)) {
      // Scylla would purge a tombstone at once, and a delayed write could then revive its row.
      purgeTombstonesByAge(keyspace, CqlStatement.ENTRIES_TABLE);
    }
  }

  private static boolean hasSingleReplica(Map<String, String> replication) {
    return replication.entrySet().stream()
        .filter(option -> !option.getKey().equals("class") && !option.getValue().equals("0"))
        .map(Map.Entry::getValue)
        .toList()
        .equals(List.of("1"));
  }

  /**
   * Replaces Scylla's default {@code tombstone_gc} mode, {@code repair}, which ignores {@code
   * gc_grace_seconds}. A table without that extension, as on Cassandra, already purges by age.
   */
  private void purgeTombstonesByAge(String keyspace, String table) {
    if (purgesAfterRepair(table)) {
      String statement = CqlStatement.SET_TOMBSTONE_TIMEOUT.formatted(keyspace, table);
      try {
        executeQuery(statement);
      } catch (QueryValidationException e) {
        LOG.log(
            Level.WARNING,
            "Cannot set the tombstone_gc mode of %s.%s: %s. Run as an administrator: %s"
                .formatted(keyspace, table, e.getMessage(), statement));
      }
    }
  }

  boolean purgesAfterRepair(String table) {
    // The extension is a serialized map of strings, in which only the mode can be "repair".
    return executeQuery(CqlStatement.SELECT_EXTENSIONS, settings.keyspace(), table).stream()
        .map(row -> row.getMap(0, String.class, ByteBuffer.class))
        .anyMatch(extensions ->
            extensions != null
                && extensions.get("tombstone_gc") instanceof ByteBuffer options
                && ISO_8859_1.decode(options.duplicate()).toString().contains("repair"));
  }

  PreparedStatement prepareStatement(CqlStatement cql) {
    return retryUntilTimeout(() -> session.prepare(cql.formatForKeyspace(settings.keyspace())));
  }

  /** Returns the keyspace's replication options, after checking that they allow a local quorum. */
  private Map<String, String> createKeyspaceIfAbsent(String keyspace) {
    Collection<Node> nodes = session.getMetadata().getNodes().values();
    String datacenter =
        nodes.stream()
            .filter(node -> node.getDistance() == NodeDistance.LOCAL)
            .findAny()
            .map(Node::getDatacenter)
            .orElseThrow(NoNodeAvailableException::new);
    long nodeCount = nodes.stream().filter(node -> datacenter.equals(node.getDatacenter())).count();
    Map<String, String> replication = readReplication();
    if (replication.isEmpty()) {
      if (settings.replicationFactor() > nodeCount) {
        throw new CacheException(
            "picket.scylla.replication-factor is %d, but datacenter %s has %d node(s). Lower it"
                .formatted(settings.replicationFactor(), datacenter, nodeCount));
      }
      executeQuery(
          CqlStatement.CREATE_KEYSPACE.formatted(
              keyspace, CqlStatement.quoteLiteral(datacenter), settings.replicationFactor()));
      // An instance in another datacenter may have created it first.
      replication = readReplication();
      if (replication.isEmpty()) {
        // The node that replied has not received the keyspace yet.
        return Map.of(datacenter, Integer.toString(settings.replicationFactor()));
      }
    }
    String factor = replication.getOrDefault(datacenter, replication.get("replication_factor"));
    // On Scylla, factor can also be a list of racks.
    if (factor == null
        || factor.equals("0")
        || (factor.matches("\\d+") && Long.parseLong(factor) / 2 + 1 > nodeCount)) {
      throw new CacheException(
          "Keyspace %s has replication %s, so the %d node(s) of datacenter %s form no quorum. Alter its replication, or set picket.scylla.keyspace to another name"
              .formatted(settings.keyspace(), replication, nodeCount, datacenter));
    }
    return replication;
  }

  /** Returns an empty map if the keyspace does not exist. */
  private Map<String, String> readReplication() {
    List<Row> rows = executeQuery(CqlStatement.SELECT_REPLICATION, settings.keyspace());
    return rows.isEmpty()
        ? Map.of()
        : requireNonNullElse(rows.getFirst().getMap(0, String.class, String.class), Map.of());
  }

  private List<Row> executeQuery(String cql, Object... values) {
    SimpleStatement query = SimpleStatement.newInstance(cql, values).setTimeout(TIMEOUT);
    return retryUntilTimeout(() ->
        Paging.readAllRows(query, page -> Throwables.joinOrRethrow(session.executeAsync(page))));
  }

  /** Concurrent DDL from several instances can fail, and a new table reaches nodes with a delay. */
  private static <T> T retryUntilTimeout(Supplier<T> operation) {
    var deadline = Deadline.after(TIMEOUT);
    while (true) {
      try {
        return operation.get();
      } catch (UnauthorizedException | SyntaxError | NoNodeAvailableException e) {
        throw e;
      } catch (DriverException e) {
        if (!deadline.backOff(MAX_BACKOFF)) {
          throw e;
        }
      }
    }
  }
}
