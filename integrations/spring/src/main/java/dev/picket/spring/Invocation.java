package dev.picket.spring;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.spi.CacheTransaction;
import dev.picket.spi.CommitHooks;
import dev.picket.spi.OperationQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.core.ReactiveAdapter;

/**
 * One call of a method that puts, evicts or completes later, across all of its annotations and
 * caches. Spring's callbacks reach it one at a time, though on different threads.
 */
final class Invocation {
  /** The kind of a method's return type, which determines when its result is complete. */
  enum ResultKind {
    VALUE,
    FUTURE,
    /** A publisher, which runs once for each subscription, and may have none. */
    PUBLISHER
  }

  /** How long a statement or commit may still be in flight after its subscription is cancelled. */
  private static final Duration CANCELLATION_TIMEOUT = Duration.ofMinutes(1);

  /** The innermost invocation on this thread. Spring's hooks have no parameter to pass it in. */
  private static final ScopedValue<Invocation> CURRENT = ScopedValue.newInstance();

  // Spring's cache advice is outside its transaction advice by default, so Spring evicts only after
  // the commit. An after-commit listener, or a crash, could precede that eviction.
  private final CommitHooks commitHooks =
      new CommitHooks(() -> takePredictedEvictions().forEach(this::blockFills));

  private final ResultKind kind;
  private final List<CacheOperation> unresolvedOperations;
  private final List<SpringCache> caches = new ArrayList<>(2);
  private final List<PicketCacheManager> tagManagers = new ArrayList<>(0);
  private final List<Eviction> evictionsBefore = new ArrayList<>(0);
  private @Nullable Supplier<List<Eviction>> evictionsAfter;
  private volatile List<Eviction> evictionsAfterSubscription = List.of();
  private volatile boolean hasBlocked;
  private volatile @Nullable InvocationWrites writes;

  /** Null until Spring has resolved one of Picket's caches, or tags. */
  private @Nullable OperationQueue queue;

  private final List<PicketCacheManager> managers = new ArrayList<>(1);
  private volatile boolean hasReturned;
  private volatile boolean inReactiveTransaction;
  private boolean writesAfterHit;
  private int subscriptionCount;
  private boolean closed;

  /** {@code evictionsAfter} predicts the keys that the call will put or evict after its method. */
  Invocation(
      Collection<CacheOperation> operations,
      ResultKind kind,
      Supplier<List<Eviction>> evictionsAfter) {
    unresolvedOperations = new ArrayList<>(operations);
    this.kind = kind;
    this.evictionsAfter = evictionsAfter;
  }

  /** Returns the invocation that Spring is resolving the caches of {@code operation} for. */
  static @Nullable Invocation findForOperation(CacheOperation operation) {
    Invocation current = CURRENT.isBound() ? CURRENT.get() : null;
    return current != null && current.unresolvedOperations.remove(operation) ? current : null;
  }

  private List<Eviction> takePredictedEvictions() {
    if (!(evictionsAfter instanceof Supplier<List<Eviction>> evictions)) {
      return List.of();
    }
    evictionsAfter = null;
    List<Eviction> predicted = evictions.get();
    if (kind == ResultKind.PUBLISHER || hasReturned) {
      evictionsAfterSubscription = predicted;
    }
    return predicted;
  }

  /** Runs {@code invoker} with this as the current invocation, and with its commit hooks bound. */
  @Nullable Object callAsCurrent(CacheOperationInvoker invoker) {
    return ScopedValue.where(CURRENT, this)
        .<@Nullable Object, RuntimeException>call(
            () -> commitHooks.<@Nullable Object, RuntimeException>call(invoker::invoke));
  }

