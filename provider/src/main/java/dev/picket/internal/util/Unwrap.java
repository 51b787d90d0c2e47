package dev.picket.internal.util;

/** JCache's {@code unwrap}. */
public final class Unwrap {
  private Unwrap() {}

  public static <T> T as(Class<T> type, Object object) {
    if (!type.isInstance(object)) {
      throw new IllegalArgumentException(
          "Cannot unwrap a %s as %s".formatted(object.getClass().getName(), type.getName()));
    }
    return type.cast(object);
  }
}
