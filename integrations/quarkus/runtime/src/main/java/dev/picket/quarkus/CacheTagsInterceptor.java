package dev.picket.quarkus;

import dev.picket.EntryOptions;
import io.quarkus.cache.CacheResult;
import io.quarkus.cache.runtime.CacheInterceptor;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes a call's tags to its {@link QuarkusCache}. Quarkus's interceptor for {@code @CacheResult}
 * has no parameter for them, so it must run directly inside this one, on the same thread. The build
 * gives it the next priority, since the one for {@code @CacheInvalidate} may switch threads.
 */
@CacheTags({})
@Interceptor
@Priority(CacheTagsInterceptor.PRIORITY)
public final class CacheTagsInterceptor {
  public static final int PRIORITY = CacheInterceptor.BASE_PRIORITY + 2;

  /** Empty once the cache has taken the call, so that the cached methods that it calls do not. */
  private static final ScopedValue<AtomicReference<@Nullable InvocationContext>> PENDING_CALL =
      ScopedValue.newInstance();

  /** For the container. */
  public CacheTagsInterceptor() {}

  @AroundInvoke
  public @Nullable Object intercept(InvocationContext call) throws Exception {
    return ScopedValue.where(PENDING_CALL, new AtomicReference<>(call)).call(call::proceed);
  }

  /** Returns a supplier of the options of the call that is reading the cache {@code cacheName}. */
  static Supplier<@Nullable EntryOptions> takeOptions(String cacheName) {
    if (PENDING_CALL.isBound() && PENDING_CALL.get().get() instanceof InvocationContext call) {
      Method method = call.getMethod();
      // A key generator runs before the call's own read, and may use another cache.
      if (method.getAnnotation(CacheResult.class).cacheName().equals(cacheName)) {
        PENDING_CALL.get().set(null);
        return () -> MethodTags.of(method).createOptions(call.getParameters());
      }
    }
    return EntryOptions::defaults;
  }
}
