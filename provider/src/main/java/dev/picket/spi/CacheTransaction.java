package dev.picket.spi;

import dev.picket.Mark;
import dev.picket.MethodCache.Read;
import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.jcache.InvalidationWaits;
import dev.picket.internal.jcache.MethodResults;
import dev.picket.internal.jcache.TagInvalidator;
import dev.picket.internal.store.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/**
 * One database transaction's operations on {@linkplain TransactionalCache caches}. Thread-safe.
 *
 * <p>An eviction or put removes its entry at once, and blocks fills of its key until {@link
 * #complete}. Puts and fills are stored only after a commit, and only if no other write to their
 * key has begun since the transaction's start. A put that is not stored is an eviction. The same
 * holds for {@linkplain TransactionalTags tags}: their invalidation lasts until completion, and a
 * result is stored only if none of its tags has been invalidated since the start.
 */
public final class CacheTransaction {
  private enum State {
    ACTIVE,
    COMMITTED,
    ROLLED_BACK
  }

  private final @Nullable CacheManager manager;
  private final @Nullable Mark startMark;
  private final boolean readOnly;
  private final BooleanSupplier isReadCommitted;
  private final AtomicLong sequence = new AtomicLong();
  private final Map<TransactionalCache, PendingWrites> writes = new LinkedHashMap<>();
  private final Map<TagInvalidator, PendingTags> tags = new LinkedHashMap<>();
  private final AtomicLong suspensionCount = new AtomicLong();

  /** Empty, except in the result of {@link #combine}. */
  private final List<CacheTransaction> members;

  private volatile State state = State.ACTIVE;

  private CacheTransaction(
      @Nullable CacheManager manager,
      @Nullable Mark startMark,
      boolean readOnly,
      BooleanSupplier isReadCommitted,
      List<CacheTransaction> members) {
    this.manager = manager;
    this.startMark = startMark;
    this.readOnly = readOnly;
    this.isReadCommitted = isReadCommitted;
    this.members = members;
  }

  /**
   * Call this before the transaction's first database read. It makes no network call. For caches of
   * another manager than {@code manager}, the start is unknown.
   */
  public static CacheTransaction begin(CacheManager manager) {
    return begin(manager, () -> false);
  }

  /**
   * As {@link #begin(CacheManager)}. A clear hides earlier conflicts, so later puts to that cache
   * are stored only if {@code isReadCommitted} is true at the clear: every later read is current.
   */
  public static CacheTransaction begin(CacheManager manager, BooleanSupplier isReadCommitted) {
    var impl = manager.unwrap(CacheManagerImpl.class);
    return new CacheTransaction(impl, impl.takeMark(), false, isReadCommitted, List.of());
  }

  /**
   * As {@link #begin}, for a transaction that is declared not to write. Until it evicts or puts,
   * {@link TransactionalCache#call} stores its results at once, and shares them with other callers.
   */
  public static CacheTransaction beginReadOnly(CacheManager manager) {
    return beginFrom(begin(manager), /* readOnly= */ true);
  }

  /** For a transaction whose start, and so snapshot age, is unknown. It stores nothing. */
  public static CacheTransaction join() {
    return new CacheTransaction(null, null, false, () -> false, List.of());
  }

  /** As {@link #join}, and already complete: evictions apply at once, and nothing is stored. */
  public static CacheTransaction joinCompleted() {
    CacheTransaction transaction = join();
    transaction.complete(false);
    return transaction;
  }

  /** Begins a transaction that may return data read since the start of {@code earlier}. */
  public static CacheTransaction beginFrom(CacheTransaction earlier, boolean readOnly) {
    return new CacheTransaction(
        earlier.manager, earlier.startMark, readOnly, () -> false, List.of());
  }

  /**
   * Returns a view of transactions that are open together, on different resources. It is unknown
   * which of them a method uses, so each one records every eviction, a put is an eviction, and
   * nothing is stored. Complete the {@code members}, not the view.
   */
  public static CacheTransaction combine(List<CacheTransaction> members) {
    var view = new CacheTransaction(null, null, false, () -> false, List.copyOf(members));
    view.state = State.COMMITTED;
    return view;
  }

  public boolean isActive() {
    return state == State.ACTIVE || members.stream().anyMatch(CacheTransaction::isActive);
  }

  /** Records a suspension. A running method may commit separately, so its put only evicts. */
  public void recordSuspension() {
    suspensionCount.incrementAndGet();
  }

  long getSuspensionCount() {
    return suspensionCount.get();
  }

