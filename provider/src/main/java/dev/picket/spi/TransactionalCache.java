package dev.picket.spi;

import static java.util.Objects.requireNonNullElseGet;

import dev.picket.EntryOptions;
import dev.picket.Mark;
import dev.picket.MethodCache;
import dev.picket.MethodCache.Read;
import dev.picket.PicketCache;
import dev.picket.internal.jcache.MethodCacheImpl;
import dev.picket.internal.jcache.MethodResults;
import dev.picket.internal.stats.CallType;
import dev.picket.internal.store.Key;
import dev.picket.internal.write.NewEntry;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * The operations of cached methods, in or outside the calling thread's transaction. Once a
 * transaction has completed, no call on any instance gets older or uncommitted data, and a
 * transaction sees its own changes. See {@link CacheTransaction}.
 *
 * <p>As in a {@link MethodCache}, results may be null, an outage fails no call, and a key or result
 * that cannot be stored makes its method run uncached.
 *
 * <p>Keep one instance for each cache: a transaction sees only the changes that it made through the
 * same instance. Every method may block, unless documented otherwise.
 */
public final class TransactionalCache {
  final MethodCacheImpl methodCache;

  /** Transactions and invocations with pending writes. At zero, a hit skips looking them up. */
  final AtomicInteger writerCount = new AtomicInteger();

  private final TransactionSource transactions;
  private final AsyncLoadCoordinator asyncLoads;
  private final AtomicInteger tagWriterCount;

  /** Wraps an open cache, without adding a default TTL. */
  public TransactionalCache(MethodCache cache, TransactionSource transactions) {
    this.transactions = transactions;
    methodCache = (MethodCacheImpl) cache;
    asyncLoads = new AsyncLoadCoordinator(methodCache);
    tagWriterCount = methodCache.getTagInvalidator().writerCount;
  }

  /** Opens a cache, which is created with {@link FrameworkCaches#withDefaultTtl}. */
  public static TransactionalCache open(
      CacheManager manager,
      String name,
      Configuration<?, ?> configuration,
      TransactionSource transactions) {
    return new TransactionalCache(
        MethodCache.of(manager, name, FrameworkCaches.withDefaultTtl(manager, name, configuration)),
        transactions);
  }

  /** Returns the JCache, which ignores transactions, and stores a null result as a sentinel. */
  public PicketCache<Object, Object> getNativeCache() {
    return methodCache.cache();
  }

  /** Returns a hit if this instance's memory has one, and otherwise null. It never blocks. */
  public @Nullable Read peek(Object key) {
    return readMemory(key) instanceof Read read && read.isHit() ? read : null;
  }

  /**
   * Reads {@code key}, for a framework that runs the method itself after a miss. Any thread may
   * fill the miss. In a transaction the fill waits for the commit, and until then only that
   * transaction gets it. A key that the transaction has evicted is not filled.
   */
  public Read read(Object key) {
    return read(key, EntryOptions.defaults());
  }

  /** As {@link #read(Object)}. A fill of the miss has {@code options}. */
  public Read read(Object key, EntryOptions options) {
    Read read = readMemory(key);
    return read != null
        ? read
        : read(transactions.getResultTransaction(), key, options, transactions.trackRollbacks());
  }

  /**
   * As {@link #read(Object, EntryOptions)}, for an event loop. It never blocks, and a hit in memory
   * is complete on return. The fill of a miss may block.
   */
  public CompletableFuture<Read> readNonBlocking(Object key, EntryOptions options) {
    if (readMemoryInOrder(key) instanceof Read read) {
      return CompletableFuture.completedFuture(read);
    }
    CacheTransaction transaction = transactions.getResultTransaction();
    BooleanSupplier hasRolledBack = transactions.trackRollbacks();
    return methodCache.submitRead(key, copy -> read(transaction, copy, options, hasRolledBack));
  }

  /** Returns the caller's pending put or invalidation of {@code key}, a hit in memory, or null. */
  private @Nullable Read readMemory(Object key) {
    return readOwnChange(key) instanceof Read pending ? pending : methodCache.peek(key);
  }

  /** As {@link #readMemory}, in order with the writes of {@link PicketCache#async}. */
  private @Nullable Read readMemoryInOrder(Object key) {
    return readOwnChange(key) instanceof Read pending ? pending : methodCache.peekInOrder(key);
  }

  private @Nullable Read readOwnChange(Object key) {
    Read pending = readOwnWrite(key);
    return pending == null && findBypassingTransaction() != null
        ? MethodResults.Miss.UNCACHED
        : pending;
  }

