package dev.picket.internal.read;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.EntryReport.Tier;
import dev.picket.Lookup;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.read.LoadCoordinator.Purpose;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.ReadResult.ReadMode;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.write.Change;
import dev.picket.internal.write.NewEntry;
import dev.picket.internal.write.WritePipeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Serves reads, which take no lock: from memory, else from the store, else from a loader. */
public final class ReadPath {
  private record LookupImpl(@Nullable Object value, Predicate<Object> filler)
      implements Lookup<Object> {
    @Override
    public boolean fill(Object loaded) {
      return filler.test(requireNonNull(loaded, "value"));
    }
  }

  private final Store store;
  private final WritePipeline pipeline;
  private final ExpiryCalculator expiry;
  private final EventDispatcher events;
  private final LoadCoordinator loads;
  private final RefreshScheduler refreshes;
  private final Clock clock;
  private final CacheStatistics statistics;

  public ReadPath(
      StoreSpec spec,
      Store store,
      WritePipeline pipeline,
      ExpiryCalculator expiry,
      EventDispatcher events,
      LoadCoordinator loads,
      RefreshScheduler refreshes) {
    this.store = store;
    this.pipeline = pipeline;
    this.expiry = expiry;
    this.events = events;
    this.loads = loads;
    this.refreshes = refreshes;
    clock = spec.clock();
    statistics = spec.statistics();
  }

  /** Returns a fresh value from memory and records the hit. Otherwise it records nothing. */
  public @Nullable Object getIfFresh(Object key) {
    long start = statistics.startTimer();
    Object value = getIfFresh(key, expiry.hasAccessExpiry() ? clock.toFixedClock() : clock);
    statistics.stopTimer(statistics.getTime, start, value == null ? 0 : 1);
    return value;
  }

  private @Nullable Object getIfFresh(Object key, Clock time) {
    MemoryEntry entry = store.getIfFresh(key, time);
    return entry == null ? null : recordRead(entry, Tier.MEMORY, time);
  }

  /** As {@link #getIfFresh(Object)}, but returns null if recording the access would block. */
  public @Nullable Object peek(Object key) {
    long start = statistics.startTimer();
    Clock time = clock.toFixedClock();
    MemoryEntry entry = store.getIfFresh(key, time);
    if (entry == null || !expiry.tryRecordAccess(store, entry, time)) {
      return null;
    }
    statistics.recordLookup(entry, Tier.MEMORY);
    Object value = ValueConverter.toUserValue(entry.getStoredValue());
    statistics.stopTimer(statistics.getTime, start, 1);
    return value;
  }

  /** Reads a key for which {@link #getIfFresh(Object)} returned null. */
  public @Nullable Object get(Object userKey, @Nullable Loader loader) {
    Key key = store.createKey(userKey);
    if (loader != null) {
      return readOrLoad(List.of(key), loader).getFirst();
    }
    long start = statistics.startTimer();
    Object value = readValue(key);
    statistics.stopTimer(statistics.getTime, start, 1);
    return value;
  }

  public Map<Object, Object> getAll(Collection<?> userKeys, @Nullable Loader loader) {
    long start = statistics.startTimer();
    Map<Object, Object> found = HashMap.newHashMap(userKeys.size());
    Map<Key, Object> misses = new HashMap<>();
    // One clock read serves all keys: a lease valid at that time covers every earlier write.
    Clock fixedClock = clock.toFixedClock();
    for (Object userKey : userKeys) {
      if (getIfFresh(requireNonNull(userKey, "key"), fixedClock) instanceof Object value) {
        found.put(userKey, value);
      } else {
        misses.put(store.createKey(userKey), userKey);
      }
    }
    statistics.stopTimer(statistics.getTime, start, found.size());
    if (!misses.isEmpty()) {
      readAll(misses, loader, found);
    }
    return found;
  }

  /** Reads or loads each of {@code userKeys}, and adds its value to {@code found}. */
  public void readAll(
      Map<Key, Object> userKeys, @Nullable Loader loader, Map<Object, Object> found) {
    List<Key> keys = List.copyOf(userKeys.keySet());
    List<@Nullable Object> values = readOrLoad(keys, loader);
    for (int i = 0; i < keys.size(); i++) {
      if (values.get(i) instanceof Object value) {
        found.put(requireNonNull(userKeys.get(keys.get(i))), value);
      }
    }
  }

  private List<@Nullable Object> readOrLoad(List<Key> keys, @Nullable Loader loader) {
    long start = statistics.startTimer();
    List<ReadResult> results = store.read(keys, loader == null ? ReadMode.VALUE : ReadMode.LOAD);
    Set<Key> refreshedKeys = new HashSet<>();
    List<@Nullable Object> values = toValues(keys, results, loader, refreshedKeys);
    statistics.stopTimer(statistics.getTime, start, keys.size());
    if (loader == null) {
      return values;
    }
    List<Integer> missing = new ArrayList<>(0);
    boolean readThrough = loader.kind() == Loader.Kind.CACHE_LOADER;
    for (int i = 0; i < keys.size(); i++) {
      // A read-through from inside the key's own loader would recurse without end.
      if (values.get(i) == null
          && (refreshedKeys.isEmpty() || !refreshedKeys.contains(keys.get(i)))
          && !(readThrough && ReentrancyContext.isLockHeld(store, keys.get(i)))) {
        missing.add(i);
      }
    }
    if (!missing.isEmpty()) {
      List<@Nullable Object> loaded =
          loads.load(
              Lists.map(missing, keys::get),
              Lists.map(missing, results::get),
              loader,
              Purpose.READ);
      for (int i = 0; i < missing.size(); i++) {
        if (loaded.get(i) instanceof Object storedValue) {
          values.set(missing.get(i), ValueConverter.toUserValue(storedValue));
        }
      }
    }
    return values;
  }

