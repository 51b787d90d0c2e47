package dev.picket.internal.row;

import dev.picket.internal.row.EntryStore.StoredRow;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row in Redis: the header that {@code rows.lua} adds, the key's length, the key and the entry.
 */
public final class RedisRowFormat {
  /** The epoch ID and the position. */
  private static final int HEADER_BYTES = 39 + 16;

  /** As in Scylla, a row outlives its deadline, for expiry events and late extensions. */
  private static final Duration RETENTION = Duration.ofMinutes(1);

  private static final Duration MAX_TTL = Duration.ofDays(365 * 100);

  private RedisRowFormat() {}

  /** Returns the bytes that {@code write_row()} expects, which are empty for no row. */
  public static byte[] toBytes(EntryStore.Mutation mutation) {
    if (!(mutation instanceof EntryStore.Put(var _, byte[] key, byte[] entry, var _))) {
      return new byte[0];
    }
    var row = ByteBuffer.allocate(Integer.BYTES + key.length + entry.length);
    return row.putInt(key.length).put(key).put(entry).array();
  }

  /** Returns the TTL of an authoritative row, or 0 for none. */
  public static long getTtlMillis(EntryStore.Mutation mutation, long nowMillis) {
    return mutation instanceof EntryStore.Put put
            && put.deadlineMillis() <= nowMillis + MAX_TTL.toMillis()
        ? Math.max(put.deadlineMillis(), nowMillis) - nowMillis + RETENTION.toMillis()
        : 0;
  }

  public static long getSize(EntryStore.Mutation mutation) {
    return mutation instanceof EntryStore.Put put ? put.key().length + put.entry().length : 0;
  }

  /**
   * Returns null for a missing row, which has no bytes after any header. A corrupt one fails its
   * checksum later.
   */
  public static @Nullable StoredRow parseRow(byte[] row) {
    int keyStart = HEADER_BYTES + Integer.BYTES;
    if (row.length < keyStart) {
      return null;
    }
    int keyEnd =
        keyStart + Math.clamp(ByteBuffer.wrap(row).getInt(HEADER_BYTES), 0, row.length - keyStart);
    return new StoredRow(
        Arrays.copyOfRange(row, keyStart, keyEnd), Arrays.copyOfRange(row, keyEnd, row.length));
  }
}
