package dev.picket.quarkus;

import dev.picket.EntryOptions;
import dev.picket.spi.TagTemplates;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The parsed tag annotations of a method. The build has already checked them. */
public record MethodTags(@Nullable TagTemplates entryTags, @Nullable TagTemplates invalidatedTags) {
  /** A {@link ClassValue}, so that a dev mode reload releases the application's classes. */
  private static final ClassValue<Map<Method, MethodTags>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Map<Method, MethodTags> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  static MethodTags of(Method method) {
    return BY_CLASS.get(method.getDeclaringClass()).computeIfAbsent(method, MethodTags::parse);
  }

  /**
   * Parses the annotations of {@code method}.
   *
   * @throws IllegalArgumentException if a template is invalid
   */
  public static MethodTags parse(Method method) {
    return new MethodTags(
        method.getAnnotation(CacheTags.class) instanceof CacheTags tags
            ? TagTemplates.parseEntryTags(CacheTags.class, method, tags.value())
            : null,
        method.getAnnotation(InvalidateTags.class) instanceof InvalidateTags tags
            ? TagTemplates.parseInvalidatedTags(InvalidateTags.class, method, tags.value())
            : null);
  }

  /** Returns the options of a call's entry, or null if the call must store nothing. */
  @Nullable EntryOptions createOptions(Object[] arguments) {
    return entryTags != null ? entryTags.createOptions(arguments) : EntryOptions.defaults();
  }
}
