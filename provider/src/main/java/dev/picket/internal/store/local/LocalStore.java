package dev.picket.internal.store.local;

import dev.picket.EntryReport;
import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.memory.MemoryTier;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.EntryWithMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.CompareAndSetStore;
import dev.picket.internal.store.EntryReportBuilder;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.FillCondition.Unfenced;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.KeyHistory;
import dev.picket.internal.store.KeyLocks;
import dev.picket.internal.store.KeyState;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.MarkIssuer.IssuedMark;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.ReadResult.ReadMode;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.TagValidator;
import dev.picket.internal.store.Transaction;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.store.Value;
import dev.picket.internal.store.Write;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockNesting;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The store of a local cache, whose memory tier holds the only copy of each entry. */
public final class LocalStore implements CompareAndSetStore {
  // A MemoryEntry, its Node, Caffeine's node, and two hash tables' nodes and slots.
  private static final int ENTRY_BYTES = 216;

  /**
   * The entries since the last clear. A transaction stays in the generation in which it began, so
   * one that overlaps a clear is ordered before it, and the clear does not block.
   */
  private record Generation(MemoryTier<MemoryEntry> tier, LocalFences.Table fences) {}

  private record CopiedValue(Object storedValue) implements Value {}

  /** Weighed before the key is locked, since the time grows with the object graph. */
  private record ReferencedValue(Object storedValue, int bytes) implements Value {}

  private final StoreSpec spec;
  private final Clock clock;
  private final KeyLocks locks;
  private final LocalFences fences;
  private final TagValidator tagValidator;

  /** Identifies this cache's keys in the {@link MarkIssuer}, without retaining the cache. */
  private final Object cacheId = new Object();

  /** The number of the last mark before the last change to the whole cache. */
  private volatile long cacheStamp;

  private volatile Generation generation;

  /** Whether a hit needs the time: for a deadline, or for the lease under which a tag is read. */
  private volatile boolean hasDeadlines;

  private volatile boolean hasTags;

  public LocalStore(StoreSpec spec) {
    this.spec = spec;
    clock = spec.clock();
    locks = new KeyLocks(spec.name());
    fences = new LocalFences(clock);
    tagValidator = new TagValidator(spec.tags());
    cacheStamp = spec.marks().getLastNumber();
    generation = newGeneration(spec);
  }

  private static Generation newGeneration(StoreSpec spec) {
    return new Generation(
        spec.openTier(_ -> spec.statistics().add(Counter.EVICTIONS, 1)), new LocalFences.Table());
  }

  @Override
  public @Nullable MemoryEntry getIfFresh(Object key) {
    return getIfFresh(key, clock);
  }

  @Override
  public @Nullable MemoryEntry getIfFresh(Object key, Clock time) {
    // Reads the clock first, since a clock read stalls until earlier memory loads complete.
    long now = hasDeadlines ? time.now() : Clock.NEVER - 1;
    MemoryEntry entry = generation.tier.get(key);
    if (entry == null || now >= entry.getFastPathDeadline()) {
      return null;
    }
    return entry instanceof EntryWithMetadata tagged && !tagged.hasFreshTags(now) ? null : entry;
  }

  @Override
  public Key createKey(Object key) {
    return new Key(spec.copyKey(key));
  }

  @Override
  public Value createValue(Object value) {
    return spec.storeByValue()
        ? new CopiedValue(spec.toStoredForm(value))
        : new ReferencedValue(value, spec.weigh(value));
  }

  @Override
  public List<ReadResult> read(List<Key> keys, ReadMode mode) {
    return tagValidator.filterReads(keys, readEntries(keys, mode), some -> readEntries(some, mode));
  }

  private List<ReadResult> readEntries(List<Key> keys, ReadMode mode) {
    return Lists.map(keys, key -> readEntry(key, mode));
  }

