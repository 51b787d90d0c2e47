package dev.picket.quarkus;

import dev.picket.quarkus.InvalidationScope.CacheTarget;
import dev.picket.quarkus.InvalidationScope.Target;
import io.quarkus.cache.CacheInvalidateAll;
import io.quarkus.cache.CacheManager;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs after the security interceptors (priority 150), so that a denied call clears nothing, and
 * encloses {@code @Transactional} (priority 200).
 */
@CacheInvalidateAll(cacheName = "")
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public final class InvalidateAllInterceptor extends AbstractInvalidationInterceptor {
  public InvalidateAllInterceptor(CacheManager caches) {
    super(caches);
  }

  @AroundInvoke
  public @Nullable Object intercept(InvocationContext call) throws Exception {
    List<Target> targets = new ArrayList<>();
    for (CacheInvalidateAll annotation :
        getInterceptionContext(call, CacheInvalidateAll.class, false).getInterceptorBindings()) {
      if (findCache(annotation.cacheName()) instanceof QuarkusCache cache) {
        targets.add(new CacheTarget(cache));
      }
    }
    return invalidateAround(call, targets);
  }
}
