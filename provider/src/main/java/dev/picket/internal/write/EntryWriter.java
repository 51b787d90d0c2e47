package dev.picket.internal.write;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryOptions;
import dev.picket.Mark;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.Transaction;
import dev.picket.internal.util.InDoubtException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The writes that store a {@link NewEntry}: each resolves its tags, and runs in the pipeline. */
public record EntryWriter(StoreSpec spec, Store store, WritePipeline pipeline, TagResolver tags) {
  /** Validates and copies a value. Its own TTLs start now. */
  public NewEntry createEntry(Object value, EntryOptions options) {
    return NewEntry.of(pipeline.createValue(value), options, spec.clock());
  }

  public void put(Key key, NewEntry entry) {
    put(key, entry, null);
  }

  private void put(Key key, NewEntry entry, MarkIssuer.@Nullable IssuedMark since) {
    EntryMetadata metadata;
    try {
      metadata = tags.resolveForWrite(entry, since);
    } catch (CacheUnavailableException e) {
      // As after any failed put, the old entry must not remain.
      if (store instanceof DistributedStore shared) {
        throw shared.markInDoubt(List.of(key), e);
      }
      pipeline.invalidate(List.of(key));
      throw new InDoubtException(e, () -> {});
    }
    pipeline.execute(key, Operations.put(entry.value(), metadata));
  }

  public boolean putIfAbsent(Key key, NewEntry entry) {
    return pipeline.execute(
        key, Operations.putIfAbsent(entry.value(), tags.resolveForWrite(entry, null)));
  }

  /** Stores a loaded entry if {@code key} and its tags are unchanged since {@code mark}. */
  public boolean fillIfUnchanged(Key key, NewEntry entry, Mark mark) {
    var since = spec.marks().requireIssued(mark);
    return !pipeline.isWriteThrough()
        && runIfUnchanged(key, entry, since, Change.Origin.SOURCE, Transaction.Intent.FILL);
  }

  /** Puts {@code entry} if {@code key} and its tags are unchanged since {@code mark}. */
  public boolean putIfUnchanged(Key key, NewEntry entry, Mark mark) {
    var since = spec.marks().requireIssued(mark);
    if (!pipeline.isWriteThrough()) {
      return runIfUnchanged(key, entry, since, Change.Origin.CALLER, Transaction.Intent.REPLACE);
    }
    // This put itself changes the system of record, so no earlier write can supersede it.
    put(key, entry, since);
    return true;
  }

  private boolean runIfUnchanged(
      Key key,
      NewEntry entry,
      MarkIssuer.IssuedMark since,
      Change.Origin origin,
      Transaction.Intent intent) {
    // isUnchanged covers the interval up to the fence, and the fence the interval after it.
    if (store.findFence(key) instanceof FillCondition.Fence fence
        && store.isUnchanged(key, since)
        && tags.findVersionsSince(entry.options(), since) instanceof List<TagVersion> versions) {
      var put = new Change.Put(entry.value(), origin, entry.toMetadata(versions));
      return pipeline.runFenced(List.of(new PendingOperation(key, fence, put)), intent);
    }
    return false;
  }
}
