package dev.picket.internal.read;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.copy.ValueTooLargeException;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.stats.CallType;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.ReadResult.ReadMode;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockTimeoutException;
import dev.picket.internal.util.SingleFlight;
import dev.picket.internal.write.EntryProcessorOperation;
import dev.picket.internal.write.TagResolver;
import dev.picket.internal.write.WritePipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one cache's loads, and keeps the in-flight ones that concurrent callers share. */
public final class LoadCoordinator {
  private static final Duration MIN_LOAD_LOCK_TTL = Duration.ofSeconds(10);

  /**
   * The maximum key count of one load. Other callers wait at most {@code loadWait} for it to be
   * loaded and stored, so its duration must not grow with the size of a bulk call.
   */
  private static final int MAX_LOAD_SIZE = 1000;

  /** The same, for a caller who passes a loader in order to load its keys in one call. */
  static final int MAX_FUNCTION_LOAD_SIZE = 10_000;

  /** Why keys are loaded. */
  public enum Purpose {
    READ,
    LOAD_MISSING,
    /** Shares no load, since one that started earlier may have read older data. */
    RELOAD
  }

  final Duration loadWait;

  /** How long a loader may block other loads of its keys before it counts as hung. */
  final Duration loadLockTtl;

  /** Loads under a load lock. An equal fence proves that no write has superseded the load. */
  final Map<LoadLock.Request, InFlightLoad> fencedLoads = new ConcurrentHashMap<>();

  /** Loads that store nothing. A call may share only one that started after it. */
  final Map<Key, InFlightLoad> directLoads = new ConcurrentHashMap<>();

  final TagResolver tags;

  private final StoreSpec spec;
  private final Store store;
  private final WritePipeline pipeline;
  private final Supplier<MarkIssuer.IssuedMark> marks;

  public LoadCoordinator(
      StoreSpec spec,
      Store store,
      WritePipeline pipeline,
      TagResolver tags,
      Supplier<MarkIssuer.IssuedMark> marks,
      Duration loadWait) {
    this.tags = tags;
    this.marks = marks;
    this.spec = spec;
    this.store = store;
    this.pipeline = pipeline;
    this.loadWait = loadWait;
    loadLockTtl = Collections.max(List.of(MIN_LOAD_LOCK_TTL, loadWait.multipliedBy(3)));
  }

  /** Loads {@code keys}, whose reads gave {@code results}. Returns each stored value, or null. */
  List<@Nullable Object> load(
      List<Key> keys, List<ReadResult> results, Loader loader, Purpose purpose) {
    // A thread that holds a lock never waits for a load lock, or two loads could deadlock.
    Duration timeout = ReentrancyContext.isNested() ? Duration.ZERO : loadWait;
    List<@Nullable Object> values = new ArrayList<>(keys.size());
    int maxSize = loader.kind() == Loader.Kind.FUNCTION ? MAX_FUNCTION_LOAD_SIZE : MAX_LOAD_SIZE;
    for (int from = 0; from < keys.size(); from += maxSize) {
      int to = Math.min(from + maxSize, keys.size());
      var request = new LoadRequest(this, store, pipeline, spec.clock(), loader, purpose, timeout);
      try {
        request.run(keys.subList(from, to), results.subList(from, to), values);
      } catch (CacheUnavailableException | ValueTooLargeException e) {
        // As after a failed put, the older values must not remain, unless a slow write replaces
        // them.
        if (purpose == Purpose.RELOAD && !(e instanceof LockTimeoutException)) {
          List<Key> unstored = request.getIncompleteKeys();
          unstored.addAll(keys.subList(to, keys.size()));
          pipeline.invalidate(unstored);
        }
        throw e;
      }
      // A call does not wait for a hung load again in each batch.
      timeout = request.hasTimedOut() ? Duration.ZERO : timeout;
    }
    return values;
  }

  /** JCache's {@code loadAll}. */
  public void loadAll(List<Key> keys, Loader loader, Purpose purpose) {
    load(keys, store.read(keys, ReadMode.FENCE), loader, purpose);
  }

  CacheUnavailableException createReloadFailure() {
    return new CacheUnavailableException(
        "loadAll cannot replace the values of cache '%s' while a server is down, or Redis is at maxmemory"
            .formatted(spec.name()));
  }

  LockTimeoutException createReloadTimeout() {
    return new LockTimeoutException(
        "loadAll could not replace the values of cache '%s' within load-wait (%d ms)"
            .formatted(spec.name(), loadWait.toMillis()));
  }

  /** Loads a key whose write lock this thread holds. Returns null if there is no value. */
  public EntryProcessorOperation.@Nullable Loaded loadLocked(Key key, Loader loader) {
    boolean storable = store.findFence(key) != null;
    Value value = callLoader(loader, List.of(key), List.of()).getFirst().value();
    return value == null ? null : new EntryProcessorOperation.Loaded(value, storable);
  }

  /**
   * Calls {@code loader} for {@code keys}.
   *
   * @param versions those of the loader's own tags, read before this call; null to store nothing
   */
  List<InFlightLoad.Loaded> callLoader(
      Loader loader, List<Key> keys, @Nullable List<TagVersion> versions) {
    List<Object> userKeys = Lists.map(keys, key -> spec.copyKey(key.getUserKey()));
    MarkIssuer.IssuedMark mark =
        versions != null && loader.kind() == Loader.Kind.ENTRY_LOADER ? marks.get() : null;
    long sequenceNumber = SingleFlight.nextSequenceNumber();
    spec.statistics().add(Counter.LOADS, keys.size());
    try {
      List<Loader.Result> results =
          spec.calls()
              .recordCall(
                  CallType.LOAD,
                  keys.size(),
                  () -> ReentrancyContext.enter(store, keys).call(() -> loader.load(userKeys)));
      long loadedAt = loader.hasNoOptions() ? Clock.PAST : spec.clock().now();
      List<TagVersion> current = versions != null && tags.areCurrent(versions) ? versions : null;
      return Lists.map(
          results,
          result -> {
            Value value =
                result.value() instanceof Object loaded ? pipeline.createValue(loaded) : null;
            List<TagVersion> entryTags =
                mark == null ? current : tags.findVersionsSince(result.options(), mark);
            return new InFlightLoad.Loaded(
                value,
                entryTags == null ? null : EntryMetadata.of(result.options(), loadedAt, entryTags),
                sequenceNumber);
          });
    } catch (Throwable e) {
      spec.statistics().add(Counter.LOAD_FAILURES, keys.size());
      throw e;
    }
  }
}
