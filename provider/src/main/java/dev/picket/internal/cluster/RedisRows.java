package dev.picket.internal.cluster;

import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.RedisRowFormat;
import java.time.Duration;

/**
 * What the rows in a partition's Redis are. See {@code rows.lua}.
 *
 * @param maxCachedBytes the bound of the partition's row cache
 */
public record RedisRows(Role role, long maxCachedBytes) {
  /** A larger row costs Redis's one thread more than its other readers would save. */
  private static final int MAX_CACHED_ROW_BYTES = 16 << 10;

  /** The TTL of a row in the row cache. */
  public static final Duration CACHED_ROW_TTL = Duration.ofMinutes(1);

  /** The name of a constant is an argument of the scripts. */
  public enum Role {
    /** With Redis alone, they are the entries. */
    AUTHORITATIVE,
    /** With Scylla, they are recently written rows that other instances are likely to read. */
    ROW_CACHE,
    NONE
  }

  static RedisRows of(SharedModeSettings settings, int partitionCount) {
    long maxCachedBytes = settings.rowCacheBytes() / partitionCount;
    return settings.scylla() == null
        ? new RedisRows(Role.AUTHORITATIVE, 0)
        : new RedisRows(maxCachedBytes == 0 ? Role.NONE : Role.ROW_CACHE, maxCachedBytes);
  }

  /** Whether the row cache accepts the result of {@code mutation}. */
  public boolean canCache(EntryStore.Mutation mutation) {
    return role == Role.ROW_CACHE && RedisRowFormat.getSize(mutation) <= MAX_CACHED_ROW_BYTES;
  }
}
