package dev.picket.cdi;

import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.jspecify.annotations.Nullable;

/** Records the start of an EJB's transaction, or one of {@code @Transactional} (priority 200). */
@Interceptor
@TransactionInterceptor.Binding
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 201)
class TransactionInterceptor implements Serializable {
  private static final long serialVersionUID = 1;

  @InterceptorBinding
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE, ElementType.METHOD})
  @interface Binding {}

  @SuppressWarnings("serial") // The container injects a serializable proxy.
  private final PicketExtension extension;

  @Inject
  TransactionInterceptor(PicketExtension extension) {
    this.extension = extension;
  }

  @AroundInvoke
  @AroundTimeout
  @Nullable Object intercept(InvocationContext call) throws Exception {
    extension.recordTransactionStart();
    return call.proceed();
  }
}
