package dev.picket.spi;

import dev.picket.EntryOptions;
import dev.picket.Mark;
import dev.picket.internal.store.Key;
import dev.picket.internal.write.NewEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one call of an annotated method to one cache. Begin it on the caller's thread,
 * before the method. It captures that thread's transaction, so any thread that may block can use it
 * afterwards, such as one that completes an asynchronous result.
 *
 * <pre>{@code
 * try (CacheInvocation invocation = cache.beginInvocation()) {
 *   invocation.evictUntilClosed(key);
 *   Object result = invocation.proceed(method);
 *   invocation.put(key, result);
 * }
 * }</pre>
 *
 * Only an invocation that has evicted or cleared "until closed" needs {@link #proceed} and {@link
 * #close}. In an active transaction, those invalidations last until it completes instead. If it
 * completes first, the close removes the entries again.
 */
public final class CacheInvocation implements AutoCloseable {
  /** The invocations whose methods are running on this thread, innermost first. */
  private record Frame(CacheInvocation invocation, @Nullable Frame outer) {}

  private static final ScopedValue<Frame> RUNNING = ScopedValue.newInstance();

  private final TransactionalCache cache;
  private final @Nullable CacheTransaction transaction;
  private final @Nullable Frame enclosingFrame = getRunningFrame();
  private final BooleanSupplier hasRolledBack;
  private final long initialSuspensionCount;

  private final InvocationScope scope;

  private final Map<Key, @Nullable Object> putResults = new HashMap<>();
  private volatile Mark startMark;

  CacheInvocation(
      TransactionalCache cache,
      @Nullable CacheTransaction transaction,
      BooleanSupplier hasRolledBack) {
    this.cache = cache;
    this.transaction = transaction;
    scope = new InvocationScope(transaction);
    this.hasRolledBack = hasRolledBack;
    initialSuspensionCount = transaction != null ? transaction.getSuspensionCount() : 0;
    startMark = cache.getNativeCache().mark();
  }

  /** Evicts {@code key}, and blocks its fills until {@link #close}. Call it before the method. */
  public void evictUntilClosed(Object key) {
    blockUntilClosed(key);
    startMark = cache.getNativeCache().mark();
  }

  /** As {@link #evictUntilClosed}, for a method that may already have read the system of record. */
  public void blockUntilClosed(Object key) {
    scope.invalidateUntilClosed(owner -> cache.evict(owner, key));
  }

  /** As {@link #evictUntilClosed}, for all keys. */
  public void clearUntilClosed() {
    scope.invalidateUntilClosed(cache::clear);
    startMark = cache.getNativeCache().mark();
  }

  /** Whether the caller was in a transaction that is still active. */
  public boolean isInTransaction() {
    return scope.isInTransaction();
  }

  private @Nullable CacheTransaction findOwner(Object key) {
    return isInTransaction() ? transaction : findOwner(new Frame(this, enclosingFrame), cache, key);
  }

  /**
   * Runs {@code method}. Its puts on this thread, of keys that this invocation has evicted, are
   * deferred to {@link #close}, so that the final removal does not delete them.
   */
  public <T extends @Nullable Object> T proceed(Callable<T> method) throws Exception {
    return ScopedValue.where(RUNNING, new Frame(this, getRunningFrame())).call(method::call);
  }

  /**
   * Stores the result of a method that may have changed the system of record. If another write to
   * {@code key} has begun since the method or its transaction did, it is unknown which was applied
   * there last, so the key is evicted. This invocation's own evictions do not count.
   */
  public void put(Object key, @Nullable Object result) {
    put(key, result, EntryOptions.defaults());
  }

  /**
   * As {@link #put(Object, Object)}. An invalidation of one of the tags counts as another write.
   */
  public void put(Object key, @Nullable Object result, EntryOptions options) {
    // The transaction holds no lock on a row that was written while it was suspended.
    boolean wasSuspended =
        transaction != null && transaction.getSuspensionCount() != initialSuspensionCount;
    if (hasRolledBack.getAsBoolean() || (wasSuspended && !cache.methodCache.isWriteThrough())) {
      evict(key);
    } else if (isInTransaction() || !isRepeatedPut(key, result)) {
      Mark mark = transaction != null ? transaction.getPutMark(cache, startMark) : startMark;
      cache.put(findOwner(key), key, result, options, mark);
    }
  }

  /** Two annotations may have one key. The second put would treat the first as a conflict. */
  @SuppressWarnings("ReferenceEquality") // One call has one result object.
  private synchronized boolean isRepeatedPut(Object key, @Nullable Object result) {
    if (!(cache.methodCache.findKey(key) instanceof Key cacheKey)) {
      return false;
    }
    boolean wasPut = putResults.containsKey(cacheKey);
    return putResults.put(cacheKey, result) == result && wasPut;
  }

  /**
   * Stores a result that only read the system of record, for a key that was not looked up first.
   */
  public void fill(Object key, @Nullable Object result) {
    fill(key, result, EntryOptions.defaults());
  }

  /** As {@link #fill(Object, Object)}, unless a tag has been invalidated since the method began. */
  public void fill(Object key, @Nullable Object result, EntryOptions options) {
    if (!hasRolledBack.getAsBoolean() && cache.methodCache.findKey(key) instanceof Key cacheKey) {
      if (transaction != null) {
        cache.fill(transaction, cacheKey, result, options);
      } else if (cache.methodCache.admitResult(result, options) instanceof NewEntry entry) {
        cache.methodCache.fill(cacheKey, entry, startMark);
      }
    }
  }

  /** As {@link TransactionalCache#evict}, in this invocation's transaction. */
  public void evict(Object key) {
    cache.evict(findOwner(key), key);
  }

  /** As {@link TransactionalCache#clear}, in this invocation's transaction. */
  public void clear() {
    boolean clearsAtClose =
        scope.localTransaction.findWrites(cache) instanceof PendingWrites writes
            && writes.isCleared();
    cache.clear(!isInTransaction() && clearsAtClose ? scope.localTransaction : transaction);
  }

  /** Ends the invalidations, also after the method has thrown. Later calls do nothing. */
  @Override
  public void close() {
    scope.close();
  }

  /** Returns the {@code localTransaction} of the running invocation that evicted {@code key}. */
  static @Nullable CacheTransaction findRunningOwner(TransactionalCache cache, Object key) {
    return findOwner(getRunningFrame(), cache, key);
  }

  private static @Nullable CacheTransaction findOwner(
      @Nullable Frame innermost, TransactionalCache cache, Object key) {
    for (Frame frame = innermost; frame != null; frame = frame.outer) {
      if (frame.invocation.scope.localTransaction.findWrites(cache) instanceof PendingWrites writes
          && cache.methodCache.findKey(key) instanceof Key cacheKey
          && writes.isInvalidated(cacheKey)) {
        return frame.invocation.scope.localTransaction;
      }
    }
    return null;
  }

  private static @Nullable Frame getRunningFrame() {
    return RUNNING.isBound() ? RUNNING.get() : null;
  }
}
