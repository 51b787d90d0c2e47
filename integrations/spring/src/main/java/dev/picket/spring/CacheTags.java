package dev.picket.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Tags the entries that the method's {@code @Cacheable} and {@code @CachePut} store, so that {@link
 * InvalidateTags} or {@link dev.picket.PicketManager#invalidateTag} can remove them.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheTags {
  /**
   * SpEL expressions, such as {@code "'tenant:' + #tenantId"}. Each evaluates to a tag, or to a
   * collection or array of tags. They have the variables of a cache key, except {@code #result}.
   */
  String[] value();
}
