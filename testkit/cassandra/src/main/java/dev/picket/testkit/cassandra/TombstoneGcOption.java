package dev.picket.testkit.cassandra;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Emulates the schema of Scylla's {@code tombstone_gc} table option, without its effect. The option
 * is stored as the table's comment, and in keyspaces whose name starts with {@code tombstone_gc} it
 * is read back as an extension.
 */
final class TombstoneGcOption {
  private static final String SELECT_EXTENSIONS = "SELECT extensions FROM system_schema.tables";

  private TombstoneGcOption() {}

  static String rewriteQuery(String query, List<ByteBuffer> values) {
    if (query.startsWith(SELECT_EXTENSIONS)
        && !values.isEmpty()
        && UTF_8.decode(values.get(0).duplicate()).toString().startsWith("tombstone_gc")) {
      return query.replaceFirst(
          "extensions", "(map<text, blob>) {'tombstone_gc': text_as_blob(comment)}");
    }
    return query.replaceFirst(
        "(ALTER TABLE \\S+ WITH) tombstone_gc = \\{'mode': ('\\w+')}", "$1 comment = $2");
  }
}
