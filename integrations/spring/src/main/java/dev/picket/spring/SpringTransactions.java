package dev.picket.spring;

import static org.springframework.transaction.support.TransactionSynchronization.STATUS_COMMITTED;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_UNKNOWN;

import dev.picket.spi.CacheTransaction;
import dev.picket.spi.TransactionSource;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Tracks Spring's thread-bound transactions for one cache manager. Needs spring-tx. */
@SuppressWarnings("ThreadLocalUsage") // One instance for each cache manager, whose marks they hold.
final class SpringTransactions implements TransactionSource {
  private static final System.Logger LOG = System.getLogger(SpringTransactions.class.getName());

  /** A transaction between {@link #beforeBegin} and {@link #afterBegin}. */
  private record StartingTransaction(
      DefaultTransactionStatus status, CacheTransaction transaction) {}

  private final CacheManager manager;
  private final AtomicBoolean warned = new AtomicBoolean();
  private final ThreadLocal<@Nullable StartingTransaction> startingTransaction =
      new ThreadLocal<>();

  // Outermost first. Not a resource of Spring's, which must be unbound before the commit: a flush
  // at the commit still runs entity listeners, which may evict.
  private final ThreadLocal<List<TrackedTransaction>> stacks =
      ThreadLocal.withInitial(ArrayList::new);

  /** A completed transaction that began before any of the thread's entities was read. */
  private final ThreadLocal<@Nullable CacheTransaction> requestStart = new ThreadLocal<>();

  private final ThreadLocal<AtomicLong> rollbackCount = ThreadLocal.withInitial(AtomicLong::new);

  SpringTransactions(CacheManager manager) {
    this.manager = manager;
  }

  void beginRequest() {
    if (!PersistenceContexts.mayHoldEntities()) {
      CacheTransaction start = CacheTransaction.beginReadOnly(manager);
      start.complete(true);
      requestStart.set(start);
    }
  }

  void endRequest() {
    requestStart.remove();
  }

  /** Takes the mark here, since obtaining the connection may already run statements. */
  void beforeBegin(TransactionExecution execution) {
    if (execution instanceof DefaultTransactionStatus status && status.isNewTransaction()) {
      startingTransaction.set(
          new StartingTransaction(status, beginTransaction(status.isReadOnly())));
    }
  }

  private CacheTransaction beginTransaction(boolean readOnly) {
    if (hasTransactionalResource()) {
      return CacheTransaction.join();
    }
    if (PersistenceContexts.mayHoldEntities()) {
      return requestStart.get() instanceof CacheTransaction start
          ? CacheTransaction.beginFrom(start, readOnly)
          : CacheTransaction.join();
    }
    return readOnly
        ? CacheTransaction.beginReadOnly(manager)
        : CacheTransaction.begin(
            manager,
            () -> !PersistenceContexts.mayHoldEntities() && JdbcIsolation.isReadCommitted());
  }

  /** Whether another manager's transaction is open, also one whose start was not observed. */
  private static boolean hasTransactionalResource() {
    return TransactionSynchronizationManager.getResourceMap().values().stream()
        .anyMatch(resource ->
            resource instanceof ResourceHolderSupport holder
                && holder.isSynchronizedWithTransaction());
  }

  void afterBegin(Object transactionManager, TransactionExecution execution, boolean succeeded) {
    StartingTransaction starting = startingTransaction.get();
    startingTransaction.remove();
    if (succeeded && starting != null && starting.status.equals(execution)) {
      var tracked =
          new TrackedTransaction(
              starting.transaction, transactionManager, execution, rollbackCount.get());
      getStack().add(tracked);
      if (starting.status.isNewSynchronization()) {
        tracked.register();
      }
    }
  }

  /** Runs after the after-completion callbacks. Without synchronization it is the only signal. */
  void afterEnd(TransactionExecution execution, boolean committed) {
    List<TrackedTransaction> stack = getStack();
    for (TrackedTransaction tracked : List.copyOf(stack)) {
      if (execution.equals(tracked.execution)) {
        stack.remove(tracked);
        tracked.afterCompletion(committed ? STATUS_COMMITTED : STATUS_UNKNOWN);
      }
    }
  }

  private List<TrackedTransaction> getStack() {
    List<TrackedTransaction> stack = stacks.get();
    stack.removeIf(TrackedTransaction::hasEnded);
    return stack;
  }

  @Override
  public @Nullable CacheTransaction getCurrentTransaction() {
    return findBoundTransaction() instanceof CacheTransaction bound && bound.isActive()
        ? bound
        : null;
  }

  @Override
  public @Nullable CacheTransaction getResultTransaction() {
    CacheTransaction bound = findBoundTransaction();
    if (bound != null && bound.isActive()) {
      return bound;
    }
    if (bound != null || TransactionSynchronizationManager.isActualTransactionActive()) {
      // An after-completion callback has the old connection and entities, and no commit follows.
      return CacheTransaction.joinCompleted();
    }
    if (!PersistenceContexts.mayHoldEntities()) {
      return null;
    }
    return requestStart.get() instanceof CacheTransaction start
        ? start
        : CacheTransaction.joinCompleted();
  }

  /** Returns the transaction that the thread's statements can run in. It may be complete. */
  private @Nullable CacheTransaction findBoundTransaction() {
    List<TrackedTransaction> stack = getStack();
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive()
        && stack.stream().noneMatch(TrackedTransaction::isCurrent)) {
      joinCurrentTransaction(stack);
    }
    if (stack.isEmpty()) {
      return null;
    }
    List<CacheTransaction> bound = new ArrayList<>(stack.size());
    boolean registered = true;
    for (int index = 0; index < stack.size(); index++) {
      TrackedTransaction tracked = stack.get(index);
      if (tracked.isCurrent() || tracked.isBound(stack.subList(index + 1, stack.size()))) {
        bound.add(tracked.transaction);
        registered &= tracked.isRegistered();
      }
    }
    if (bound.isEmpty()) {
      return null;
    }
    return bound.size() == 1 && registered ? bound.getFirst() : CacheTransaction.combine(bound);
  }

  private void joinCurrentTransaction(List<TrackedTransaction> stack) {
    // A @Transactional method in an after-completion callback joins the completed transaction.
    boolean inCallback = !stack.isEmpty() && !stack.getLast().transaction.isActive();
    if (!inCallback && !warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "The start of a transaction was not observed, so its results are not cached; evictions still apply. Use a transaction manager that is a bean of the cache manager's context");
    }
    var tracked = new TrackedTransaction(CacheTransaction.join(), null, null, rollbackCount.get());
    tracked.register();
    stack.add(tracked);
  }

  @Override
  public BooleanSupplier trackRollbacks() {
    Thread thread = Thread.currentThread();
    AtomicLong count = rollbackCount.get();
    long initialCount = count.get();
    return () -> thread.equals(Thread.currentThread()) && count.get() != initialCount;
  }
}
