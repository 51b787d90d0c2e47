package dev.picket.spi;

import dev.picket.EntryOptions;
import dev.picket.Mark;
import dev.picket.MethodCache.Read;
import dev.picket.internal.jcache.MethodCacheImpl;
import dev.picket.internal.jcache.MethodResults;
import dev.picket.internal.store.Key;
import dev.picket.internal.write.Invalidations.Releasable;
import dev.picket.internal.write.NewEntry;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The open invalidations and deferred results of one transaction or invocation, in one cache. */
final class PendingWrites {
  private static final System.Logger LOG = System.getLogger(PendingWrites.class.getName());

  /** Bounds the heartbeat, which lists them. Further keys are evicted at once and at completion. */
  static final int MAX_INVALIDATIONS = 1_000;

  /** Bounds the memory of a batch job's transaction. Further results are not stored. */
  private static final int MAX_FILLS = 10_000;

  /**
   * A result to store at the commit.
   *
   * @param mark taken before the system of record was read; null if only this transaction may see
   *     the result
   * @param isCurrent false once the object that {@code entry} copied has changed
   */
  private record PendingPut(
      NewEntry entry, @Nullable Mark mark, BooleanSupplier isCurrent, long sequenceNumber) {}

  private record PendingFill(NewEntry entry, Mark mark, long sequenceNumber) {}

  private final TransactionalCache cache;
  private final MethodCacheImpl methodCache;
  private final LongSupplier sequence;
  private final BooleanSupplier isReadCommitted;

  /** The keys to evict at completion, unless they are in {@link #puts}. */
  private final Map<Key, @Nullable Releasable> invalidations = new LinkedHashMap<>();

  private final Map<Key, PendingPut> puts = new LinkedHashMap<>();
  private final Map<Key, PendingFill> fills = new LinkedHashMap<>();

  /** The sequence number of each successful {@code putIfAbsent}, which a rollback evicts. */
  private final Map<Key, Long> insertions = new HashMap<>();

  private final List<Predicate<Object>> predicates = new ArrayList<>();
  private @Nullable Releasable cacheInvalidation;
  private boolean cleared;

  /** Taken after the first clear. A later put's value may have been read at any time since. */
  private @Nullable Mark clearMark;

  private boolean readsCurrentDataAfterClear;
  private boolean hasWrites;

  PendingWrites(TransactionalCache cache, LongSupplier sequence, BooleanSupplier isReadCommitted) {
    this.cache = cache;
    this.sequence = sequence;
    this.isReadCommitted = isReadCommitted;
    methodCache = cache.methodCache;
  }

  synchronized boolean hasWrites() {
    return hasWrites;
  }

  synchronized boolean isCleared() {
    return cleared;
  }

  synchronized boolean readsCurrentDataAfterClear() {
    return readsCurrentDataAfterClear;
  }

  /** Whether a pending eviction, clear or predicate applies to {@code key}. */
  synchronized boolean isInvalidated(Key key) {
    return cleared
        || invalidations.containsKey(key)
        || predicates.stream().anyMatch(predicate -> predicate.test(key.getUserKey()));
  }

  /** Returns the pending put, {@code UNCACHED} if {@code key} is invalidated, or otherwise null. */
  synchronized @Nullable Read readPendingWrite(Key key) {
    if (puts.get(key) instanceof PendingPut put) {
      // Validating its tags could block, and this must not.
      return put.entry.options().tags().isEmpty() && !methodCache.isExpired(put.entry)
          ? MethodResults.toHit(put.entry.value())
          : MethodResults.Miss.UNCACHED;
    }
    return isInvalidated(key) ? MethodResults.Miss.UNCACHED : null;
  }

  /** Returns the pending fill, unless another write has superseded it. It may call Redis. */
  synchronized @Nullable Read readPendingFill(Key key) {
    return fills.get(key) instanceof PendingFill(NewEntry entry, Mark mark, _)
            && !methodCache.isExpired(entry)
            && methodCache.isUnchangedSince(key.getUserKey(), entry.options(), mark)
        ? MethodResults.toHit(entry.value())
        : null;
  }

  synchronized void fill(Key key, NewEntry entry, Mark mark) {
    if (!isInvalidated(key) && fills.size() < MAX_FILLS) {
      fills.put(key, new PendingFill(entry, mark, sequence.getAsLong()));
    }
  }

  synchronized void put(
      Key key, @Nullable Object result, EntryOptions options, @Nullable Mark startMark) {
    evict(key);
    Mark mark =
        startMark != null && clearMark != null
            ? methodCache.selectOlder(startMark, clearMark)
            : startMark;
    if (methodCache.admitResult(result, options) instanceof NewEntry entry) {
      // A flush can still change an entity, such as its version, before the commit.
      BooleanSupplier isCurrent = methodCache.trackState(result, entry.value());
      puts.put(key, new PendingPut(entry, mark, isCurrent, sequence.getAsLong()));
    }
  }