  private ReadResult readEntry(Key key, ReadMode mode) {
    Generation current = generation;
    FillCondition condition =
        mode == ReadMode.VALUE ? Unfenced.NOT_REQUESTED : fences.getFence(current.fences, key);
    return new ReadResult(current.tier.get(key.getMapKey()), condition);
  }

  @Override
  public boolean isUnchanged(Key key, IssuedMark since) {
    // The order matters: a fill block or write that has just ended has already stamped its key.
    if (fences.isBlocked(key) || locks.isLocked(key)) {
      return false;
    }
    generation.tier.awaitSwap(key.getMapKey());
    return Math.max(cacheStamp, spec.marks().getLastChange(cacheId, key)) < since.number();
  }

  @Override
  public Supplier<KeyHistory> watchHistory(Key key, FillCondition.Fence fence) {
    return () -> LocalFences.getHistory(fence);
  }

  @Override
  public Transaction lock(List<? extends KeyState> states, Intent intent, LockNesting nesting) {
    return new LocalTransaction(states, intent);
  }

  @Override
  public boolean compareAndSet(Key key, MemoryEntry expected, Write write) {
    MemoryEntry next = write instanceof Write.Put put ? createEntry(key, put) : null;
    var callback =
        new MemoryTier.SwapCallback() {
          @Override
          public boolean beforeSwap() {
            return !locks.isLocked(key);
          }

          @Override
          public void afterSwap() {
            spec.marks().recordChange(cacheId, key);
            invalidateFence(key, KeyHistory.WRITTEN);
          }
        };
    return generation.tier.swap(key.getMapKey(), expected, next, callback);
  }

  private MemoryEntry createEntry(Key key, Write.Put put) {
    Object storedValue = put.value().storedValue();
    recordDeadline(Math.min(put.softAt(), put.hardAt()));
    long bytes =
        put.value() instanceof ReferencedValue known ? known.bytes : spec.weigh(storedValue);
    EntryMetadata metadata = put.metadata();
    int weight = spec.weigh(key, bytes + ENTRY_BYTES + metadata.weigh(key));
    if (!hasTags && !metadata.tags().isEmpty()) {
      recordDeadline(spec.tags().usesClock() ? Clock.PAST : Clock.NEVER);
      hasTags = true;
    }
    return metadata.isEmpty()
        ? new MemoryEntry(storedValue, weight, put.softAt(), put.hardAt())
        : new EntryWithMetadata(storedValue, weight, put.softAt(), put.hardAt(), metadata);
  }

  /**
   * Must follow the change of the entry and its {@code recordChange}, so that a reader with a newer
   * fence, or a fill with a mark, detects the change.
   */
  private void invalidateFence(Key key, KeyHistory history) {
    // Uses the current generation: a load that began after a clear may still predate this write.
    generation.fences.invalidate(key, history);
  }

  @Override
  public LoadLock acquireLoadLock(List<LoadLock.Request> requests, Duration ttl) {
    return fences.acquireLoadLock(generation.fences, requests, ttl);
  }

  @Override
  public FillBlock blockFills(List<Key> keys) {
    return fences.blockFills(keys);
  }

  @Override
  public FillBlock blockAllFills() {
    return fences.blockAllFills();
  }

  @Override
  public void recordAccess(MemoryEntry entry, long now, long nanos) {
    long hardAt = Clock.addSaturated(now, nanos);
    long extension = hardAt - entry.getHardDeadline();
    if (extension < 0 || extension > nanos / ACCESS_PRECISION) {
      entry.setHardDeadline(hardAt);
      recordDeadline(hardAt);
    }
  }

  @Override
  public boolean tryRecordAccess(MemoryEntry entry, long now, long nanos) {
    recordAccess(entry, now, nanos);
    return true;
  }

  private void recordDeadline(long instant) {
    if (instant != Clock.NEVER && !hasDeadlines) {
      hasDeadlines = true;
    }
  }

