package dev.picket.spring;

import dev.picket.spi.CacheTransaction;
import dev.picket.spi.CommitHooks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One of a thread's transactions, from its start to the end of its after-completion callbacks. */
final class TrackedTransaction implements TransactionSynchronization {
  final CacheTransaction transaction;

  /** Null if the start was not observed. Then {@link #afterCommit} may precede the commit. */
  final @Nullable TransactionExecution execution;

  private final @Nullable Object manager;
  private final @Nullable Object resource;
  private final AtomicLong rollbackCount;
  private final boolean readOnly;
  private final Map<Object, Long> savepoints = new HashMap<>();
  private boolean registered;
  private boolean suspended;
  private volatile boolean completed;

  /** Call it once the transaction has bound its resources. */
  TrackedTransaction(
      CacheTransaction transaction,
      @Nullable Object manager,
      @Nullable TransactionExecution execution,
      AtomicLong rollbackCount) {
    this.transaction = transaction;
    this.manager = manager;
    this.execution = execution;
    this.rollbackCount = rollbackCount;
    resource = findBoundResource(manager);
    readOnly =
        execution != null
            ? execution.isReadOnly()
            : TransactionSynchronizationManager.isCurrentTransactionReadOnly();
  }

  private static @Nullable Object findBoundResource(@Nullable Object manager) {
    return manager instanceof ResourceTransactionManager resources
        ? TransactionSynchronizationManager.getResource(resources.getResourceFactory())
        : null;
  }

  void register() {
    TransactionSynchronizationManager.registerSynchronization(this);
    registered = true;
  }

  /** Whether Spring reports this transaction's savepoints and suspensions. */
  boolean isRegistered() {
    return registered;
  }

  /** Whether this is the transaction that {@link TransactionSynchronizationManager} describes. */
  boolean isCurrent() {
    return registered && !suspended && !completed;
  }

  boolean hasEnded() {
    return execution != null ? execution.isCompleted() : completed;
  }

  /**
   * Whether the thread's statements can still run in this transaction. Another manager's
   * transaction suspends its synchronizations, but leaves its connection bound.
   *
   * @param later the thread's transactions that began after this one
   */
  @SuppressWarnings("ReferenceEquality") // A new transaction binds another holder.
  boolean isBound(List<TrackedTransaction> later) {
    if (resource != null) {
      return findBoundResource(manager) == resource;
    }
    return later.isEmpty()
        ? !suspended
        : manager == null || later.stream().noneMatch(other -> other.manager == manager);
  }

  /** Runs first, so that the application's after-commit callbacks read up-to-date caches. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    suspended = true;
    transaction.recordSuspension();
  }

  @Override
  public void resume() {
    suspended = false;
  }

  @Override
  public void savepoint(Object savepoint) {
    savepoints.put(savepoint, transaction.createSavepoint());
  }

  @Override
  public void savepointRollback(Object savepoint) {
    countRollback();
    transaction.rollBackTo(savepoints.getOrDefault(savepoint, 0L));
  }

  @Override
  public void beforeCommit(boolean isReadOnly) {
    if (!isReadOnly) {
      CommitHooks.runHooks();
    }
  }

  @Override
  public void afterCommit() {
    if (execution != null) {
      transaction.complete(true);
    }
  }

  /** A JTA transaction that times out calls this on another thread. Later calls do nothing. */
  @Override
  public void afterCompletion(int status) {
    if (completed) {
      return;
    }
    completed = true;
    if (status != STATUS_COMMITTED) {
      countRollback();
    }
    transaction.complete(status == STATUS_COMMITTED);
  }

  private void countRollback() {
    if (!readOnly) {
      rollbackCount.incrementAndGet();
    }
  }
}