  /** Runs the annotated method. */
  @Nullable Object proceed(CacheOperationInvoker method) {
    Callable<@Nullable Object> call = () -> callAsCurrent(method);
    for (SpringCache cache : caches) {
      if (evictionsBefore.stream().anyMatch(eviction -> eviction.isInCache(cache))) {
        Callable<@Nullable Object> inner = call;
        call = () -> getWrites().getCacheWrites(cache).<@Nullable Object>proceed(inner);
      }
    }
    // Spring has resolved every cache by now, and the marks have to precede the method.
    begin();
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new CacheOperationInvoker.ThrowableWrapper(e);
    }
  }

  void addCache(SpringCache cache, boolean isWritten) {
    writesAfterHit |= isWritten;
    if (!caches.contains(cache)) {
      caches.add(cache);
    }
    addManager(cache.owner);
  }

  void addTags(PicketCacheManager manager) {
    writesAfterHit = true;
    tagManagers.add(manager);
    addManager(manager);
  }

  private void addManager(PicketCacheManager manager) {
    managers.add(manager);
    if (queue == null) {
      queue = new OperationQueue(manager.manager, this::mayBlock);
    }
    queue.addManager(manager.manager);
  }

  /** A method that returns a value blocks its thread anyway. */
  private boolean mayBlock() {
    return (kind == ResultKind.VALUE && !hasReturned)
        || managers.stream().noneMatch(PicketCacheManager::wouldBlockEventLoop);
  }

  /** Captures the caller's transaction and takes the start marks. A hit does not call this. */
  void begin() {
    if (writes == null) {
      begin(null);
    }
  }

  private void begin(@Nullable CacheTransaction transaction) {
    var begun = new InvocationWrites(transaction);
    caches.forEach(begun::getCacheWrites);
    tagManagers.forEach(begun::getTagWrites);
    writes = begun;
  }

  /** Whether there may be writes, now or when the result completes. */
  boolean mayWrite() {
    return writesAfterHit || (writes != null && !caches.isEmpty());
  }

  private InvocationWrites getWrites() {
    begin();
    return requireNonNull(writes);
  }

  void evictBefore(Eviction eviction) {
    evictionsBefore.add(eviction);
    if (kind != ResultKind.PUBLISHER) {
      eviction.evictUntilClosed(getWrites());
    } else if (mayBlock()) {
      // Only a subscription blocks fills, since without one nothing would end that.
      eviction.evict(new InvocationWrites(null));
    }
  }

  private void blockFills(Eviction eviction) {
    hasBlocked = true;
    write(eviction::blockUntilClosed);
  }

  boolean hasEvicted(SpringCache cache, Object key) {
    return !evictionsBefore.isEmpty()
        && evictionsBefore.stream()
            .anyMatch(eviction ->
                eviction.isInCache(cache)
                    && (!(eviction instanceof Eviction.Key evicted)
                        || Objects.deepEquals(evicted.key(), key)));
  }

  /** On an event loop, a publisher's tags are invalidated only after its lookup. */
  boolean hasInvalidatedTag(SpringCache.OptionsSupplier entryOptions) {
    return !tagManagers.isEmpty()
        && evictionsBefore.stream()
            .anyMatch(eviction ->
                eviction instanceof Eviction.Tags invalidated
                    && entryOptions.getOptions() instanceof EntryOptions options
                    && !Collections.disjoint(options.tags(), invalidated.tags()));
  }

  boolean isInReactiveTransaction() {
    return inReactiveTransaction;
  }

  /** Runs a write, in order. On an event loop it runs on another thread, and the result waits. */
  void write(Consumer<InvocationWrites> write) {
    InvocationWrites current = getWrites();
    if (queue != null) {
      var _ = queue.execute(() -> write.accept(current));
    }
  }

  private CompletableFuture<?> getWriteCompletion() {
    return queue != null ? queue.getCompletion() : CompletableFuture.completedFuture(null);
  }

  /** Returns {@code result}, which now completes only once this is closed. */
  @SuppressWarnings("FutureReturnValueIgnored") // Spring returns any result as an Object.
  @Nullable Object closeWhenComplete(@Nullable Object result) {
    if (result instanceof CompletableFuture<?> future) {
      markReturned(future.isDone() && !future.isCompletedExceptionally());
      return future
          .handle((_, _) -> close())
          .thenCompose(completion -> completion.thenCompose(_ -> future));
    }
    if (result != null
        && EventLoops.findAdapter(result.getClass()) instanceof ReactiveAdapter adapter) {
      markReturned(/* hasSucceeded= */ false);
      return ReactiveResults.wrap(result, adapter, this);
    }
    var _ = close();
    return result;
  }

  /**
   * Records that the interceptor has returned a future or a publisher. The method may already have
   * changed rows, which the caller's transaction can commit before Spring evicts.
   *
   * @param hasSucceeded whether the result is complete, so that Spring has already made its writes
   */
  private void markReturned(boolean hasSucceeded) {
    begin();
    hasReturned = true;
    if (!hasSucceeded && writesAfterHit) {
      for (Eviction eviction : takePredictedEvictions()) {
        if (eviction.isInTransaction(getWrites())) {
          blockFills(eviction);
        }
      }
    }
  }

  /** Begins a subscription, which ends with {@link #close}. Concurrent ones count as one. */
  synchronized CompletableFuture<?> subscribe(@Nullable CacheTransaction reactiveTransaction) {
    if (subscriptionCount++ == 0) {
      if (closed || reactiveTransaction != null) {
        begin(reactiveTransaction);
      }
      inReactiveTransaction = reactiveTransaction != null;
      if (kind == ResultKind.PUBLISHER) {
        evictionsBefore.forEach(this::blockFills);
      }
      // The publisher may commit a transaction of its own, and then fail or be cancelled.
      evictionsAfterSubscription.forEach(this::blockFills);
    }
    return getWriteCompletion();
  }

  /**
   * As {@link #close}, for a cancelled subscription. Nothing signals the end of a commit that is in
   * flight, so its keys stay invalidated for {@link #CANCELLATION_TIMEOUT}.
   */
  synchronized CompletableFuture<?> cancel() {
    Stream.concat(evictionsBefore.stream(), evictionsAfterSubscription.stream())
        .forEach(eviction -> write(_ -> blockUntilTimeout(eviction)));
    return close();
  }

  private void blockUntilTimeout(Eviction eviction) {
    var timedWrites = new InvocationWrites(CacheTransaction.joinCompleted());
    OperationQueue closer = createNonBlockingQueue();
    CompletableFuture.delayedExecutor(
            CANCELLATION_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> {
          var _ = closer.execute(timedWrites::close);
        });
    eviction.blockUntilClosed(timedWrites);
  }

  /** Requires {@link #mayWrite}. */
  OperationQueue createNonBlockingQueue() {
    return OperationQueue.createNonBlocking(managers.getFirst().manager);
  }

  /** Ends the invalidations. The future completes once every write is done. */
  synchronized CompletableFuture<?> close() {
    if (subscriptionCount > 0 && --subscriptionCount > 0) {
      return getWriteCompletion();
    }
    closed = true;
    // Without an invalidation the close does nothing, and need not leave an event loop.
    if (writes != null && (!evictionsBefore.isEmpty() || hasBlocked)) {
      write(InvocationWrites::close);
    }
    return getWriteCompletion();
  }
}