  @Override
  public synchronized void clear() {
    cacheStamp = spec.marks().getLastNumber();
    generation.tier.close();
    generation = newGeneration(spec);
  }

  @Override
  public void invalidateFences() {
    synchronized (this) {
      cacheStamp = spec.marks().getLastNumber();
      generation = new Generation(generation.tier, new LocalFences.Table());
    }
    locks.awaitAll();
  }

  @Override
  public Iterator<Key> iterateKeys() {
    return generation.tier.streamKeys().map(Key::ofMapKey).iterator();
  }

  @Override
  public void sweep(Predicate<Key> tryHandle) {
    fences.sweep();
    if (!hasDeadlines && !hasTags) {
      return;
    }
    MemoryTier<MemoryEntry> tier = generation.tier;
    long now = clock.now();
    tier.forEach((key, entry) -> {
      if (hasOutdatedTag(entry)
          || (now >= entry.getHardDeadline() && !tryHandle.test(Key.ofMapKey(key)))) {
        tier.remove(key, entry);
      }
    });
  }

  private static boolean hasOutdatedTag(MemoryEntry entry) {
    return entry instanceof EntryWithMetadata tagged
        && tagged.getMetadata().tags().stream().anyMatch(TagVersion::isKnownOutdated);
  }

  @Override
  public EntryReport inspect(Key key) {
    var report = new EntryReportBuilder();
    report.lockHolder = locks.isLocked(key) ? "this instance" : null;
    if (fences.isBlocked(key)) {
      report.notes.add(EntryReportBuilder.INVALIDATING);
    }
    if (generation.fences.isLoadLocked(key, clock.now())) {
      report.notes.add("It is being loaded, or its last refresh has failed");
    }
    MemoryEntry entry = generation.tier.get(key.getMapKey());
    report.sizeBytes = entry == null ? 0 : entry.getWeight();
    return report.build(entry, Tier.MEMORY, spec);
  }

  @Override
  public long getMemoryUsed() {
    return generation.tier.getUsedBytes();
  }

  @Override
  public long getMemoryEntryCount() {
    return generation.tier.getValueCount();
  }

  @Override
  public synchronized void close() {
    clear();
    generation.tier.close();
  }

  private final class LocalTransaction implements Transaction {
    private final List<? extends KeyState> states;
    private final Intent intent;
    private final KeyLocks.LockHandle lockHandle;
    private final Generation initial;

    LocalTransaction(List<? extends KeyState> states, Intent intent) {
      this.intent = intent;
      this.states = states;
      lockHandle = locks.lock(states, intent);
      initial = generation;
      for (int i = 0; i < states.size(); i++) {
        KeyState state = states.get(i);
        // A swap that began before the lock may still change the entry and invalidate its fence.
        initial.tier.awaitSwap(state.key.getMapKey());
        state.superseded = state.fence != null && !initial.fences.isValid(state.key, state.fence);
      }
    }

    @Override
    public void read() {
      for (int i = 0; i < states.size(); i++) {
        KeyState state = states.get(i);
        state.current = initial.tier.get(state.key.getMapKey());
      }
      // A local write does not fail in an outage: an entry that cannot be verified is removed.
      var _ = tagValidator.filterStates(states);
    }

    @Override
    public void write() {
      for (int i = 0; i < states.size(); i++) {
        KeyState state = states.get(i);
        if (state.write == null) {
          continue;
        }
        if (state.write instanceof Write.Put put) {
          initial.tier.put(state.key.getMapKey(), createEntry(state.key, put));
        } else {
          initial.tier.remove(state.key.getMapKey());
        }
        boolean isFill = state.fence != null && intent != Intent.REPLACE;
        if (!isFill) {
          spec.marks().recordChange(cacheId, state.key);
        }
        invalidateFence(state.key, isFill ? KeyHistory.UNCHANGED : KeyHistory.WRITTEN);
      }
    }

    @Override
    public void close() {
      lockHandle.release();
    }
  }
}
