package dev.picket.internal.store.shared;

import dev.picket.internal.copy.WriteStamp;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.Write;
import dev.picket.internal.util.Clock;
import java.nio.ByteBuffer;
import java.util.UUID;

/** A write as the mutation of its row, and as the near cache entry that results. */
record RowChange(EntryStore.Mutation mutation, NearCacheEntry entry) {
  /** Creates the changes of one cache, on the instance {@code instanceId}. */
  record Factory(StoreSpec spec, RowDecoder decoder, UUID instanceId) {
    /** {@code newVersion} must differ from the versions that the row has had. */
    RowChange createChange(SharedKey key, Write write, long newVersion) {
      if (!(write
          instanceof
          Write.Put(SharedValue value, long softAt, long hardAt, var source, var metadata))) {
        return new RowChange(
            new EntryStore.Delete(key.getDigest()), decoder.createAbsentEntry(key));
      }
      // An update that keeps the deadline keeps the version, so pending extensions still apply.
      long version = source instanceof NearCacheEntry previous ? previous.version : newVersion;
      Clock clock = spec.clock();
      var stamp = new WriteStamp(instanceId, clock.currentTimeMillis());
      var row =
          new EntryRow(
              version,
              clock.toWallMillis(softAt),
              clock.toWallMillis(hardAt),
              MetadataCodec.encode(metadata),
              ByteBuffer.wrap(
                  spec.codecs().getValueConverter().appendStamp(value.encoded(), stamp)));
      return new RowChange(
          row.toPut(key.getDigest(), key.getEncoded()),
          decoder.createEntry(
              key, value.storedValue(), value.weight(), version, softAt, hardAt, metadata));
    }
  }
}
