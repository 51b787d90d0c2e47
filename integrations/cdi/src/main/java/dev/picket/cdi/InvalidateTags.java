package dev.picket.cdi;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Invalidates every entry that has one of these tags, in all caches. It takes effect when a {@link
 * javax.cache.annotation.CacheRemove} with the same members would, also in a transaction.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface InvalidateTags {
  /** Templates, as in {@link CacheTags#value}. */
  String[] value();

  /** If false, the tags are invalidated from before the method until it has returned or thrown. */
  boolean afterInvocation() default true;

  /** The exceptions of the method after which the tags are still invalidated. */
  Class<? extends Throwable>[] evictFor() default {};

  /** The exceptions to {@link #evictFor}, or to all exceptions if that is empty. */
  Class<? extends Throwable>[] noEvictFor() default {};
}
