package dev.picket.hibernate.internal.transaction;

import dev.picket.Mark;
import dev.picket.hibernate.internal.cache.FailSafeCache;
import dev.picket.hibernate.internal.mapping.TableAliases;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.hibernate.SessionEventListener;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;

/**
 * The cache state of a session's current transaction: a mark that precedes its database snapshot,
 * and the keys that it has written.
 *
 * <p>A commit blocks fills of the written keys, and removes their entries before it returns. A load
 * is stored only if its key has been neither blocked nor removed since the mark.
 */
public final class TransactionContext implements CacheTransactionSynchronization {
  private final FailSafeCache tableVersions;
  private final IsolationCheck isolationCheck;
  private final Supplier<TableAliases> tableAliases;
  private final SharedSessionContractImplementor session;

  /**
   * Taken when the session opens and when a transaction ends, never when one begins: a read outside
   * a transaction may have opened the snapshot that the next transaction uses.
   */
  private Mark mark;

  private @Nullable PendingInvalidations invalidations;
  private @Nullable Map<QueryKey, Collection<String>> tablesByMissedQuery;
  private @Nullable Boolean markPrecedesSnapshot;
  private boolean completing;
  private boolean listenerRegistered;

  public TransactionContext(
      FailSafeCache tableVersions,
      IsolationCheck isolationCheck,
      Supplier<TableAliases> tableAliases,
      SharedSessionContractImplementor session) {
    this.tableVersions = tableVersions;
    this.isolationCheck = isolationCheck;
    this.tableAliases = tableAliases;
    this.session = session;
    mark = tableVersions.mark();
  }

  /** Sessions that share a connection share its snapshot and its uncommitted writes. */
  public static TransactionContext of(SharedSessionContractImplementor session) {
    var owner =
        (SharedSessionContractImplementor) session.getJdbcCoordinator().getJdbcSessionOwner();
    return (TransactionContext) owner.getCacheTransactionSynchronization();
  }

  /**
   * Whether this transaction has written {@code key}, so that its entry in {@code cache} may be
   * stale.
   */
  public boolean hasWritten(FailSafeCache cache, Object key) {
    return invalidations != null && invalidations.contains(cache, key);
  }

  /** Returns the mark to store loads under, or null if they must not be stored. */
  public @Nullable Mark getFillMark() {
    // Through joins, cascades and triggers, any load may show an uncommitted write.
    if (invalidations != null) {
      return null;
    }
    registerListener();
    if (markPrecedesSnapshot == null) {
      markPrecedesSnapshot = isolationCheck.isSnapshotAfterSessionOpen(session);
    }
    return markPrecedesSnapshot ? mark : null;
  }

  /** Records that this transaction has written to the database, which disables its fills. */
  public PendingInvalidations recordWrite() {
    if (invalidations == null) {
      registerListener();
      invalidations = new PendingInvalidations(System::nanoTime);
    }
    return invalidations;
  }

  public void invalidate(FailSafeCache cache, Object key) {
    invalidate(cache, List.of(key));
  }

  private void invalidate(FailSafeCache cache, Collection<?> keys) {
    PendingInvalidations pending = recordWrite();
    keys.forEach(key -> pending.add(cache, key));
    // Fill blocks are deferred to the commit only if Hibernate signals it beforehand, and no other
    // session can read this one's uncommitted writes.
    if (completing || !isInTransaction() || IsolationCheck.hasExternalTransaction(session)) {
      pending.blockFills();
    }
  }

  public void invalidateTables(String... tables) {
    if (session.getFactory().getSessionFactoryOptions().isQueryCacheEnabled()) {
      invalidate(tableVersions, tableAliases.get().expand(List.of(tables)));
    }
  }

  /** Saves {@code tables}, which Hibernate passes to a query's lookup but not to its put. */
  public void recordQueryMiss(QueryKey key, Collection<String> tables) {
    if (tablesByMissedQuery == null) {
      tablesByMissedQuery = new HashMap<>();
    }
    tablesByMissedQuery.put(key, tables);
  }

  public @Nullable Collection<String> takeQueryTables(QueryKey key) {
    return tablesByMissedQuery == null ? null : tablesByMissedQuery.remove(key);
  }

  private boolean isInTransaction() {
    return session.getTransactionCoordinator().isTransactionActive();
  }

  private void registerListener() {
    if (!listenerRegistered) {
      listenerRegistered = true;
      var listener = new SessionListener(this);
      session.getEventListenerManager().addListener(listener);
      if (session.isStateless()) {
        session.getTransactionCoordinator().addObserver(listener);
      }
    }
  }

  @Override
  public long getCachingTimestamp() {
    return 0;
  }

  @Override
  public void transactionJoined() {}

  @Override
  public void transactionCompleting() {
    completing = true;
    if (invalidations != null) {
      invalidations.blockFills();
    }
  }

  @Override
  public void transactionCompleted(boolean successful) {
    completeInvalidations();
    completing = false;
    tablesByMissedQuery = null;
    markPrecedesSnapshot = null;
    mark = tableVersions.mark();
  }

  private void completeInvalidations() {
    if (invalidations instanceof PendingInvalidations pending) {
      invalidations = null;
      pending.complete();
    }
  }

  /** Forwards the events that Hibernate omits: a stateless session's commits, and session close. */
  private static final class SessionListener implements TransactionObserver, SessionEventListener {
    private static final long serialVersionUID = 1L;

    private final transient TransactionContext context;

    SessionListener(TransactionContext context) {
      this.context = context;
    }

    @Override
    public void afterBegin() {}

    @Override
    public void beforeCompletion() {
      context.transactionCompleting();
    }

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {
      context.transactionCompleted(successful);
    }

    @Override
    public void end() {
      // A JTA transaction can end after its session closes, and still calls transactionCompleted.
      if (context.invalidations != null
          && !(IsolationCheck.isJta(context.session) && context.isInTransaction())) {
        context.completeInvalidations();
      }
    }
  }
}
