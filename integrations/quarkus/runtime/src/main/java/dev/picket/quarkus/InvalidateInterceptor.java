package dev.picket.quarkus;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.quarkus.InvalidationScope.KeyTarget;
import dev.picket.quarkus.InvalidationScope.Target;
import io.quarkus.cache.CacheInvalidate;
import io.quarkus.cache.CacheManager;
import io.quarkus.cache.CacheResult;
import io.quarkus.cache.runtime.AbstractCache;
import io.quarkus.cache.runtime.CacheInterceptor;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encloses Quarkus's interceptors for {@code @CacheInvalidate} and {@code @CacheResult}. */
@CacheInvalidate(cacheName = "")
@Interceptor
@Priority(CacheInterceptor.BASE_PRIORITY)
public final class InvalidateInterceptor extends AbstractInvalidationInterceptor {
  public InvalidateInterceptor(CacheManager caches) {
    super(caches);
  }

  @AroundInvoke
  public @Nullable Object intercept(InvocationContext call) throws Exception {
    var annotations = getInterceptionContext(call, CacheInvalidate.class, true);
    List<Target> targets = new ArrayList<>();
    for (CacheInvalidate annotation : annotations.getInterceptorBindings()) {
      if (findCache(annotation.cacheName()) instanceof QuarkusCache cache) {
        Object key =
            getCacheKey(
                cache,
                annotation.keyGenerator(),
                annotations.getCacheKeyParameterPositions(),
                call.getMethod(),
                call.getParameters());
        requireNonNull(key, AbstractCache.NULL_KEYS_NOT_SUPPORTED_MSG);
        EntryOptions resultOptions =
            storesResult(call, annotation)
                ? MethodTags.of(call.getMethod()).createOptions(call.getParameters())
                : null;
        targets.add(
            new KeyTarget(
                cache, key, resultOptions, suspendsTransaction(call, cache.transactions)));
      }
    }
    return invalidateAround(call, targets);
  }

  private boolean storesResult(InvocationContext call, CacheInvalidate annotation) {
    return getInterceptionContext(call, CacheResult.class, true).getInterceptorBindings().stream()
        .anyMatch(result ->
            result.cacheName().equals(annotation.cacheName())
                && result.keyGenerator().equals(annotation.keyGenerator()));
  }
}
