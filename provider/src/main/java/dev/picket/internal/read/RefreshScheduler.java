package dev.picket.internal.read;

import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.ContextPropagation;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.TaskExecutor;
import dev.picket.internal.write.Change;
import dev.picket.internal.write.PendingOperation;
import dev.picket.internal.write.WritePipeline;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Handles reads past the soft TTL: one caller in the cluster refreshes, or gets a miss. */
public final class RefreshScheduler {
  private static final System.Logger LOG = System.getLogger(RefreshScheduler.class.getName());

  private static final int MAX_CONCURRENT_REFRESHES = 64;
  private static final long MIN_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long MAX_BACKOFF_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** A key whose live entry is past its soft deadline, with the fence of that read. */
  private record DueEntry(Key key, MemoryEntry entry, FillCondition.Fence fence) {}

  private final StoreSpec spec;
  private final Store store;
  private final WritePipeline pipeline;
  private final LoadCoordinator loads;
  private final TaskExecutor executor;
  private final Clock clock;
  private final ExpiryCalculator expiry;
  private final long loadWaitNanos;
  private final Semaphore permits = new Semaphore(MAX_CONCURRENT_REFRESHES);
  private volatile boolean failing;

  public RefreshScheduler(
      StoreSpec spec,
      Store store,
      WritePipeline pipeline,
      LoadCoordinator loads,
      ExpiryCalculator expiry,
      TaskExecutor executor) {
    this.spec = spec;
    this.store = store;
    this.pipeline = pipeline;
    this.loads = loads;
    this.executor = executor;
    clock = spec.clock();
    this.expiry = expiry;
    loadWaitNanos = TimeUnit.NANOSECONDS.convert(loads.loadWait);
  }

  /** Whether {@code entry} is past its soft deadline, and this caller is elected to refresh it. */
  boolean tryElectCaller(
      Key key, MemoryEntry entry, FillCondition condition, @Nullable Loader loader) {
    if (entry.getSoftDeadline() == Clock.NEVER
        || !(condition instanceof FillCondition.Fence
            || condition == FillCondition.Unfenced.NOT_REQUESTED)
        || (loader == null && !expiry.hasExplicitSoftTtl(entry))
        || ReentrancyContext.isLockHeld(store, key)) {
      return false;
    }
    long now = clock.now();
    return entry.tryDeferRefresh(now, now + Math.min(MIN_BACKOFF_NANOS, loadWaitNanos));
  }

  /**
   * Refreshes the keys for which this caller is elected.
   *
   * @return the values that the caller must return instead of the entries; a null value is a miss
   */
  Map<Key, @Nullable Value> refresh(Map<Key, MemoryEntry> entries, @Nullable Loader loader) {
    List<Key> foreground = new ArrayList<>();
    List<Key> background = new ArrayList<>();
    // A loader may depend on its caller's thread-locals, so a background refresh is opt-in.
    boolean movable = loader != null && loader.kind() != Loader.Kind.METHOD;
    entries.forEach((key, entry) ->
        (movable && expiry.hasExplicitSoftTtl(entry) ? background : foreground).add(key));
    // The loader of getAll(keys, loader) gets its keys in one call.
    boolean isBulk = loader != null && loader.kind() == Loader.Kind.FUNCTION;
    for (List<Key> batch :
        Batches.of(background, isBulk ? LoadCoordinator.MAX_FUNCTION_LOAD_SIZE : 1)) {
      Runnable refresh = spec.calls().getTracing().wrapTask(() -> refreshNow(batch, loader));
      executor.tryExecute(permits, ContextPropagation.wrapTask(refresh));
    }
    return foreground.isEmpty() ? Map.of() : refreshNow(foreground, loader);
  }