  /** Returns the caller's transaction, if entries may have tags that it has invalidated. */
  private @Nullable CacheTransaction findBypassingTransaction() {
    return tagWriterCount.get() != 0
            && transactions.getCurrentTransaction() instanceof CacheTransaction transaction
            && transaction.bypassesCache(this)
        ? transaction
        : null;
  }

  /** Precedes a call that has to use the entry, even in a transaction that reads no others. */
  private void applyOwnTags(Object key) {
    if (findBypassingTransaction() instanceof CacheTransaction transaction
        && methodCache.findKey(key) instanceof Key cacheKey) {
      methodCache.invalidateIfTagged(cacheKey, tag -> transaction.hasInvalidated(this, tag));
    }
  }

  private @Nullable Read readOwnWrite(Object key) {
    if (writerCount.get() == 0) {
      return null;
    }
    if (transactions.getCurrentTransaction() instanceof CacheTransaction transaction
        && transaction.readPendingWrite(this, key) instanceof Read pending) {
      return pending;
    }
    CacheTransaction owner = CacheInvocation.findRunningOwner(this, key);
    return owner != null ? owner.readPendingWrite(this, key) : null;
  }

  private Read read(
      @Nullable CacheTransaction transaction,
      Object key,
      EntryOptions options,
      BooleanSupplier hasRolledBack) {
    Key cacheKey = transaction == null ? null : methodCache.findKey(key);
    if (transaction != null
        && cacheKey != null
        && transaction.findWrites(this) instanceof PendingWrites writes
        && writes.readPendingFill(cacheKey) instanceof Read pending) {
      return pending;
    }
    Read read = methodCache.read(key, options);
    if (read.isHit()) {
      return read;
    }
    // The framework runs the method between the miss and its fill.
    long loadStart = methodCache.getCallRecorder().startTimer();
    return (MethodResults.Miss)
        result -> {
          methodCache.getCallRecorder().stopTimer(CallType.LOAD, loadStart);
          if (hasRolledBack.getAsBoolean()) {
            return;
          }
          if (transaction == null) {
            read.fill(result);
          } else if (cacheKey != null) {
            fill(transaction, cacheKey, result, options);
          }
        };
  }

  void fill(CacheTransaction transaction, Key key, @Nullable Object result, EntryOptions options) {
    if (transaction.getStartMark(this) instanceof Mark startMark
        && !methodCache.isWriteThrough()
        && methodCache.admitResult(result, options) instanceof NewEntry entry
        && !transaction.recordOperation(this, writes -> writes.fill(key, entry, startMark))
        && !transaction.isRolledBack()) {
      // An asynchronous result has outlived its transaction.
      methodCache.fill(key, entry, startMark);
    }
  }

  /**
   * Returns the cached result, or runs {@code method} on this thread, as {@link MethodCache#call}
   * does. A transaction that may write shares no load with other callers.
   *
   * @throws Exception what the method threw, for this caller or for one whose load it shared
   */
  public @Nullable Object call(Object key, Callable<? extends @Nullable Object> method)
      throws Exception {
    return call(key, method, EntryOptions.defaults());
  }

  /** As {@link #call(Object, Callable)}, for a result with {@code options}. */
  public @Nullable Object call(
      Object key, Callable<? extends @Nullable Object> method, EntryOptions options)
      throws Exception {
    if (readMemory(key) instanceof Read read) {
      return read.isHit() ? read.result() : method.call();
    }
    return load(transactions.getResultTransaction(), key, method, options);
  }

  private @Nullable Object load(
      @Nullable CacheTransaction transaction,
      Object key,
      Callable<? extends @Nullable Object> method,
      EntryOptions options)
      throws Exception {
    if (trackStorability(transaction, key, options) instanceof BooleanSupplier isStorable) {
      return methodCache.load(key, method, options, isStorable);
    }
    Read read = read(transaction, key, options, transactions.trackRollbacks());
    if (read.isHit()) {
      return read.result();
    }
    Object result = method.call();
    read.fill(result);
    return result;
  }

  /**
   * Returns a check of whether a load may store and share its result, or null if a result of {@code
   * transaction} has to wait for the commit.
   */
  private @Nullable BooleanSupplier trackStorability(
      @Nullable CacheTransaction transaction, Object key, EntryOptions options) {
    BooleanSupplier hasRolledBack = transactions.trackRollbacks();
    if (transaction == null) {
      return () -> !hasRolledBack.getAsBoolean();
    }
    if (transaction.isReadOnly() && transaction.getStartMark(this) instanceof Mark startMark) {
      // The mark covers the time from the snapshot to the load's fence, and the fence the rest.
      return () ->
          !hasRolledBack.getAsBoolean()
              && transaction.isReadOnly()
              && methodCache.isUnchangedSince(key, options, startMark);
    }
    return null;
  }

