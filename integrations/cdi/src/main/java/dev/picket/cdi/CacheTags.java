package dev.picket.cdi;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Tags the entries that the method's {@code @CacheResult} and {@code @CachePut} store, so that
 * {@link InvalidateTags} or {@link dev.picket.PicketManager#invalidateTag} can remove them.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface CacheTags {
  /**
   * Templates such as {@code "tenant:{tenantId}"}. A placeholder is a parameter's name or index,
   * optionally followed by properties: {@code {0}}, {@code {order.tenantId}}.
   */
  String[] value();
}