  private Map<Key, @Nullable Value> refreshNow(List<Key> keys, @Nullable Loader loader) {
    List<TagVersion> versions =
        loader == null ? List.of() : loads.tags.findVersions(loader.options());
    if (versions == null) {
      return Map.of();
    }
    List<DueEntry> due = readDueEntries(keys);
    var requests = Lists.map(due, item -> new LoadLock.Request(item.key, item.fence));
    Map<Key, @Nullable Value> results = new HashMap<>();
    try (LoadLock loadLock = store.acquireLoadLock(requests, loads.loadLockTtl)) {
      List<DueEntry> granted =
          IntStream.range(0, due.size())
              .filter(i -> loadLock.getResult(i) == LoadLock.AcquireResult.GRANTED)
              .mapToObj(due::get)
              .toList();
      if (granted.isEmpty()) {
        return results;
      }
      if (loader == null) {
        retainLoadLock(loadLock, granted, loadWaitNanos);
        granted.forEach(item -> results.put(item.key, null));
      } else if (tryLoad(granted, loader, versions, loadLock)
          instanceof List<InFlightLoad.Loaded> loaded) {
        List<PendingOperation> fills = new ArrayList<>();
        for (int i = 0; i < granted.size(); i++) {
          DueEntry item = granted.get(i);
          if (toChange(loaded.get(i), item.entry, loader) instanceof Change change) {
            fills.add(new PendingOperation(item.key, item.fence, change));
          }
          results.put(item.key, loaded.get(i).value());
        }
        EventDispatcher.runUnawaited(() -> pipeline.fill(fills));
      }
    }
    return results;
  }

  /** Returns null if the result must not be stored. */
  private @Nullable Change toChange(InFlightLoad.Loaded loaded, MemoryEntry entry, Loader loader) {
    if (!(loaded.value() instanceof Value value)) {
      return Change.Remove.BY_SOURCE;
    }
    // The entry's tag versions are from before the load, as those of any loader have to be.
    EntryMetadata metadata =
        loader.hasNoOptions() ? EntryMetadata.of(entry).restartAt(clock.now()) : loaded.metadata();
    return metadata == null ? null : new Change.Put(value, Change.Origin.SOURCE, metadata);
  }

  private List<DueEntry> readDueEntries(List<Key> keys) {
    List<ReadResult> results = store.read(keys, ReadResult.ReadMode.FENCE);
    List<DueEntry> due = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (results.get(i).getLiveEntry(clock) instanceof MemoryEntry entry
          && clock.now() >= entry.getSoftDeadline()
          && results.get(i).condition() instanceof FillCondition.Fence fence) {
        due.add(new DueEntry(keys.get(i), entry, fence));
      }
    }
    return due;
  }

  /** Returns the loaded values, or null if the loader threw. */
  private @Nullable List<InFlightLoad.Loaded> tryLoad(
      List<DueEntry> granted, Loader loader, List<TagVersion> versions, LoadLock loadLock) {
    spec.statistics().add(Counter.REFRESHES, granted.size());
    try {
      loader.onRefresh().run();
      var loaded = loads.callLoader(loader, Lists.map(granted, DueEntry::key), versions);
      failing = false;
      return loaded;
    } catch (Exception | LinkageError | AssertionError e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      spec.statistics().add(Counter.REFRESH_FAILURES, granted.size());
      // The backoff is the time since the soft deadline, so it doubles with each failure.
      long backoff = clock.now() - granted.getFirst().entry.getSoftDeadline();
      retainLoadLock(loadLock, granted, Math.clamp(backoff, MIN_BACKOFF_NANOS, MAX_BACKOFF_NANOS));
      LOG.log(
          failing ? Level.DEBUG : Level.WARNING,
          "A refresh in cache '%s' failed. The old value is served until its hard TTL"
              .formatted(spec.name()),
          e);
      failing = true;
      return null;
    }
  }

  /** Keeps the lock for {@code nanos}, but not past a hard deadline, after which loads must run. */
  private void retainLoadLock(LoadLock loadLock, List<DueEntry> granted, long nanos) {
    long hardAt =
        granted.stream().mapToLong(item -> item.entry.getHardDeadline()).min().orElseThrow();
    // Unlike a removal, the invalidation of a tag does not release the lock, and loads would wait.
    boolean hasTags =
        granted.stream().anyMatch(item -> !EntryMetadata.of(item.entry).tags().isEmpty());
    long maxNanos = hasTags ? Math.min(nanos, MIN_BACKOFF_NANOS) : nanos;
    loadLock.releaseAfter(Duration.ofNanos(Math.clamp(hardAt - clock.now(), 0, maxNanos)));
  }
}
