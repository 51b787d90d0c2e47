package dev.picket.internal.jcache;

import static dev.picket.internal.jcache.MethodResults.toResult;
import static dev.picket.internal.jcache.MethodResults.toValue;
import static java.util.Objects.requireNonNullElse;

import dev.picket.EntryOptions;
import dev.picket.Lookup;
import dev.picket.Mark;
import dev.picket.MethodCache;
import dev.picket.MethodCache.Read;
import dev.picket.PicketCache;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.read.Loader;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.Value;
import dev.picket.internal.tag.VersionStore;
import dev.picket.internal.util.InDoubtException;
import dev.picket.internal.util.Throwables;
import dev.picket.internal.write.Invalidations.Releasable;
import dev.picket.internal.write.NewEntry;
import dev.picket.internal.write.Operations;
import dev.picket.internal.write.WritePipeline;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/** Implements {@link MethodCache}, and the primitives on which {@code dev.picket.spi} builds. */
public final class MethodCacheImpl implements MethodCache {

  private final CacheImpl<Object, Object> cache;
  private final ManagerContext context;
  private final CacheComponents components;
  private final WritePipeline pipeline;

  MethodCacheImpl(CacheImpl<Object, Object> cache, ManagerContext context) {
    this.cache = cache;
    this.context = context;
    components = cache.components;
    pipeline = components.pipeline;
  }

  @Override
  public @Nullable Object call(
      Object key, Callable<? extends @Nullable Object> method, EntryOptions options)
      throws Exception {
    Object value = cache.getIfFresh(key);
    return value != null ? toResult(value) : load(key, method, options, () -> true);
  }

  /**
   * As {@link #call}. If {@code isStorable} is false after {@code method} has run, the result is
   * neither stored nor shared with other callers, which then run the method themselves.
   */
  public @Nullable Object load(
      Object key,
      Callable<? extends @Nullable Object> method,
      EntryOptions options,
      BooleanSupplier isStorable)
      throws Exception {
    return load(key, method, options, isStorable, () -> {});
  }

  /** {@code onRefresh} runs before {@code method} if that refreshes an entry. */
  public @Nullable Object load(
      Object key,
      Callable<? extends @Nullable Object> method,
      EntryOptions options,
      BooleanSupplier isStorable,
      Runnable onRefresh)
      throws Exception {
    if (admitKey(key) == null || isLoading(key)) {
      return method.call();
    }
    var loader = new MethodLoader(() -> toValue(method.call()), isStorable);
    Object value = null;
    try {
      value =
          components.reads.get(
              key, Loader.of(Loader.Kind.METHOD, options, loader).withOnRefresh(onRefresh));
    } catch (MethodLoader.MethodFailure e) {
      throw Throwables.rethrow(requireNonNullElse(e.getCause(), e));
    } catch (MethodLoader.NotStorable _) {
      // Handled below, like a rejected result.
    } catch (CacheEntryListenerException e) {
      throw e;
    } catch (CacheException rejection) {
      if (loader.getResult() instanceof Object result) {
        components.rejections.recordResult(result, rejection);
      }
    }
    if (loader.getResult() instanceof Object result) {
      return toResult(result);
    }
    return value != null ? toResult(value) : method.call();
  }

  @Override
  public CompletableFuture<@Nullable Object> callAsync(
      Object key,
      Supplier<? extends CompletionStage<? extends @Nullable Object>> method,
      EntryOptions options) {
    return peekInOrder(key) instanceof Read hit
        ? CompletableFuture.<@Nullable Object>completedFuture(hit.result())
        : this.<@Nullable Object>submitRead(
            key, copy -> call(copy, () -> MethodResults.awaitResult(method.get()), options));
  }

  /** A blocking read of a key. */
  @FunctionalInterface
  public interface KeyRead<T extends @Nullable Object> {
    T read(Object key) throws Exception;
  }

  /** As {@link #peek}, but a miss while an asynchronous write of {@code key} is pending. */
  public @Nullable Read peekInOrder(Object key) {
    return toHit(cache.async.peek(key));
  }

  /** Runs {@code read} on a copy of {@code key}, as {@link PicketCache#async} runs a read. */
  public <T extends @Nullable Object> CompletableFuture<T> submitRead(Object key, KeyRead<T> read) {
    List<Key> keys = findKey(key) instanceof Key copy ? List.of(copy) : List.of();
    return cache.async.submitRead(
        keys, () -> read.read(keys.isEmpty() ? key : keys.getFirst().getUserKey()));
  }