  private @Nullable Object readValue(Key key) {
    return toValues(List.of(key), List.of(store.read(key, ReadMode.VALUE)), null, new HashSet<>())
        .getFirst();
  }

  /**
   * Refreshes the entries that are due, records each hit or miss, and returns the values.
   *
   * @param refreshedKeys receives the keys whose value, or its absence, is a refresh's result
   */
  private List<@Nullable Object> toValues(
      List<Key> keys, List<ReadResult> results, @Nullable Loader loader, Set<Key> refreshedKeys) {
    Map<Key, MemoryEntry> due = new LinkedHashMap<>();
    @Nullable MemoryEntry[] live = new MemoryEntry[keys.size()];
    for (int i = 0; i < keys.size(); i++) {
      live[i] = getLiveEntry(keys.get(i), results.get(i));
      if (live[i] instanceof MemoryEntry entry
          && refreshes.tryElectCaller(keys.get(i), entry, results.get(i).condition(), loader)) {
        due.put(keys.get(i), entry);
      }
    }
    Map<Key, @Nullable Value> refreshed = due.isEmpty() ? Map.of() : refreshes.refresh(due, loader);
    List<@Nullable Object> values = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      if (!refreshed.isEmpty() && refreshed.containsKey(keys.get(i))) {
        statistics.recordLookup(null, Tier.NONE);
        refreshedKeys.add(keys.get(i));
        Value value = refreshed.get(keys.get(i));
        values.add(value == null ? null : ValueConverter.toUserValue(value.storedValue()));
      } else {
        // Checks expiry again, since a failed refresh may have lasted past the hard deadline.
        ReadResult result = results.get(i);
        values.add(
            recordRead(live[i] == null ? null : result.getLiveEntry(clock), result.tier(), clock));
      }
    }
    return values;
  }

  /** Returns the entry, or null if it has expired, in which case it fires the expiry event. */
  @Nullable MemoryEntry getLiveEntry(Key key, ReadResult result) {
    MemoryEntry entry = result.getLiveEntry(clock);
    if (entry == null
        && result.entry() != null
        && events.hasExpiryListener()
        && !ReentrancyContext.isLockHeld(store, key)) {
      pipeline.removeExpired(List.of(key));
    }
    return entry;
  }

  /** Records a hit and its access, or a miss, and returns the user's value. */
  @Nullable Object recordRead(@Nullable MemoryEntry entry, Tier tier, Clock time) {
    statistics.recordLookup(entry, tier);
    if (entry == null) {
      return null;
    }
    expiry.recordAccess(store, entry, time);
    return ValueConverter.toUserValue(entry.getStoredValue());
  }

  public boolean containsKey(Object userKey) {
    if (store.getIfFresh(userKey) != null) {
      return true;
    }
    Key key = store.createKey(userKey);
    return getLiveEntry(key, store.read(key, ReadMode.VALUE)) != null;
  }

  /** A fill of the result has {@code options}. */
  public Lookup<Object> lookup(Object userKey, EntryOptions options) {
    if (getIfFresh(userKey) instanceof Object value) {
      return new LookupImpl(value, _ -> false);
    }
    Key key = store.createKey(userKey);
    if (readValue(key) instanceof Object value) {
      return new LookupImpl(value, _ -> false);
    }
    // A fill needs a fence that is valid now. One from memory may have expired in Redis.
    ReadResult fenced = store.read(key, ReadMode.FENCE);
    MemoryEntry entry = fenced.getLiveEntry(clock);
    if (entry != null && clock.now() < entry.getSoftDeadline()) {
      return new LookupImpl(ValueConverter.toUserValue(entry.getStoredValue()), _ -> false);
    }
    return fenced.condition() instanceof FillCondition.Fence fence
            && loads.tags.findVersions(options) instanceof List<TagVersion> versions
        ? new LookupImpl(null, value -> fill(key, fence, value, options, versions))
        : new LookupImpl(null, _ -> false);
  }

  private boolean fill(
      Key key,
      FillCondition.Fence fence,
      Object value,
      EntryOptions options,
      List<TagVersion> versions) {
    var entry = NewEntry.of(pipeline.createValue(value), options, clock);
    var put = new Change.Put(entry.value(), Change.Origin.SOURCE, entry.toMetadata(versions));
    return loads.tags.areCurrent(versions)
        && pipeline.fill(pipeline.createKey(key.getUserKey()), fence, put);
  }
}
