package dev.picket.spi;

import dev.picket.internal.jcache.InvalidationWaits;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides who owns an invocation's invalidations: its transaction while active, or else itself. */
final class InvocationScope implements AutoCloseable {
  final @Nullable CacheTransaction transaction;

  /** Records the invalidations that end at {@link #close}. */
  final CacheTransaction localTransaction = CacheTransaction.join();

  /** Repeats each "until closed" invalidation that {@link #transaction} owns. */
  private final Queue<Runnable> finalRemovals = new ConcurrentLinkedQueue<>();

  InvocationScope(@Nullable CacheTransaction transaction) {
    this.transaction = transaction;
  }

  boolean isInTransaction() {
    return transaction != null && transaction.isActive();
  }

  /** Calls {@code invalidation} with its owner, and with null if it has to be applied at once. */
  void invalidateUntilClosed(Consumer<@Nullable CacheTransaction> invalidation) {
    if (isInTransaction()) {
      finalRemovals.add(() -> invalidation.accept(null));
      invalidation.accept(transaction);
    } else {
      invalidation.accept(localTransaction);
    }
  }

  @Override
  public void close() {
    localTransaction.complete(true);
    if (!isInTransaction()) {
      InvalidationWaits.overlapWaits(() -> finalRemovals.forEach(Runnable::run));
    }
    finalRemovals.clear();
  }
}