  /**
   * As {@link #call}, for a method that completes later. {@code method} starts on this thread,
   * which blocks for the lookup and for a load on another instance, but not for a result of this
   * instance. On an event loop use {@link #callNonBlocking}.
   */
  public CompletableFuture<@Nullable Object> callAsync(
      Object key, Supplier<? extends CompletionStage<? extends @Nullable Object>> method) {
    return callAsync(key, method, EntryOptions.defaults());
  }

  /** As {@link #callAsync(Object, Supplier)}, for a result with {@code options}. */
  public CompletableFuture<@Nullable Object> callAsync(
      Object key,
      Supplier<? extends CompletionStage<? extends @Nullable Object>> method,
      EntryOptions options) {
    Read read = readMemory(key);
    if (read == null) {
      CacheTransaction transaction = transactions.getResultTransaction();
      if ((transaction == null || !transaction.isActive())
          && trackStorability(transaction, key, options) instanceof BooleanSupplier isStorable
          && methodCache.findKey(key) instanceof Key cacheKey) {
        return asyncLoads.load(cacheKey, method, options, isStorable);
      }
      read = read(transaction, key, options, transactions.trackRollbacks());
    }
    return read.isHit()
        ? CompletableFuture.<@Nullable Object>completedFuture(read.result())
        : fillWhenComplete(read, method.get().toCompletableFuture());
  }

  private CompletableFuture<@Nullable Object> fillWhenComplete(
      Read miss, CompletableFuture<? extends @Nullable Object> future) {
    Thread caller = Thread.currentThread();
    return future.<@Nullable Object>thenCompose(result -> {
      if (caller.equals(Thread.currentThread())) {
        miss.fill(result);
        return CompletableFuture.<@Nullable Object>completedFuture(result);
      }
      // The thread that completes the future may be an event loop.
      return methodCache.<@Nullable Object>submit(() -> {
        miss.fill(result);
        return result;
      });
    });
  }

  /**
   * As {@link #callAsync}, for an event loop. It never blocks: a hit in memory is complete on
   * return, and anything else runs as in {@link PicketCache#async}. That includes {@code method},
   * which may itself switch back to the caller's event loop.
   */
  public CompletableFuture<@Nullable Object> callNonBlocking(
      Object key, Supplier<? extends CompletionStage<? extends @Nullable Object>> method) {
    return callNonBlocking(key, method, EntryOptions.defaults());
  }

  /** As {@link #callNonBlocking(Object, Supplier)}, for a result with {@code options}. */
  public CompletableFuture<@Nullable Object> callNonBlocking(
      Object key,
      Supplier<? extends CompletionStage<? extends @Nullable Object>> method,
      EntryOptions options) {
    Read read = readMemoryInOrder(key);
    if (read != null && read.isHit()) {
      return CompletableFuture.<@Nullable Object>completedFuture(read.result());
    }
    CacheTransaction transaction = transactions.getResultTransaction();
    Callable<@Nullable Object> blockingCall = () -> MethodResults.awaitResult(method.get());
    return methodCache.<@Nullable Object>submitRead(
        key,
        copy ->
            read != null ? blockingCall.call() : load(transaction, copy, blockingCall, options));
  }

  /** Begins the writes of an annotated method, before it runs. It never blocks. */
  public CacheInvocation beginInvocation() {
    return new CacheInvocation(
        this, transactions.getResultTransaction(), transactions.trackRollbacks());
  }

  /** As {@link #beginInvocation()}, in a transaction that belongs to no thread: a reactive one. */
  public CacheInvocation beginInvocation(CacheTransaction transaction) {
    return new CacheInvocation(this, transaction, () -> false);
  }

  /** Stores an application's value. For a method's result use {@link CacheInvocation#put}. */
  public void put(Object key, @Nullable Object result) {
    put(key, result, EntryOptions.defaults());
  }

  /** As {@link #put(Object, Object)}, for a value with {@code options}. */
  public void put(Object key, @Nullable Object result, EntryOptions options) {
    if (transactions.getCurrentTransaction() instanceof CacheTransaction transaction) {
      put(transaction, key, result, options, transaction.getPutMark(this, getNativeCache().mark()));
    } else if (CacheInvocation.findRunningOwner(this, key) instanceof CacheTransaction owner) {
      put(owner, key, result, options, getNativeCache().mark());
    } else {
      methodCache.put(key, result, options);
    }
  }

