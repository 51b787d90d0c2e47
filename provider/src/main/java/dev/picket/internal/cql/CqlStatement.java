package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import java.util.Map;

/** All CQL that Picket sends. User input, except the quoted keyspace, is always a bound value. */
enum CqlStatement {
  READ("SELECT entry, key FROM %s.picket_entries WHERE " + CqlStatement.ROW),
  READ_TIMESTAMP("SELECT writetime(entry) FROM %s.picket_entries WHERE " + CqlStatement.ROW),
  WRITE(
      "UPDATE %s.picket_entries USING TIMESTAMP ? AND TTL ? SET key = ?, entry = ? WHERE "
          + CqlStatement.ROW),
  DELETE("DELETE FROM %s.picket_entries USING TIMESTAMP ? WHERE " + CqlStatement.ROW),
  CLEAR("DELETE FROM %s.picket_entries USING TIMESTAMP ? WHERE " + CqlStatement.BUCKETS),
  SCAN("SELECT key FROM %s.picket_entries WHERE " + CqlStatement.BUCKETS),
  PARTITIONS("SELECT DISTINCT namespace, cache, bucket FROM %s.picket_entries"),
  READ_CONTROL(CqlStatement.SELECT_CONTROL + "namespace = ?"),
  READ_CONTROL_KIND(CqlStatement.SELECT_CONTROL + "namespace = ? AND kind = ?"),
  READ_CONTROL_RECORD(CqlStatement.SELECT_CONTROL + CqlStatement.RECORD),
  WRITE_CONTROL(
      "UPDATE %s.picket_control USING TIMESTAMP ? AND TTL ? SET value = ? WHERE "
          + CqlStatement.RECORD),
  DELETE_CONTROL("DELETE FROM %s.picket_control USING TIMESTAMP ? WHERE " + CqlStatement.RECORD);

  static final String SELECT_REPLICATION =
      "SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = ?";
  static final String SELECT_RELEASE =
      "SELECT release_version FROM system.local WHERE key = 'local'";
  static final String SELECT_SCYLLA_VERSION =
      "SELECT version FROM system.versions WHERE key = 'local'";
  static final String SELECT_TABLES =
      "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?";
  static final String CREATE_KEYSPACE =
      "CREATE KEYSPACE IF NOT EXISTS %s WITH replication ="
          + " {'class': 'NetworkTopologyStrategy', %s: %d}";
  static final String SELECT_EXTENSIONS =
      "SELECT extensions FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?";

  /** Only Scylla has this option. */
  static final String SET_TOMBSTONE_TIMEOUT =
      "ALTER TABLE %s.%s WITH tombstone_gc = {'mode': 'timeout'}";

  static final String ENTRIES_TABLE = "picket_entries";
  static final String CONTROL_TABLE = "picket_control";

  static final Map<String, String> CREATE_TABLES =
      Map.of(
          ENTRIES_TABLE,
          """
          CREATE TABLE IF NOT EXISTS %s.picket_entries (
            namespace text, cache text, bucket int, digest blob, key blob, entry blob,
            PRIMARY KEY ((namespace, cache, bucket), digest))
          """,
          CONTROL_TABLE,
          """
          CREATE TABLE IF NOT EXISTS %s.picket_control (
            namespace text, kind text, name text, value text,
            PRIMARY KEY (namespace, kind, name)) WITH gc_grace_seconds = 3600
          """);

  private static final String SELECT_CONTROL =
      "SELECT kind, name, value, writetime(value) FROM %s.picket_control WHERE ";
  private static final String ROW = "namespace = ? AND cache = ? AND bucket = ? AND digest = ?";
  private static final String BUCKETS = "namespace = ? AND cache = ? AND bucket IN ?";
  private static final String RECORD = "namespace = ? AND kind = ? AND name = ?";

  private final String text;

  CqlStatement(String text) {
    this.text = text;
  }

  static String quoteIdentifier(String keyspace) {
    return CqlIdentifier.fromInternal(keyspace).asCql(false);
  }

  static String quoteLiteral(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  String formatForKeyspace(String keyspace) {
    return text.formatted(quoteIdentifier(keyspace));
  }
}
