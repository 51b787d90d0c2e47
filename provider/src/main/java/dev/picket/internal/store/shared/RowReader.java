package dev.picket.internal.store.shared;

import dev.picket.EntryReport;
import dev.picket.internal.cluster.RedisRows;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.key.Digest;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.EntryStore.StoredRow;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.StoreSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterators;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Reads and decodes one cache's rows. */
record RowReader(
    StoreSpec spec,
    EntryStore rows,
    RedisRows.Role redisRole,
    RowDecoder decoder,
    AccessExpiryUpdater accessExpiry,
    InDoubtRegistry inDoubt) {
  /** Whether this cache stores rows in Redis, and reads them there. */
  boolean usesRedisRows() {
    return switch (redisRole) {
      case AUTHORITATIVE -> true;
      // An extension does not update the row cache.
      case ROW_CACHE -> !spec.accessExpiry();
      case NONE -> false;
    };
  }

  /**
   * Whether a script that gets a fence or a lock may return the row too. A row from before a repair
   * must not be returned after it, and a failed writer erases a row only in Scylla.
   */
  boolean canPrefetch() {
    return usesRedisRows() && inDoubt.hasNoRecordsOrPages();
  }

  /**
   * Returns an entry, or a cached absence, for each of one batch of {@code keys}.
   *
   * @param prefetched the rows that a script has already read from Redis
   */
  List<NearCacheEntry> readEntries(
      List<SharedKey> keys, Map<Target, Optional<StoredRow>> prefetched) {
    List<@Nullable NearCacheEntry> decoded = new ArrayList<>(keys.size());
    List<Digest> unread = new ArrayList<>(0);
    for (SharedKey key : keys) {
      decoded.add(
          prefetched.get(key.toTarget(spec.name())) instanceof Optional<StoredRow> row
              ? decodePrefetched(key, row.orElse(null))
              : null);
      if (decoded.getLast() == null) {
        unread.add(key.getDigest());
      }
    }
    Iterator<@Nullable StoredRow> stored =
        unread.isEmpty()
            ? Collections.emptyIterator()
            : rows.readRows(spec.name(), unread).iterator();
    List<NearCacheEntry> entries = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      entries.add(
          decoded.get(i) instanceof NearCacheEntry entry
              ? entry
              : decoder.decodeEntry(keys.get(i), stored.next()));
      accessExpiry.applyPending(entries.getLast());
    }
    return entries;
  }

  /**
   * Returns null for an expired row from the row cache: an instance with access expiry may have
   * extended it.
   */
  private @Nullable NearCacheEntry decodePrefetched(SharedKey key, @Nullable StoredRow row) {
    NearCacheEntry entry = decoder.decodeEntry(key, row);
    return row == null || getTier() == EntryReport.Tier.REDIS || entry.wasLiveWhenRead()
        ? entry
        : null;
  }

  EntryReport.Tier getTier() {
    return rows.getTier();
  }

  Iterator<Key> iterateKeys() {
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(rows.scanKeys(spec.name()), 0), false)
        .<Key>mapMulti((bytes, keys) -> {
          try {
            keys.accept(decoder.decodeKey(bytes));
          } catch (UndecodableException e) {
            decoder.recordDecodeMiss(e);
          }
        })
        .iterator();
  }
}