  void put(
      @Nullable CacheTransaction owner,
      Object key,
      @Nullable Object result,
      EntryOptions options,
      @Nullable Mark startMark) {
    if (methodCache.isWriteThrough()) {
      // The CacheWriter changes the system of record, so the put cannot wait for the commit.
      methodCache.put(
          key, result, requireNonNullElseGet(startMark, getNativeCache()::mark), options);
      // Without a mark, the result may be older than an invalidation of its tags.
      if (!recordWrite(owner, key, PendingWrites::evict)
          && startMark == null
          && !options.tags().isEmpty()
          && methodCache.findKey(key) instanceof Key cacheKey) {
        methodCache.invalidate(cacheKey);
      }
    } else if (owner != null && owner.isCombined()) {
      evict(owner, key);
    } else if (!recordWrite(
        owner, key, (writes, copy) -> writes.put(copy, result, options, startMark))) {
      if (startMark != null && (owner == null || !owner.isRolledBack())) {
        methodCache.put(key, result, startMark, options);
      } else {
        methodCache.evict(key);
      }
    }
  }

  /**
   * Stores {@code result} and returns null, or returns the entry that is present. To be atomic, it
   * does not wait for a commit; a rollback evicts the entry.
   *
   * @throws javax.cache.CacheException in an outage, or if the key or result cannot be stored:
   *     neither return value would be correct
   */
  public @Nullable Read putIfAbsent(Object key, @Nullable Object result) {
    if (readOwnWrite(key) instanceof Read pending) {
      if (pending.isHit()) {
        return pending;
      }
      put(key, result);
      return null;
    }
    CacheTransaction transaction = transactions.getCurrentTransaction();
    boolean maybeStale =
        transaction != null
            && transaction.getStartMark(this) instanceof Mark startMark
            && !getNativeCache().isUnchangedSince(key, startMark);
    applyOwnTags(key);
    Read existing = methodCache.putIfAbsent(key, result);
    if (existing == null) {
      recordWrite(transaction, key, (writes, copy) -> writes.recordInsertion(copy, maybeStale));
    }
    return existing;
  }

  /**
   * JCache's {@code get}, for a read-through cache. Its loader stores at once what it read in the
   * transaction, so the entry is evicted after a rollback, and if the snapshot may be stale.
   */
  public @Nullable Object readThrough(Object key) {
    if (peek(key) instanceof Read hit) {
      return hit.result();
    }
    applyOwnTags(key);
    Object value = getNativeCache().get(key);
    if (transactions.getCurrentTransaction() instanceof CacheTransaction transaction
        && methodCache.findKey(key) instanceof Key cacheKey) {
      boolean maybeStale =
          !(transaction.getStartMark(this) instanceof Mark startMark
              && getNativeCache().isUnchangedSince(key, startMark));
      if (!transaction.recordOperation(
          this, writes -> writes.recordInsertion(cacheKey, maybeStale))) {
        methodCache.invalidate(cacheKey);
      }
    }
    return value;
  }

  /** Evicts {@code key}. In a transaction, its fills are blocked until completion. */
  public void evict(Object key) {
    evict(
        transactions.getCurrentTransaction() instanceof CacheTransaction transaction
            ? transaction
            : CacheInvocation.findRunningOwner(this, key),
        key);
  }

  void evict(@Nullable CacheTransaction owner, Object key) {
    // An invalidation does not call the CacheWriter.
    if (!recordWrite(owner, key, PendingWrites::evict) || methodCache.isWriteThrough()) {
      methodCache.evict(key);
    }
  }

  /** Returns false if {@code owner} is null or complete, or if the cache rejects {@code key}. */
  private boolean recordWrite(
      @Nullable CacheTransaction owner, Object key, BiConsumer<PendingWrites, Key> write) {
    return owner != null
        && methodCache.findKey(key) instanceof Key cacheKey
        && owner.recordOperation(this, writes -> write.accept(writes, cacheKey));
  }

  /** As {@link MethodCache#evictIf}. In a transaction it runs again at the completion. */
  public void evictIf(Predicate<Object> predicate) {
    if (transactions.getCurrentTransaction() instanceof CacheTransaction transaction) {
      transaction.recordOperation(this, writes -> writes.evictIf(predicate));
    }
    methodCache.evictIf(predicate);
  }

  /** Removes every entry, and fires no events. In a transaction, as {@link #evict} for all keys. */
  public void clear() {
    clear(transactions.getCurrentTransaction());
  }

  void clear(@Nullable CacheTransaction owner) {
    if (owner == null || !owner.recordOperation(this, PendingWrites::clear)) {
      methodCache.clear();
    }
  }
}
