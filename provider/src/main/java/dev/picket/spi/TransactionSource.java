package dev.picket.spi;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the calling thread's transaction to a {@link TransactionalCache}. A framework module
 * attaches one {@link CacheTransaction} to each of its framework's transactions, so that both are
 * suspended and resumed together, and {@linkplain CacheTransaction#complete completes} it.
 */
@FunctionalInterface
public interface TransactionSource {
  /** For a framework without transactions. */
  TransactionSource NONE = () -> null;

  /**
   * Returns the state of the calling thread's transaction, or null if there is none. If the module
   * did not observe its start, that is {@link CacheTransaction#join}. If it is too late to register
   * a completion callback, as in a JTA transaction that is marked for rollback or has timed out, it
   * is {@link CacheTransaction#joinCompleted}.
   *
   * <p>A hit calls this only while some transaction or invocation has written to its cache, or has
   * invalidated a tag.
   */
  @Nullable CacheTransaction getCurrentTransaction();

  /**
   * Returns the transaction whose start bounds the age of a method's result. Null means that the
   * method reads only current, committed data. Outside a transaction, a thread may still read older
   * data, as from a persistence context. The module then returns a read-only transaction that began
   * before that data was read and has already committed, or {@link CacheTransaction#joinCompleted}.
   */
  default @Nullable CacheTransaction getResultTransaction() {
    return getCurrentTransaction();
  }

  /**
   * Returns a check of whether the calling thread has rolled back a transaction or savepoint since
   * this call. It is evaluated after a cached method returns, possibly on another thread, where it
   * may return false. If it is true the result is not stored, since a method that runs its own
   * transaction may have returned what it rolled back. The default is always false, which is
   * correct only if the caching interceptor runs inside the transaction interceptor.
   */
  default BooleanSupplier trackRollbacks() {
    return () -> false;
  }
}