  /** Records a {@code putIfAbsent}. If {@code maybeStale}, a commit evicts the key too. */
  synchronized void recordInsertion(Key key, boolean maybeStale) {
    beginWrite();
    fills.remove(key);
    insertions.put(key, maybeStale ? Long.MAX_VALUE : sequence.getAsLong());
  }

  synchronized void evict(Key key) {
    beginWrite();
    puts.remove(key);
    fills.remove(key);
    if (invalidations.containsKey(key)) {
      return;
    }
    // Recorded first, so that the key is evicted at completion even if a listener throws now.
    invalidations.put(key, null);
    if (cacheInvalidation == null
        && methodCache.beginInvalidation(key) instanceof Releasable invalidation) {
      if (invalidations.size() <= MAX_INVALIDATIONS) {
        invalidations.put(key, invalidation);
      } else {
        invalidation.release();
      }
    }
  }

  synchronized void evictIf(Predicate<Object> predicate) {
    beginWrite();
    puts.keySet().removeIf(key -> predicate.test(key.getUserKey()));
    fills.clear();
    predicates.add(predicate);
  }

  synchronized void clear() {
    beginWrite();
    puts.clear();
    fills.clear();
    cleared = true;
    if (cacheInvalidation == null) {
      cacheInvalidation = methodCache.beginInvalidation(null);
    }
    if (clearMark == null) {
      clearMark = methodCache.cache().mark();
      readsCurrentDataAfterClear = isReadCommitted.getAsBoolean();
    }
  }

  private void beginWrite() {
    if (!hasWrites) {
      hasWrites = true;
      cache.writerCount.incrementAndGet();
    }
  }

  synchronized void discardAfter(long savepoint) {
    puts.values().removeIf(put -> put.sequenceNumber > savepoint);
    fills.values().removeIf(fill -> fill.sequenceNumber > savepoint);
    insertions.forEach((key, sequenceNumber) -> {
      if (sequenceNumber > savepoint) {
        tryWrite(() -> methodCache.invalidate(key));
      }
    });
    insertions.values().removeIf(sequenceNumber -> sequenceNumber > savepoint);
  }

  /** Ends every invalidation with a put or a removal. */
  synchronized void completeWrites(boolean committed) {
    if (!hasWrites) {
      return;
    }
    discardAfter(committed ? sequence.getAsLong() : 0);
    puts.values().removeIf(put -> put.mark == null || !put.isCurrent.getAsBoolean());
    if (cacheInvalidation != null && !puts.isEmpty()) {
      cacheInvalidation.release();
    }
    invalidations.forEach((key, invalidation) -> tryWrite(() -> completeKey(key, invalidation)));
    if (cleared) {
      tryWrite(this::completeClear);
    } else {
      predicates.forEach(predicate ->
          tryWrite(() -> methodCache.evictIf(predicate.and(key -> !hasPendingPut(key)))));
    }
    hasWrites = false;
    cache.writerCount.decrementAndGet();
  }

  private void completeKey(Key key, @Nullable Releasable invalidation) {
    if (puts.get(key) instanceof PendingPut(NewEntry entry, Mark mark, _, _)) {
      if (invalidation != null) {
        invalidation.release();
      }
      methodCache.putOrEvict(key, entry, mark);
    } else if (invalidation != null) {
      methodCache.write(invalidation::close);
    } else if (!cleared) {
      methodCache.invalidate(key);
    }
  }

  private void completeClear() {
    if (puts.isEmpty()) {
      methodCache.write(
          cacheInvalidation != null ? cacheInvalidation::close : methodCache.cache()::clear);
    } else {
      // A second clear would remove the puts. The cache is almost empty, so the scan is short.
      methodCache.evictIf(key -> !hasPendingPut(key));
    }
  }

  /** Not synchronized: a scan may run on another thread while this one holds the monitor. */
  private boolean hasPendingPut(Object key) {
    return puts.containsKey(methodCache.findKey(key));
  }

  synchronized void completeFills() {
    fills.forEach((key, fill) -> tryWrite(() -> methodCache.fill(key, fill.entry, fill.mark)));
  }

  private void tryWrite(Runnable write) {
    tryWrite("cache '" + methodCache.cache().getName() + "'", write);
  }

  /** Logs a failure: the database has committed, so the caller and other writes must continue. */
  static void tryWrite(String target, Runnable write) {
    try {
      write.run();
    } catch (RuntimeException e) {
      LOG.log(
          Level.WARNING,
          "Deferred write to %s failed on completion of its transaction or method"
              .formatted(target),
          e);
    }
  }
}
