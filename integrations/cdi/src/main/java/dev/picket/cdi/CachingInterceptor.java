package dev.picket.cdi;

import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.jspecify.annotations.Nullable;

/**
 * Handles every cache annotation. It runs last, as Payara's do, so security checks apply to hits.
 */
@Interceptor
@CachingInterceptor.Binding
@Priority(Interceptor.Priority.PLATFORM_AFTER)
class CachingInterceptor implements Serializable {
  private static final long serialVersionUID = 1;

  /** JCache's annotations predate the Jakarta namespace, and are not interceptor bindings. */
  @InterceptorBinding
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE, ElementType.METHOD})
  @interface Binding {}

  private final HandlerRegistry handlers;

  @Inject
  CachingInterceptor(HandlerRegistry handlers) {
    this.handlers = handlers;
  }

  @AroundInvoke
  @Nullable Object intercept(InvocationContext call) throws Exception {
    return handlers.getHandler(call).invoke(call);
  }
}
