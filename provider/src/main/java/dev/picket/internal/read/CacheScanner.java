package dev.picket.internal.read;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.InDoubtException;
import dev.picket.internal.write.CacheEntry;
import dev.picket.internal.write.Operations;
import dev.picket.internal.write.WritePipeline;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.Spliterators;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** The operations that visit every key of a cache: iteration, and bulk removal. */
public record CacheScanner(StoreSpec spec, Store store, ReadPath reads, WritePipeline pipeline) {
  // The first batch is small, since each value may be megabytes.
  private static final int MIN_PREFETCH_COUNT = 16;
  private static final int PREFETCH_BYTES = 1 << 20;

  private record PrefetchedKey(Key key, Supplier<ReadResult> read) {}

  private record LiveEntry(Key key, MemoryEntry entry, Tier tier) {}

  public Iterator<Cache.Entry<Object, Object>> iterator() {
    return new EntryIterator();
  }

  /** JCache's {@code removeAll()}: a clear, unless each removal has to be observed. */
  public void removeAll() {
    pipeline.rejectReentry(null);
    boolean needsEachRemoval;
    try {
      needsEachRemoval = pipeline.needsEachRemoval();
    } catch (CacheUnavailableException _) {
      // The clear then throws too, but marks the cache in doubt.
      needsEachRemoval = false;
    }
    if (needsEachRemoval) {
      // A CacheWriter must not delete a key whose entry has expired.
      removeOrClear(pipeline.isWriteThrough() ? this::streamLiveKeys : this::streamKeys);
    } else {
      store.clear();
    }
  }

  /** Removes the keys that match {@code predicate}, without reading their values. */
  public void removeIf(Predicate<Object> predicate) {
    pipeline.rejectReentry(null);
    removeOrClear(() -> streamKeys().filter(key -> predicate.test(spec.copyKey(key.getUserKey()))));
  }

  private Stream<Key> streamKeys() {
    return StreamSupport.stream(Spliterators.spliteratorUnknownSize(store.iterateKeys(), 0), false);
  }

  private Stream<Key> streamLiveKeys() {
    return Stream.iterate(new EntryIterator(), Iterator::hasNext, same -> same)
        .map(entries -> entries.takeNext().key);
  }

  private void removeOrClear(Supplier<Stream<Key>> keys) {
    long decodeMisses = spec.statistics().get(Counter.DECODE_MISSES);
    try {
      // First, or the load of a key that has no entry yet could store after the scan.
      store.invalidateFences();
      keys.get()
          .gather(Gatherers.windowFixed(Batches.MAX_SIZE))
          .forEach(batch -> pipeline.executeAll(batch, _ -> Operations.REMOVE));
      if (store instanceof DistributedStore shared && shared.canEvictRows()) {
        // The scan misses a row that Redis evicts, which an instance may have cached meanwhile.
        store.invalidateFences();
      }
    } catch (CacheUnavailableException e) {
      store.clear();
      // The clear has removed every key, so the caller has nothing to wait for.
      throw new InDoubtException(e, () -> {});
    }
    if (spec.statistics().get(Counter.DECODE_MISSES) != decodeMisses) {
      // The scan skipped rows that only another release of the application can decode.
      store.clear();
    }
  }

  /** Reads each entry when the iteration reaches it, with the guarantees of any other read. */
  private final class EntryIterator implements Iterator<Cache.Entry<Object, Object>> {
    private final Iterator<Key> keys = store.iterateKeys();

    // A key leaves these only after its step has succeeded, so a retry after an outage skips none.
    private final List<Key> nextBatch = new ArrayList<>();
    private final Queue<PrefetchedKey> prefetched = new ArrayDeque<>();

    private int maxEntryBytes;
    private @Nullable LiveEntry next;
    private @Nullable Key lastKey;

    @Override
    public boolean hasNext() {
      while (next == null && (!prefetched.isEmpty() || prefetch())) {
        Key key = prefetched.element().key;
        ReadResult result = prefetched.element().read.get();
        if (result.condition() == FillCondition.Unfenced.UNREACHABLE) {
          throw new CacheUnavailableException(
              "Cannot iterate cache '%s' while a server is down".formatted(spec.name()));
        }
        prefetched.remove();
        if (reads.getLiveEntry(key, result) instanceof MemoryEntry entry) {
          next = new LiveEntry(key, entry, result.tier());
          maxEntryBytes = Math.max(maxEntryBytes, entry.getWeight());
        }
      }
      return next != null;
    }

    /** Prefetches the next batch of keys, and returns whether there were any. */
    private boolean prefetch() {
      int fittingCount = maxEntryBytes == 0 ? 0 : PREFETCH_BYTES / maxEntryBytes;
      int count = Math.clamp(fittingCount, MIN_PREFETCH_COUNT, Batches.MAX_SIZE);
      while (nextBatch.size() < count && keys.hasNext()) {
        nextBatch.add(keys.next());
      }
      Iterator<Supplier<ReadResult>> batchReads = store.prefetch(nextBatch).iterator();
      nextBatch.forEach(key -> prefetched.add(new PrefetchedKey(key, batchReads.next())));
      nextBatch.clear();
      return !prefetched.isEmpty();
    }

    private LiveEntry takeNext() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      LiveEntry live = requireNonNull(next);
      next = null;
      return live;
    }

    @Override
    public Cache.Entry<Object, Object> next() {
      LiveEntry live = takeNext();
      lastKey = live.key;
      return new CacheEntry<>(
          spec.copyKey(live.key.getUserKey()),
          requireNonNull(reads.recordRead(live.entry, live.tier, spec.clock())));
    }

    @Override
    public void remove() {
      if (lastKey == null) {
        throw new IllegalStateException("Call next() before each remove()");
      }
      Key key = pipeline.createKey(lastKey.getUserKey());
      lastKey = null;
      pipeline.execute(key, Operations.REMOVE);
    }
  }
}
