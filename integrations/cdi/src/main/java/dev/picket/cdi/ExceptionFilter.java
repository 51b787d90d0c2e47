package dev.picket.cdi;

import java.util.List;

/** An annotation's pair of exception lists, such as {@code evictFor} and {@code noEvictFor}. */
record ExceptionFilter(List<Class<?>> included, List<Class<?>> excluded) {
  static ExceptionFilter of(Class<?>[] included, Class<?>[] excluded) {
    return new ExceptionFilter(List.of(included), List.of(excluded));
  }

  boolean isEmpty() {
    return included.isEmpty() && excluded.isEmpty();
  }

  /** If only {@code included} is empty, all but {@code excluded} match. If both are, none does. */
  boolean matches(Throwable thrown) {
    return !isEmpty()
        && (included.isEmpty() || included.stream().anyMatch(type -> type.isInstance(thrown)))
        && excluded.stream().noneMatch(type -> type.isInstance(thrown));
  }
}