  /** Returns a sequence number for {@link #rollBackTo}. Zero is the transaction's start. */
  public long createSavepoint() {
    return sequence.incrementAndGet();
  }

  /** Discards the results that were recorded after {@code savepoint}. Their keys stay evicted. */
  public synchronized void rollBackTo(long savepoint) {
    writes.values().forEach(pending -> pending.discardAfter(savepoint));
  }

  /**
   * Ends the invalidations and, if {@code committed}, stores the puts and fills. Call it on any
   * thread that may block, once the database has committed or rolled back, and before the
   * application learns of that. An unknown outcome is not {@code committed}. It throws nothing, and
   * later calls do nothing.
   */
  public synchronized void complete(boolean committed) {
    if (state != State.ACTIVE) {
      return;
    }
    state = committed ? State.COMMITTED : State.ROLLED_BACK;
    InvalidationWaits.overlapWaits(() -> {
      tags.values().forEach(PendingTags::complete);
      writes.values().forEach(pending -> pending.completeWrites(committed));
    });
    if (committed) {
      writes.values().forEach(PendingWrites::completeFills);
    }
    writes.clear();
    tags.clear();
  }

  /** Returns the mark that results for {@code cache} are stored under, or null to store none. */
  @Nullable Mark getStartMark(TransactionalCache cache) {
    return startMark != null
            && !isRolledBack()
            && cache.getNativeCache().getCacheManager().equals(manager)
        ? cache.methodCache.clampToCreation(startMark)
        : null;
  }

  /** As {@link #getStartMark}, for a put whose value was read after {@code callStartMark}. */
  @Nullable Mark getPutMark(TransactionalCache cache, Mark callStartMark) {
    Mark mark = getStartMark(cache);
    return mark != null
            && findWrites(cache) instanceof PendingWrites pending
            && pending.readsCurrentDataAfterClear()
        ? callStartMark
        : mark;
  }

  boolean isRolledBack() {
    return state == State.ROLLED_BACK;
  }

  /** Whether this transaction can read only committed data. */
  synchronized boolean isReadOnly() {
    return readOnly
        && tags.isEmpty()
        && writes.values().stream().noneMatch(PendingWrites::hasWrites);
  }

  synchronized @Nullable PendingWrites findWrites(TransactionalCache cache) {
    return writes.get(cache);
  }

  @Nullable Read readPendingWrite(TransactionalCache cache, Object key) {
    if (members.stream().anyMatch(member -> member.readPendingWrite(cache, key) != null)) {
      return MethodResults.Miss.UNCACHED;
    }
    return findWrites(cache) instanceof PendingWrites pending
            && pending.hasWrites()
            && cache.methodCache.findKey(key) instanceof Key cacheKey
        ? pending.readPendingWrite(cacheKey)
        : null;
  }

  /** Whether an entry of {@code cache} may have a tag that this transaction has invalidated. */
  boolean bypassesCache(TransactionalCache cache) {
    return matchesTags(cache, PendingTags::bypassesCaches);
  }

  boolean hasInvalidated(TransactionalCache cache, String tag) {
    return matchesTags(cache, pending -> pending.contains(tag));
  }

  private synchronized boolean matchesTags(
      TransactionalCache cache, Predicate<PendingTags> condition) {
    return (tags.get(cache.methodCache.getTagInvalidator()) instanceof PendingTags pending
            && condition.test(pending))
        || members.stream().anyMatch(member -> member.matchesTags(cache, condition));
  }

  boolean isCombined() {
    return !members.isEmpty();
  }

  /** Records an operation on {@code cache}, or returns false if this transaction is complete. */
  boolean recordOperation(TransactionalCache cache, Consumer<PendingWrites> operation) {
    return runIfActive(owner ->
        operation.accept(
            owner.writes.computeIfAbsent(
                cache,
                _ ->
                    new PendingWrites(
                        cache, owner.sequence::incrementAndGet, owner.isReadCommitted))));
  }

  /** Invalidates {@code names} until completion, or returns false if it is complete. */
  boolean recordTags(TagInvalidator invalidator, Set<String> names) {
    return runIfActive(
        owner -> owner.tags.computeIfAbsent(invalidator, PendingTags::new).invalidate(names));
  }

  /** Passes this transaction, or each active member, to {@code action} under its monitor. */
  private synchronized boolean runIfActive(Consumer<CacheTransaction> action) {
    if (state != State.ACTIVE) {
      boolean recorded = false;
      for (CacheTransaction member : members) {
        recorded |= member.runIfActive(action);
      }
      return recorded;
    }
    action.accept(this);
    return true;
  }
}
