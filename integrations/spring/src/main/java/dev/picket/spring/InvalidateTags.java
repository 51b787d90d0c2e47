package dev.picket.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Invalidates every entry that has one of these tags, in all caches. It takes effect when a {@code
 * CacheEvict} annotation on the same method would, also in a transaction.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface InvalidateTags {
  /**
   * SpEL expressions, as in {@link CacheTags#value}. They may use {@code #result} unless {@link
   * #beforeInvocation} is true.
   */
  String[] value();

  /** A SpEL expression. If it is false, no tag is invalidated. */
  String condition() default "";

  /**
   * If true, the tags are invalidated from before the method until it has returned or thrown. By
   * default they are invalidated only if it succeeds.
   */
  boolean beforeInvocation() default false;
}
