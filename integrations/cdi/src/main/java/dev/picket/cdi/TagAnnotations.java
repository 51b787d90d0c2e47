package dev.picket.cdi;

import dev.picket.spi.TagAnnotation;
import dev.picket.spi.TagTemplates;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** Parses and checks the tag annotations. An error is an {@link IllegalArgumentException}. */
final class TagAnnotations {
  private static final List<Class<? extends Annotation>> TYPES =
      List.of(CacheTags.class, InvalidateTags.class);

  private TagAnnotations() {}

  static @Nullable TagTemplates parseEntryTags(Method method) {
    return method.getAnnotation(CacheTags.class) instanceof CacheTags tags
        ? TagTemplates.parseEntryTags(CacheTags.class, method, tags.value())
        : null;
  }

  static TagTemplates parseInvalidatedTags(InvalidateTags annotation, Method method) {
    return TagTemplates.parseInvalidatedTags(InvalidateTags.class, method, annotation.value());
  }

  /** Throws if a tag annotation of {@code method} is invalid or would have no effect. */
  static void validateMethod(Class<?> beanClass, Method method) {
    for (Class<? extends Annotation> type : TYPES) {
      if (method.isAnnotationPresent(type)
          && (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0) {
        throw new TagAnnotation(type, method)
            .createError("has no effect on a private or static method");
      }
    }
    if (parseEntryTags(method) instanceof TagTemplates tags
        && Stream.of(CacheResult.class, CachePut.class)
            .allMatch(type -> HandlerRegistry.findAnnotation(beanClass, method, type) == null)) {
      throw tags.getAnnotation()
          .createError("has no effect, since the method has neither @CacheResult nor @CachePut");
    }
    if (method.getAnnotation(InvalidateTags.class) instanceof InvalidateTags annotation) {
      var _ = parseInvalidatedTags(annotation, method);
    }
  }

  /** Throws if only an interface has a method's tag annotation, since CDI does not inherit it. */
  static void validateInterfaces(Class<?> beanClass) {
    for (Class<?> implemented : beanClass.getInterfaces()) {
      for (Method method : implemented.getMethods()) {
        for (Class<? extends Annotation> type : TYPES) {
          if (method.isAnnotationPresent(type) && !hasAnnotation(beanClass, method, type)) {
            throw new TagAnnotation(type, method)
                .createError(
                    "has no effect, since %s does not inherit it. Annotate that class's method"
                        .formatted(beanClass.getName()));
          }
        }
      }
    }
  }

  private static boolean hasAnnotation(
      Class<?> beanClass, Method interfaceMethod, Class<? extends Annotation> type) {
    try {
      return beanClass
          .getMethod(interfaceMethod.getName(), interfaceMethod.getParameterTypes())
          .isAnnotationPresent(type);
    } catch (NoSuchMethodException _) {
      // A static method of an interface is not a member of beanClass.
      return false;
    }
  }
}
