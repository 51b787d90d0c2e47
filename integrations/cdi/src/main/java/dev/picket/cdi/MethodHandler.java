package dev.picket.cdi;

import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Invokes an annotated method, or applies one cache annotation around another handler. */
interface MethodHandler {
  @Nullable Object invoke(InvocationContext call) throws Exception;
}
