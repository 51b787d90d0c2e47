package dev.picket.cdi;

import dev.picket.spi.TagInvocation;
import dev.picket.spi.TagTemplates;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import java.util.function.Function;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import org.jspecify.annotations.Nullable;

/**
 * {@code @CachePut}, {@code @CacheRemove}, {@code @CacheRemoveAll} and {@link InvalidateTags}. Each
 * resolves its cache, key or tags before the method, which may change its arguments.
 */
final class WriteHandlers {
  private WriteHandlers() {}

  static MethodHandler createPut(CachePut put, CachedMethod cachedMethod, MethodHandler method) {
    var details = cachedMethod.createDetails(put, put.cacheName());
    var keyFunction = cachedMethod.createKeyFunction(details, put.cacheKeyGenerator());
    var resolver = cachedMethod.createResolver(details, put.cacheResolverFactory());
    if (!put.afterInvocation()) {
      return call ->
          resolver
              .resolve(call)
              .putAndRun(
                  keyFunction.apply(call),
                  details.getValueArgument(call),
                  () -> method.invoke(call));
    }
    var filter = ExceptionFilter.of(put.cacheFor(), put.noCacheFor());
    return call -> {
      DeferredWrite write = resolver.resolve(call).beginPut(keyFunction.apply(call));
      Object value = details.getValueArgument(call);
      return writeAfter(cachedMethod.caches().completion, call, method, write, value, filter);
    };
  }

  static MethodHandler createRemove(
      CacheRemove remove, CachedMethod cachedMethod, MethodHandler method) {
    var details = cachedMethod.createDetails(remove, remove.cacheName());
    var keyFunction = cachedMethod.createKeyFunction(details, remove.cacheKeyGenerator());
    var resolver = cachedMethod.createResolver(details, remove.cacheResolverFactory());
    Function<InvocationContext, DeferredWrite> beginRemoval =
        call -> resolver.resolve(call).beginRemove(keyFunction.apply(call));
    if (remove.afterInvocation()) {
      return removeAfter(
          cachedMethod.caches().completion,
          method,
          beginRemoval,
          ExceptionFilter.of(remove.evictFor(), remove.noEvictFor()));
    }
    return repeatIfAsync(
        cachedMethod.caches().completion,
        call ->
            resolver.resolve(call).removeAndRun(keyFunction.apply(call), () -> method.invoke(call)),
        beginRemoval);
  }

  static MethodHandler createRemoveAll(
      CacheRemoveAll removeAll, CachedMethod cachedMethod, MethodHandler method) {
    var details = cachedMethod.createDetails(removeAll, removeAll.cacheName());
    var resolver = cachedMethod.createResolver(details, removeAll.cacheResolverFactory());
    Function<InvocationContext, DeferredWrite> beginRemoval =
        call -> resolver.resolve(call).beginRemoveAll();
    if (removeAll.afterInvocation()) {
      return removeAfter(
          cachedMethod.caches().completion,
          method,
          beginRemoval,
          ExceptionFilter.of(removeAll.evictFor(), removeAll.noEvictFor()));
    }
    return repeatIfAsync(
        cachedMethod.caches().completion,
        call -> resolver.resolve(call).removeAllAndRun(() -> method.invoke(call)),
        beginRemoval);
  }

  static MethodHandler createTagInvalidation(
      InvalidateTags annotation, CachedMethod cachedMethod, MethodHandler method) {
    TagTemplates templates = TagAnnotations.parseInvalidatedTags(annotation, cachedMethod.method());
    ApplicationCaches caches = cachedMethod.caches();
    Function<InvocationContext, DeferredWrite> beginRemoval =
        call -> {
          List<String> tags = templates.expandTags(call.getParameters());
          TagInvocation invocation = caches.tags.beginInvocation();
          return new DeferredWrite.WithCommitHook(
              _ -> invocation.invalidate(tags),
              () -> invocation.invalidateUntilClosed(tags),
              invocation::close);
        };
    if (annotation.afterInvocation()) {
      var filter = ExceptionFilter.of(annotation.evictFor(), annotation.noEvictFor());
      return removeAfter(caches.completion, method, beginRemoval, filter);
    }
    MethodHandler invalidateAndRun =
        call -> {
          try (TagInvocation invocation = caches.tags.beginInvocation()) {
            invocation.invalidateUntilClosed(templates.expandTags(call.getParameters()));
            return method.invoke(call);
          }
        };
    return repeatIfAsync(caches.completion, invalidateAndRun, beginRemoval);
  }

  private static MethodHandler removeAfter(
      MethodCompletion completion,
      MethodHandler method,
      Function<InvocationContext, DeferredWrite> beginRemoval,
      ExceptionFilter filter) {
    return call -> {
      DeferredWrite removal = beginRemoval.apply(call);
      MethodHandler body =
          _ -> {
            Object result = method.invoke(call);
            if (isPending(call, result)) {
              // The method's transaction commits on return, and does not wait for the future.
              removal.apply(null);
            }
            return result;
          };
      return writeAfter(completion, call, body, removal, null, filter);
    };
  }

  /** Removes again when a future completes, since the source may change until then. */
  private static MethodHandler repeatIfAsync(
      MethodCompletion completion,
      MethodHandler method,
      Function<InvocationContext, DeferredWrite> beginRemoval) {
    return call -> {
      if (!MethodCompletion.isAsync(call.getMethod())) {
        return method.invoke(call);
      }
      DeferredWrite removal = beginRemoval.apply(call);
      return completion.runWithCallback(call, method, (_, _) -> removal.apply(null));
    };
  }

  private static boolean isPending(InvocationContext call, @Nullable Object result) {
    return MethodCompletion.isAsync(call.getMethod())
        && !MethodCompletion.toFuture(result).isDone();
  }

  private static @Nullable Object writeAfter(
      MethodCompletion completion,
      InvocationContext call,
      MethodHandler method,
      DeferredWrite write,
      @Nullable Object value,
      ExceptionFilter filter)
      throws Exception {
    return completion.runWithCallback(
        call,
        _ -> write.runMethod(() -> method.invoke(call)),
        (_, failure) -> {
          try {
            if (failure == null || filter.matches(failure)) {
              write.apply(value);
            }
          } finally {
            write.close();
          }
        });
  }
}
