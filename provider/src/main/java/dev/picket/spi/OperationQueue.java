package dev.picket.spi;

import dev.picket.internal.jcache.CacheManagerImpl;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/**
 * Runs the cache operations of one call of an asynchronous method, in order. An operation runs on
 * the submitting thread if that thread may block and the earlier operations are complete. Otherwise
 * it runs as those of {@link dev.picket.AsyncPicketCache} do, and the thread does not wait.
 *
 * <p>Any thread may submit an operation, but only one at a time.
 */
public final class OperationQueue {
  private final CacheManager manager;
  private final Set<CacheManager> otherManagers = new CopyOnWriteArraySet<>();
  private final BooleanSupplier mayBlock;
  private volatile CompletableFuture<?> completion = CompletableFuture.completedFuture(null);

  /** {@code mayBlock} tests the thread that submits an operation. */
  public OperationQueue(CacheManager manager, BooleanSupplier mayBlock) {
    this.manager = manager;
    this.mayBlock = mayBlock;
  }

  /**
   * Returns a queue that blocks only the current thread. Any other thread that completes a method's
   * future may be some library's event loop.
   */
  public static OperationQueue createBlocking(CacheManager manager) {
    Thread caller = Thread.currentThread();
    return new OperationQueue(manager, () -> caller.equals(Thread.currentThread()));
  }

  /** Returns a queue that blocks no thread. */
  public static OperationQueue createNonBlocking(CacheManager manager) {
    return new OperationQueue(manager, () -> false);
  }

  /**
   * Declares that later operations also use the caches of {@code other}, whose close then waits for
   * them too.
   */
  public void addManager(CacheManager other) {
    if (!other.equals(manager)) {
      otherManagers.add(other);
    }
  }

  /**
   * Submits an operation, which runs even if an earlier one failed or its future is cancelled. If
   * it runs on this thread, its exception is thrown.
   */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<T> operation) {
    CompletableFuture<?> previous = completion;
    if (previous.isDone() && mayBlock.getAsBoolean()) {
      return CompletableFuture.completedFuture(operation.get());
    }
    CompletableFuture<T> result =
        manager
            .unwrap(CacheManagerImpl.class)
            .submit(() -> {
              previous.handle((_, _) -> true).join();
              return operation.get();
            });
    for (CacheManager other : otherManagers) {
      var _ = other.unwrap(CacheManagerImpl.class).submit(result::join);
    }
    completion = CompletableFuture.allOf(previous, result);
    return result.copy();
  }

  /** As {@link #submit}, for an operation without a result. */
  public CompletableFuture<?> execute(Runnable operation) {
    return submit(() -> {
      operation.run();
      return true;
    });
  }

  /** Returns a future of all operations so far. It fails if one on another thread has failed. */
  public CompletableFuture<?> getCompletion() {
    return completion.copy();
  }
}
