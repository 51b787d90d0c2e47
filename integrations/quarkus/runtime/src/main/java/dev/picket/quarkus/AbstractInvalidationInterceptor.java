package dev.picket.quarkus;

import dev.picket.quarkus.InvalidationScope.Target;
import dev.picket.spi.TransactionSource;
import io.quarkus.cache.CacheManager;
import io.quarkus.cache.runtime.CacheInterceptor;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import jakarta.transaction.Transactional.TxType;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a method's invalidations open while it runs. Quarkus invalidates at a single instant, so a
 * reader could otherwise cache the old row between that instant and the method's commit.
 */
abstract class AbstractInvalidationInterceptor extends CacheInterceptor {
  private final CacheManager caches;

  AbstractInvalidationInterceptor(CacheManager caches) {
    this.caches = caches;
  }

  /** Returns null if the cache {@code name} is disabled or has another type. */
  final @Nullable QuarkusCache findCache(String name) {
    return caches.getCache(name).orElse(null) instanceof QuarkusCache cache ? cache : null;
  }

  /** Whether the caller has a transaction that the method suspends. */
  static boolean suspendsTransaction(InvocationContext call, TransactionSource transactions) {
    return transactions.getCurrentTransaction() != null
        && call.getInterceptorBinding(Transactional.class) instanceof Transactional annotation
        && (annotation.value() == TxType.REQUIRES_NEW
            || annotation.value() == TxType.NOT_SUPPORTED);
  }

  final @Nullable Object invalidateAround(InvocationContext call, List<Target> targets)
      throws Exception {
    if (targets.isEmpty()) {
      return call.proceed();
    }
    ReturnType type = determineReturnType(call.getMethod().getReturnType());
    if (type == ReturnType.NonAsync) {
      return invalidateAroundBlocking(call, targets);
    }
    Callable<Uni<?>> method = () -> asyncInvocationResultToUni(call.proceed(), type);
    return createAsyncResult(
        Uni.createFrom().context(context -> invalidateAroundAsync(method, targets, context)), type);
  }

  private static @Nullable Object invalidateAroundBlocking(
      InvocationContext call, List<Target> targets) throws Exception {
    var invalidations = new InvalidationScope(targets);
    try {
      invalidations.begin();
      Object result = invalidations.proceed(call::proceed);
      if (result instanceof Multi<?> stream) {
        // The stream changes the source only once it has a subscriber.
        for (Target target : targets) {
          stream = stream.onTermination().call(target::invalidate);
        }
        return stream;
      }
      invalidations.putResult(result);
      return result;
    } finally {
      invalidations.close();
    }
  }

  private static Uni<Object> invalidateAroundAsync(
      Callable<Uni<?>> method, List<Target> targets, Context context) {
    var invalidations = new InvalidationScope(targets);
    var caller = new CallerContext(targets.getFirst().getManager());
    CompletableFuture<Object> future =
        caller
            .startWrite(invalidations::begin)
            .chain(() -> startMethod(method, invalidations, context))
            .call(result -> caller.startWrite(() -> invalidations.putResult(result)))
            .eventually(() -> caller.startWrite(invalidations::close))
            .subscribeAsCompletionStage(context);
    // A copy: a cancellation would end the invalidations while the update can still commit.
    return Uni.createFrom().completionStage(future.copy());
  }

  private static Uni<Object> startMethod(
      Callable<Uni<?>> method, InvalidationScope invalidations, Context context) {
    try {
      CompletableFuture<?> future =
          invalidations.proceed(() -> method.call().subscribeAsCompletionStage(context));
      return Uni.createFrom().completionStage(future);
    } catch (Exception e) {
      return Uni.createFrom().failure(e);
    }
  }
}
