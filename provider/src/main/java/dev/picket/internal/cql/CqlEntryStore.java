package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import dev.picket.EntryReport;
import dev.picket.internal.key.Digest;
import dev.picket.internal.row.TokenEntryStore;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Stores rows in {@code picket_entries}, with the token as the CQL timestamp. Scans and clears
 * cover the buckets from {@code firstBucket} up to, and excluding, {@code endBucket}.
 */
public record CqlEntryStore(
    CqlClient client, String namespace, int firstBucket, int endBucket, Clock clock)
    implements TokenEntryStore {

  private static final Duration SCAN_TIMEOUT = Duration.ofSeconds(10);
  private static final long TTL_MARGIN_MILLIS = 60_000;
  private static final long MAX_TTL_SECONDS = 630_720_000;
  private static final long MAX_EXPIRY_MILLIS =
      Instant.parse("2038-01-01T00:00:00Z").toEpochMilli();

  @Override
  public List<@Nullable StoredRow> readRows(String cache, List<Digest> digests) {
    List<@Nullable StoredRow> rows = new ArrayList<>(digests.size());
    for (Row row : selectRows(CqlStatement.READ, cache, digests)) {
      rows.add(
          row == null || row.isNull(0) ? null : new StoredRow(getBytes(row, 1), getBytes(row, 0)));
    }
    return rows;
  }

  static byte[] getBytes(Row row, int columnIndex) {
    return row.getBytesUnsafe(columnIndex) instanceof ByteBuffer bytes
        ? ByteUtils.getArray(bytes)
        : new byte[0];
  }

  private List<@Nullable Row> selectRows(CqlStatement cql, String cache, List<Digest> digests) {
    return client.readRows(
        Lists.map(
            digests,
            digest -> client.bind(cql, namespace, cache, digest.getBucket(), toBlob(digest))));
  }

  @Override
  public <T> void writeRows(
      String cache, List<T> items, Function<T, Mutation> toMutation, long token) {
    client.execute(items, item -> bindMutation(cache, toMutation.apply(item), token));
  }

  private BoundStatement bindMutation(String cache, Mutation mutation, long token) {
    return switch (mutation) {
      case Put(Digest digest, byte[] key, byte[] entry, long deadlineMillis) ->
          client.bind(
              CqlStatement.WRITE,
              token,
              computeTtlSeconds(deadlineMillis),
              ByteBuffer.wrap(key),
              ByteBuffer.wrap(entry),
              namespace,
              cache,
              digest.getBucket(),
              toBlob(digest));
      case Delete(Digest digest) -> bindDelete(cache, digest, token);
    };
  }

  private BoundStatement bindDelete(String cache, Digest digest, long timestamp) {
    return client.bind(
        CqlStatement.DELETE, timestamp, namespace, cache, digest.getBucket(), toBlob(digest));
  }

  /** Returns the CQL TTL, or 0 (no TTL) if the server would reject it as too long. */
  private int computeTtlSeconds(long deadlineMillis) {
    if (deadlineMillis >= MAX_EXPIRY_MILLIS) {
      return 0;
    }
    long millis = Math.max(0, deadlineMillis - clock.currentTimeMillis()) + TTL_MARGIN_MILLIS;
    long seconds = Math.ceilDiv(millis, 1000);
    return seconds > MAX_TTL_SECONDS ? 0 : (int) seconds;
  }

  @Override
  public List<RowVersion> readVersions(String cache, List<Digest> digests) {
    List<@Nullable Row> rows = selectRows(CqlStatement.READ_TIMESTAMP, cache, digests);
    List<RowVersion> versions = new ArrayList<>();
    for (int i = 0; i < digests.size(); i++) {
      if (rows.get(i) instanceof Row row && !row.isNull(0)) {
        versions.add(new RowVersion(digests.get(i), row.getLong(0)));
      }
    }
    return versions;
  }

  @Override
  public void deleteVersions(String cache, List<RowVersion> versions) {
    client.execute(versions, version -> bindDelete(cache, version.digest(), version.token()));
  }

  @Override
  public boolean areApplied(String cache, List<Mutation> mutations) {
    List<@Nullable StoredRow> rows = readRows(cache, Lists.map(mutations, Mutation::digest));
    for (int i = 0; i < rows.size(); i++) {
      StoredRow row = rows.get(i);
      boolean applied =
          mutations.get(i) instanceof Put put
              ? row != null && Arrays.equals(put.entry(), row.entry())
              : row == null;
      if (!applied) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void clearCache(String cache, long token) {
    client.execute(
        Batches.of(IntStream.range(firstBucket, endBucket).boxed().toList()),
        buckets -> client.bind(CqlStatement.CLEAR, token, namespace, cache, buckets));
  }

  /** Returns the names of the caches that have rows in any bucket. This scans all namespaces. */
  public SortedSet<String> listCaches() {
    SortedSet<String> caches = new TreeSet<>();
    BoundStatement query = client.bind(CqlStatement.PARTITIONS).setPageSize(KeyScan.PAGE_SIZE);
    for (Row row : Paging.readAllRows(query.setTimeout(SCAN_TIMEOUT), client::execute)) {
      if (namespace.equals(row.getString(0)) && row.getString(1) instanceof String cache) {
        caches.add(cache);
      }
    }
    return caches;
  }

  @Override
  public Iterator<byte[]> scanKeys(String cache) {
    return new KeyScan(
        client,
        firstBucket,
        endBucket,
        buckets -> client.bind(CqlStatement.SCAN, namespace, cache, buckets));
  }

  private static ByteBuffer toBlob(Digest digest) {
    return ByteBuffer.wrap(digest.toBytes());
  }

  @Override
  public EntryReport.Tier getTier() {
    return EntryReport.Tier.SCYLLA;
  }
}
