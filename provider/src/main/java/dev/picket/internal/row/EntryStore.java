package dev.picket.internal.row;

import dev.picket.EntryReport;
import dev.picket.internal.key.Digest;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shared rows of one partition, in Scylla or in Redis. They are written only under locks, by a
 * {@code RowWriter}. A list argument has at most {@code Batches.MAX_SIZE} elements. In an outage,
 * every method throws {@link dev.picket.CacheUnavailableException}.
 */
@SuppressWarnings("ArrayRecordComponent") // The records are never compared or modified.
public interface EntryStore {
  /** A change to the row of the key that has {@code digest}. */
  sealed interface Mutation {
    Digest digest();
  }

  /** Replaces a row. Its storage may be reclaimed after the wall-clock {@code deadlineMillis}. */
  record Put(Digest digest, byte[] key, byte[] entry, long deadlineMillis) implements Mutation {}

  record Delete(Digest digest) implements Mutation {}

  /** The encoded key and the encoded entry of a row that was read. */
  record StoredRow(byte[] key, byte[] entry) {}

  /** Returns the tier that holds the rows. */
  EntryReport.Tier getTier();

  /** Returns the row of each digest in order, or null where there is none. */
  List<@Nullable StoredRow> readRows(String cache, List<Digest> digests);

  /** Iterates lazily over the encoded keys of {@code cache}. */
  Iterator<byte[]> scanKeys(String cache);
}
