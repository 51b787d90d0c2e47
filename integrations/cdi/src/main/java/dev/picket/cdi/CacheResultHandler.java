package dev.picket.cdi;

import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** {@code @CacheResult}. For a method that returns a future, the result is the future's value. */
@SuppressWarnings("FutureReturnValueIgnored") // An interceptor returns a future as an Object.
final class CacheResultHandler implements MethodHandler {
  private final MethodHandler method;
  private final MethodCompletion completion;
  private final boolean isAsync;
  private final boolean skipGet;
  private final Function<InvocationContext, Object> keyFunction;
  private final CacheAdapterResolver resultCacheResolver;
  private final @Nullable CacheAdapterResolver exceptionCacheResolver;
  private final ExceptionFilter filter;

  CacheResultHandler(CacheResult annotation, CachedMethod cachedMethod, MethodHandler method) {
    this.method = method;
    completion = cachedMethod.caches().completion;
    var details = cachedMethod.createDetails(annotation, annotation.cacheName());
    isAsync = MethodCompletion.isAsync(cachedMethod.method());
    // The method's own removal blocks fills, so its result has to be stored by a put.
    skipGet = annotation.skipGet() || cachedMethod.removesBeforeInvocation(details);
    keyFunction = cachedMethod.createKeyFunction(details, annotation.cacheKeyGenerator());
    resultCacheResolver = cachedMethod.createResolver(details, annotation.cacheResolverFactory());
    exceptionCacheResolver =
        annotation.exceptionCacheName().isEmpty()
            ? null
            : cachedMethod.createExceptionResolver(details);
    filter = ExceptionFilter.of(annotation.cachedExceptions(), annotation.nonCachedExceptions());
  }

  @Override
  public @Nullable Object invoke(InvocationContext call) throws Exception {
    Object key = keyFunction.apply(call);
    CacheAdapter adapter = resultCacheResolver.resolve(call);
    if (!skipGet && adapter instanceof PicketCacheAdapter picket && picket.isCacheAside()) {
      return isAsync
          ? picket.callAsync(key, () -> computeResult(call, key))
          : picket.call(key, () -> computeResult(call, key));
    }
    if (!skipGet && adapter.get(key) instanceof Object hit) {
      return isAsync ? CompletableFuture.completedFuture(hit) : hit;
    }
    DeferredWrite put = adapter.beginPut(key);
    return completion.runWithCallback(
        call,
        _ -> computeResult(call, key),
        (result, failure) -> {
          if (failure == null) {
            put.apply(result);
          }
        });
  }

  private @Nullable Object computeResult(InvocationContext call, Object key) throws Exception {
    if (exceptionCacheResolver == null) {
      return method.invoke(call);
    }
    CacheAdapter adapter = exceptionCacheResolver.resolve(call);
    switch (skipGet ? null : adapter.get(key)) {
      case Throwable cached when isAsync -> {
        return CompletableFuture.failedFuture(cached);
      }
      case Exception cached -> throw cached;
      case Error cached -> throw cached;
      case null, default -> {}
    }
    DeferredWrite put = adapter.beginPut(key);
    return completion.runWithCallback(
        call,
        method,
        (_, failure) -> {
          if (failure != null && (filter.isEmpty() || filter.matches(failure))) {
            put.apply(failure);
          }
        });
  }
}
