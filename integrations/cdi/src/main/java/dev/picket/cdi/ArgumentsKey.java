package dev.picket.cdi;

import java.util.Arrays;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/** The default key. Its class and field names are part of every shared key's digest. */
final class ArgumentsKey implements GeneratedCacheKey {
  private static final long serialVersionUID = 1;

  private final @Nullable Object[] arguments;

  ArgumentsKey(@Nullable Object[] arguments) {
    this.arguments = arguments;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ArgumentsKey key && Arrays.deepEquals(arguments, key.arguments);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(arguments);
  }

  @Override
  public String toString() {
    return Arrays.deepToString(arguments);
  }
}
