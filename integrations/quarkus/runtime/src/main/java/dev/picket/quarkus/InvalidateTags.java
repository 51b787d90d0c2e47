package dev.picket.quarkus;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Invalidates every entry that has one of these tags, in all caches. As with {@code
 * CacheInvalidateAll}, that lasts from before the method until it, or its caller's transaction, has
 * ended. Use it on methods only.
 */
@InterceptorBinding
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface InvalidateTags {
  /** Templates, as in {@link CacheTags#value}. */
  @Nonbinding
  String[] value();
}
