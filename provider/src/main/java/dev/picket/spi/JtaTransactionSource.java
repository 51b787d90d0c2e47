package dev.picket.spi;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calling thread's JTA transaction. JTA has no callback for a transaction's start, so a module
 * calls {@link #attachTransaction} as early as its container allows.
 */
public final class JtaTransactionSource implements TransactionSource {
  private final TransactionSynchronizationRegistry registry;

  /** Per attaching thread, since a timeout or a future may roll back on another thread. */
  @SuppressWarnings("ThreadLocalUsage") // Each application has its own count.
  private final ThreadLocal<AtomicLong> rollbackCount = ThreadLocal.withInitial(AtomicLong::new);

  /** Keep one instance for each application: it is the key of a resource in {@code registry}. */
  public JtaTransactionSource(TransactionSynchronizationRegistry registry) {
    this.registry = registry;
  }

  @Override
  public @Nullable CacheTransaction getCurrentTransaction() {
    return attachTransaction(CacheTransaction::join);
  }

  /** As {@link #getCurrentTransaction}. {@code factory} supplies the state if there is none yet. */
  public @Nullable CacheTransaction attachTransaction(Supplier<CacheTransaction> factory) {
    int status = registry.getTransactionStatus();
    if (status == Status.STATUS_NO_TRANSACTION) {
      return null;
    }
    try {
      if (registry.getResource(this) instanceof CacheTransaction attached) {
        return attached;
      }
      if (status == Status.STATUS_ACTIVE) {
        CacheTransaction transaction = factory.get();
        registry.registerInterposedSynchronization(
            new Completion(transaction, rollbackCount.get()));
        registry.putResource(this, transaction);
        return transaction;
      }
    } catch (IllegalStateException _) {
      // The transaction has timed out or begun to complete, and accepts no Synchronization.
    }
    rollbackCount.get().incrementAndGet();
    return CacheTransaction.joinCompleted();
  }

  @Override
  public BooleanSupplier trackRollbacks() {
    AtomicLong count = rollbackCount.get();
    long initialCount = count.get();
    return () -> count.get() != initialCount;
  }

  private record Completion(CacheTransaction transaction, AtomicLong rollbackCount)
      implements Synchronization {
    @Override
    public void beforeCompletion() {
      CommitHooks.runHooks();
    }

    @Override
    public void afterCompletion(int status) {
      boolean committed = status == Status.STATUS_COMMITTED;
      if (!committed) {
        rollbackCount.incrementAndGet();
      }
      transaction.complete(committed);
    }
  }
}
