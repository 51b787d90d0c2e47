package dev.picket.quarkus;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.MethodCache;
import dev.picket.spi.CacheInvocation;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import io.quarkus.cache.CacheException;
import io.quarkus.cache.runtime.AbstractCache;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.cache.CacheManager;

/**
 * One of Quarkus's caches. Each subscription is a new operation, in the subscribing thread's
 * transaction. An event loop only reads memory: blocking operations run on a virtual thread.
 */
@SuppressWarnings({"unchecked", "NullAway"}) // The caller names the type; a Uni's item may be null.
final class QuarkusCache extends AbstractCache {
  /** Fails a load whose transaction rolled back after its method had returned a future. */
  private static final class RolledBackResult extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient CallerContext caller;
    final transient Object result;

    RolledBackResult(CallerContext caller, Object result) {
      super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
      this.caller = caller;
      this.result = result;
    }
  }

  final TransactionalCache delegate;
  final TransactionSource transactions;

  QuarkusCache(TransactionalCache delegate, TransactionSource transactions) {
    this.delegate = delegate;
    this.transactions = transactions;
  }

  @Override
  public String getName() {
    return delegate.getNativeCache().getName();
  }

  CacheManager getManager() {
    return delegate.getNativeCache().getCacheManager();
  }

  @Override
  public <K, V> Uni<V> get(K key, Function<K, V> method) {
    requireNonNull(key, NULL_KEYS_NOT_SUPPORTED_MSG);
    Supplier<EntryOptions> options = CacheTagsInterceptor.takeOptions(getName());
    return Uni.createFrom()
        .deferred(() ->
            Context.isOnEventLoopThread()
                ? getAsync(key, _ -> Uni.createFrom().item(method.apply(key)), options)
                : Uni.createFrom().item(call(key, method, options)));
  }

  private <K, V> V call(K key, Function<K, V> method, Supplier<EntryOptions> options) {
    if (delegate.peek(key) instanceof MethodCache.Read hit) {
      return (V) hit.result();
    }
    try {
      return options.get() instanceof EntryOptions entryOptions
          ? (V) delegate.call(key, () -> method.apply(key), entryOptions)
          : method.apply(key);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new CacheException(e);
    }
  }

  @Override
  public <K, V> Uni<V> getAsync(K key, Function<K, Uni<V>> method) {
    requireNonNull(key, NULL_KEYS_NOT_SUPPORTED_MSG);
    return getAsync(key, method, CacheTagsInterceptor.takeOptions(getName()));
  }

  private <K, V> Uni<V> getAsync(
      K key, Function<K, Uni<V>> method, Supplier<EntryOptions> options) {
    return Uni.createFrom()
        .context(context -> {
          if (delegate.peek(key) instanceof MethodCache.Read hit) {
            return Uni.createFrom().item((V) hit.result());
          }
          return options.get() instanceof EntryOptions entryOptions
              ? load(key, method, entryOptions, context)
              : method.apply(key);
        });
  }

  private <K, V> Uni<V> load(
      K key, Function<K, Uni<V>> method, EntryOptions options, io.smallrye.mutiny.Context context) {
    var caller = new CallerContext(getManager());
    // Created here, since Mutiny gives a callback the contexts of the thread that creates it.
    Uni<V> invocationResult = Uni.createFrom().deferred(() -> method.apply(key));
    CompletableFuture<Object> future;
    if (caller.isEventLoop()) {
      future =
          delegate.callNonBlocking(
              key,
              () -> invocationResult.runSubscriptionOn(caller).subscribeAsCompletionStage(context),
              options);
    } else {
      future =
          delegate.callAsync(
              key,
              () -> failAfterRollback(invocationResult, caller).subscribeAsCompletionStage(context),
              options);
    }
    return Uni.createFrom()
        .completionStage((CompletableFuture<V>) future.copy())
        .emitOn(caller)
        .onFailure(RolledBackResult.class)
        // A caller that shared the load must not get uncommitted data, and runs the method itself.
        .recoverWithUni(
            e -> e.caller.equals(caller) ? Uni.createFrom().item((V) e.result) : invocationResult);
  }

  private <V> Uni<V> failAfterRollback(Uni<V> invocationResult, CallerContext caller) {
    BooleanSupplier hasRolledBack = transactions.trackRollbacks();
    return invocationResult.invoke(result -> {
      if (hasRolledBack.getAsBoolean()) {
        throw new RolledBackResult(caller, result);
      }
    });
  }

  @Override
  public Uni<Void> invalidate(Object key) {
    requireNonNull(key, NULL_KEYS_NOT_SUPPORTED_MSG);
    return write(invocation -> invocation.evict(key));
  }

  @Override
  public Uni<Void> invalidateAll() {
    return write(CacheInvocation::clear);
  }

  @Override
  public Uni<Void> invalidateIf(Predicate<Object> predicate) {
    return write(_ -> delegate.evictIf(predicate));
  }

  private Uni<Void> write(Consumer<CacheInvocation> operation) {
    return Uni.createFrom()
        .deferred(() -> {
          CacheInvocation invocation = delegate.beginInvocation();
          return new CallerContext(getManager()).startWrite(() -> operation.accept(invocation));
        });
  }
}