  /** Runs {@code task} on a virtual thread, with the caller's propagated context. */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task) {
    return AsyncTask.submit(task, context.executor, context.tracing);
  }

  @Override
  public Read read(Object key, EntryOptions options) {
    if (peek(key) instanceof Read hit) {
      return hit;
    }
    if (admitKey(key) == null) {
      return MethodResults.Miss.UNCACHED;
    }
    Lookup<Object> lookup = components.reads.lookup(key, options);
    if (lookup.value() instanceof Object value) {
      return new MethodResults.Hit(toResult(value));
    }
    return (MethodResults.Miss)
        result -> {
          try {
            if (!isLoading(key)) {
              lookup.fill(toValue(result));
            }
          } catch (CacheEntryListenerException e) {
            throw e;
          } catch (CacheException rejection) {
            components.rejections.recordResult(toValue(result), rejection);
          }
        };
  }

  /** Whether this thread is inside a load of {@code key}, whose own result will be stored. */
  private boolean isLoading(Object key) {
    Store store = components.store;
    return ReentrancyContext.isLockHeld(store, null)
        && ReentrancyContext.isLockHeld(store, store.createKey(components.spec.checkKey(key)));
  }

  @Override
  public @Nullable Read peek(Object key) {
    return toHit(cache.peek(key));
  }

  private static @Nullable Read toHit(@Nullable Object value) {
    return value == null ? null : new MethodResults.Hit(toResult(value));
  }

  /** Returns a copy of {@code key} that identifies its entry, or null if the cache rejects it. */
  public @Nullable Key findKey(Object key) {
    try {
      return components.store.createKey(key);
    } catch (CacheException _) {
      return null;
    }
  }

  /** As {@link #findKey}, and records a rejection. */
  private @Nullable Key admitKey(Object key) {
    try {
      return components.store.createKey(key);
    } catch (CacheException rejection) {
      if (isWriteThrough()) {
        throw rejection;
      }
      components.rejections.recordKey(key, rejection);
      return null;
    }
  }

  /** Returns a storable copy of {@code result}, or null if the cache rejects it. */
  public @Nullable NewEntry admitResult(@Nullable Object result, EntryOptions options) {
    try {
      return components.entries.createEntry(toValue(result), options);
    } catch (CacheException rejection) {
      if (isWriteThrough()) {
        throw rejection;
      }
      components.rejections.recordResult(toValue(result), rejection);
      return null;
    }
  }

  /**
   * Returns a test for whether {@code result} is unmodified since it was copied to {@code value}.
   */
  @SuppressWarnings("ReferenceEquality") // An immutable or by-reference result is not copied.
  public BooleanSupplier trackState(@Nullable Object result, Value value) {
    if (result == null || result == value.storedValue()) {
      return () -> true;
    }
    byte[] state = encodeOrNull(result);
    return () -> state != null && Arrays.equals(state, encodeOrNull(result));
  }

  private byte @Nullable [] encodeOrNull(Object result) {
    try {
      return components.spec.codecs().getValueConverter().encode(result);
    } catch (CacheException _) {
      return null;
    }
  }

  /** Returns a mark that is as strict as {@code mark}, which may be older than the cache. */
  public Mark clampToCreation(Mark mark) {
    var creation = components.creationMark;
    return creation != null && context.marks.isOlder(mark, creation)
        ? creation.substituteFor(context.marks.requireIssued(mark))
        : mark;
  }

  public Mark selectOlder(Mark first, Mark second) {
    return context.marks.isOlder(first, second) ? first : second;
  }

  /** Whether {@code key} and the tags of {@code options} are unchanged since {@code mark}. */
  public boolean isUnchangedSince(Object key, EntryOptions options, Mark mark) {
    return cache.isUnchangedSince(key, mark)
        && components.entries.tags().findVersionsSince(options, context.marks.requireIssued(mark))
            != null;
  }

  public boolean isExpired(NewEntry entry) {
    return entry.isExpired(context.clock);
  }

  /** Removes the entry of {@code key} if one of its tags matches {@code isInvalidated}. */
  public void invalidateIfTagged(Key key, Predicate<String> isInvalidated) {
    MemoryEntry entry = components.store.read(key, ReadResult.ReadMode.VALUE).entry();
    if (EntryMetadata.of(entry).tags().stream().map(TagVersion::getTag).anyMatch(isInvalidated)) {
      invalidate(key);
    }
  }

  /** See {@link VersionStore#findVersionSince}. */
  public @Nullable UUID findVersionSince(Object key, Mark mark) {
    return new VersionStore(components.store, pipeline, context.clock)
        .findVersionSince(cache.createKey(key), context.marks.requireIssued(mark));
  }

  public CallRecorder getCallRecorder() {
    return components.spec.calls();
  }

  public TagInvalidator getTagInvalidator() {
    return context.tagInvalidator;
  }

  /** As {@link PicketCache#fill}. */
  public void fill(Key key, NewEntry entry, Mark mark) {
    if (!isLoading(key.getUserKey())) {
      write(() ->
          components.entries.fillIfUnchanged(pipeline.createKey(key.getUserKey()), entry, mark));
    }
  }

  @Override
  public void put(Object key, @Nullable Object result, EntryOptions options) {
    if (admitKey(key) != null && admitResult(result, options) instanceof NewEntry entry) {
      write(() -> components.entries.put(cache.createKey(key), entry));
    } else {
      evict(key);
    }
  }

  @Override
  public void put(Object key, @Nullable Object result, Mark start, EntryOptions options) {
    if (admitKey(key) instanceof Key admitted
        && admitResult(result, options) instanceof NewEntry entry) {
      putOrEvict(admitted, entry, start);
    } else {
      // The method may have changed the system of record, so the old result must not remain.
      evict(key);
    }
  }

  /**
   * Stores {@code entry} or, if its key or a tag has changed since {@code mark}, evicts the key.
   */
  public void putOrEvict(Key key, NewEntry entry, Mark mark) {
    write(() -> {
      if (!components.entries.putIfUnchanged(cache.createKey(key.getUserKey()), entry, mark)) {
        cache.remove(key.getUserKey());
      }
    });
  }

  /**
   * Stores {@code result} and returns null, or returns the existing entry. An entry that only
   * another release of the application can decode exists, with a null result.
   *
   * @throws CacheException in an outage, or if the cache rejects the key or result
   */
  public @Nullable Read putIfAbsent(Object key, @Nullable Object result) {
    Object existing =
        this.<@Nullable Object>callOutsideLoad(() ->
            pipeline.<@Nullable Object>execute(
                cache.createKey(key),
                Operations.getOrPut(pipeline.createValue(toValue(result)), toValue(null))));
    return toHit(existing);
  }

  @Override
  public void evict(Object key) {
    if (isWriteThrough() || findKey(key) != null) {
      write(() -> cache.remove(key));
    } else if (components.store.getIfFresh(key) != null) {
      // An equal key of another class was stored.
      evictIf(key::equals);
    }
  }

  /** Removes the entry without calling the {@code CacheWriter}. */
  public void invalidate(Key key) {
    write(() -> pipeline.invalidate(List.of(key)));
  }

  @Override
  public void evictIf(Predicate<Object> predicate) {
    cache.checkOpen();
    write(() -> components.scanner.removeIf(predicate));
  }

  @Override
  public void clear() {
    write(cache::clear);
  }

  /**
   * Begins an invalidation of {@code key} or, given null, of all keys. In an outage it returns null
   * without waiting, since the caller may hold database locks. Its final removal waits instead.
   */
  public @Nullable Releasable beginInvalidation(@Nullable Key key) {
    cache.checkOpen();
    var invalidations = components.invalidations;
    try {
      return callOutsideLoad(
          () -> key == null ? invalidations.beginAll() : invalidations.beginUnmarked(key));
    } catch (InDoubtException _) {
      return null;
    }
  }

  public boolean isWriteThrough() {
    return pipeline.isWriteThrough();
  }

  @Override
  public PicketCache<Object, Object> cache() {
    return cache;
  }

  /** Runs {@code write}. In an outage it returns once no instance can serve the old entry. */
  public void write(Runnable write) {
    try {
      callOutsideLoad(() -> {
        write.run();
        return true;
      });
    } catch (InDoubtException e) {
      if (isWriteThrough()) {
        // The system of record may not have received the change.
        throw e;
      }
      InvalidationWaits.awaitInvalidation(e);
    }
  }

  /** A cached method may evict its own key. On another thread, that write supersedes its load. */
  private <T extends @Nullable Object> T callOutsideLoad(Supplier<T> write) {
    return ReentrancyContext.isLockHeld(components.store, null)
        ? Throwables.joinOrRethrow(
            CompletableFuture.supplyAsync(write, context.tracing.wrapExecutor(context.executor)))
        : write.get();
  }
}
