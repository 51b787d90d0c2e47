package dev.picket.internal.store.shared;

import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.row.EntryStore.StoredRow;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Clock;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Decodes one cache's stored keys and rows. An undecodable one is counted, and is a miss. */
final class RowDecoder {
  private static final System.Logger LOG = System.getLogger(RowDecoder.class.getName());

  // A NearCacheEntry with its digest and fence, its policy node, and three hash table entries.
  private static final int ENTRY_OVERHEAD_BYTES = 376;

  private final StoreSpec spec;

  private volatile boolean warned;

  RowDecoder(StoreSpec spec) {
    this.spec = spec;
  }

  NearCacheEntry decodeEntry(SharedKey key, @Nullable StoredRow stored) {
    long hardAt = Clock.PAST;
    EntryMetadata metadata = EntryMetadata.NONE;
    try {
      if (stored != null) {
        EntryRow row = parseRow(key, stored);
        hardAt = spec.clock().fromWallMillis(row.hardAt());
        metadata = MetadataCodec.decode(row, spec);
        return decodeRow(key, row, metadata);
      }
    } catch (UndecodableException e) {
      recordDecodeMiss(e);
    }
    return spec.clock().now() < hardAt
        ? NearCacheEntry.createUndecodable(
            key, spec.weigh(key, ENTRY_OVERHEAD_BYTES + metadata.weigh(key)), hardAt, metadata)
        : createAbsentEntry(key);
  }

  /** Parses a row that was read by digest, and checks that its stored key equals {@code key}. */
  static EntryRow parseRow(SharedKey key, StoredRow stored) throws UndecodableException {
    EntryRow row = EntryRow.parse(key.getDigest(), stored.entry());
    if (!key.isStoredIn(stored)) {
      throw new UndecodableException(
          "Its stored key does not equal the %s that has its digest"
              .formatted(key.getUserKey().getClass().getName()));
    }
    return row;
  }

  NearCacheEntry decodeRow(SharedKey key, EntryRow row) throws UndecodableException {
    return decodeRow(key, row, MetadataCodec.decode(row, spec));
  }

  private NearCacheEntry decodeRow(SharedKey key, EntryRow row, EntryMetadata metadata)
      throws UndecodableException {
    Object storedValue = decodeValue(row.value());
    return createEntry(
        key,
        storedValue,
        spec.weigh(storedValue),
        row.version(),
        spec.clock().fromWallMillis(row.softAt()),
        spec.clock().fromWallMillis(row.hardAt()),
        metadata);
  }

  NearCacheEntry createEntry(
      SharedKey key,
      Object storedValue,
      long valueBytes,
      long version,
      long softAt,
      long hardAt,
      EntryMetadata metadata) {
    int weight = spec.weigh(key, valueBytes + ENTRY_OVERHEAD_BYTES + metadata.weigh(key));
    return new NearCacheEntry(
        key, storedValue, weight, version, softAt, hardAt, metadata, spec.clock().now());
  }

  NearCacheEntry createAbsentEntry(SharedKey key) {
    return NearCacheEntry.createAbsent(key, spec.weigh(key, ENTRY_OVERHEAD_BYTES));
  }

  Object decodeValue(ByteBuffer bytes) throws UndecodableException {
    Object value =
        spec.codecs()
            .getValueConverter()
            .decode(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    try {
      return spec.toStoredFormOfDecoded(checkType(value, spec.valueType()));
    } catch (CacheException e) {
      throw new UndecodableException(String.valueOf(e.getMessage()));
    }
  }

  SharedKey decodeKey(byte[] bytes) throws UndecodableException {
    var key =
        new SharedKey(
            checkType(spec.codecs().getKeyCodec().decode(bytes), spec.keyType()),
            spec.codecs().getKeyCodec());
    try {
      key.getDigest();
    } catch (CacheException e) {
      throw new UndecodableException(String.valueOf(e.getMessage()));
    }
    return key;
  }

  private static Object checkType(Object object, Class<?> type) throws UndecodableException {
    if (!type.isInstance(object)) {
      throw new UndecodableException(
          "It holds a %s, not a %s".formatted(object.getClass().getName(), type.getName()));
    }
    return object;
  }

  void recordDecodeMiss(UndecodableException cause) {
    spec.statistics().add(Counter.DECODE_MISSES, 1);
    LOG.log(
        warned ? Level.DEBUG : Level.WARNING,
        () ->
            "A row of cache '%s' cannot be decoded, and counts as a miss, as will others: %s"
                .formatted(spec.name(), cause.getMessage()));
    warned = true;
  }
}
