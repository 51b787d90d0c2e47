package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A namespace's partition of {@code picket_control}: coordination state independent of Redis. */
public record ControlPartition(CqlClient client, String namespace) {
  /** Short enough that leases are renewed without a gap while Scylla does not respond. */
  private static final Duration PROBE_TIMEOUT = Duration.ofMillis(800);

  /** The record types, with their TTL in seconds (0 for none). The names are stored in rows. */
  public enum Kind {
    /** An instance's current epoch. The name is the instance id; the timestamp is a counter. */
    INSTANCE(60),
    /**
     * With several partitions, an instance's epoch in each. The name and timestamp are as above.
     */
    INSTANCE_EPOCHS(60),
    /** The only epoch that may be active. The timestamp is the election term. */
    LEADER(0),
    /** With several partitions, the same for the one that it names. */
    PARTITION_LEADER(0),
    /** An in-doubt record. The name is an instance's slot; the timestamp is its counter. */
    MARKER(0),
    /** Refers by name to a page of further in-doubt records. The timestamp is as for MARKER. */
    PAGE(0),
    /** The timestamp is the highest reserved token. */
    TOKENS(0);

    private final int ttlSeconds;

    Kind(int ttlSeconds) {
      this.ttlSeconds = ttlSeconds;
    }
  }

  /** One row. {@code timestamp} is its CQL timestamp, so the highest wins. */
  public record ControlRecord(Kind kind, String name, String value, long timestamp) {}

  /** Returns the partition that a {@link Kind#PAGE} record refers to. */
  public ControlPartition getPage(String name) {
    // The name contains an instance's UUID, so the key cannot collide with a namespace.
    return new ControlPartition(client, " " + name);
  }

  /** Reads every record. This and {@link #probeWrite} are the health probes for Scylla. */
  public List<ControlRecord> probeReadAll() {
    BoundStatement query = client.bindProbe(CqlStatement.READ_CONTROL, namespace);
    return parseRows(Paging.readAllRows(query.setTimeout(PROBE_TIMEOUT), client::executeProbe));
  }

  public List<ControlRecord> readRecords(Kind kind) {
    BoundStatement query = client.bind(CqlStatement.READ_CONTROL_KIND, namespace, kind.name());
    return parseRows(Paging.readAllRows(query, client::execute));
  }

  /** Returns the current versions of {@code records}, omitting deleted ones. */
  public List<ControlRecord> rereadRecords(List<ControlRecord> records) {
    return Batches.of(records).stream()
        .flatMap(batch -> parseRows(client.readRows(Lists.map(batch, this::bindRead))).stream())
        .toList();
  }

  private BoundStatement bindRead(ControlRecord record) {
    return client.bind(
        CqlStatement.READ_CONTROL_RECORD, namespace, record.kind.name(), record.name);
  }

  private static List<ControlRecord> parseRows(List<? extends @Nullable Row> rows) {
    List<ControlRecord> records = new ArrayList<>();
    for (Row row : rows) {
      for (Kind kind : Kind.values()) {
        if (row != null
            && kind.name().equals(row.getString(0))
            && row.getString(1) instanceof String name
            && row.getString(2) instanceof String value) {
          records.add(new ControlRecord(kind, name, value, row.getLong(3)));
        }
      }
    }
    return records;
  }

  public void probeWrite(ControlRecord record) {
    client.executeProbe(bindUpdate(record).setTimeout(PROBE_TIMEOUT));
  }

  public void writeRecords(List<ControlRecord> records) {
    Batches.of(records).forEach(batch -> client.execute(batch, this::bindUpdate));
  }

  /** Deletes {@code records}, except those rewritten with a higher timestamp. */
  public void deleteRecords(List<ControlRecord> records) {
    Batches.of(records).forEach(batch -> client.execute(batch, this::bindDelete));
  }

  /** As {@link #deleteRecords}, in one attempt with {@code PROBE_TIMEOUT}. */
  public void probeDelete(ControlRecord record) {
    client.executeProbe(bindDelete(record).setTimeout(PROBE_TIMEOUT));
  }

  private BoundStatement bindDelete(ControlRecord record) {
    return client.bind(
        CqlStatement.DELETE_CONTROL, record.timestamp, namespace, record.kind.name(), record.name);
  }

  private BoundStatement bindUpdate(ControlRecord record) {
    return client.bindProbe(
        CqlStatement.WRITE_CONTROL,
        record.timestamp,
        record.kind.ttlSeconds,
        record.value,
        namespace,
        record.kind.name(),
        record.name);
  }
}
