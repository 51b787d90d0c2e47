package dev.picket.spi;

import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the {@code picket.*} properties of a framework, for {@code getCacheManager}. */
public final class PicketProperties {
  private PicketProperties() {}

  /**
   * Returns the {@code picket.*} properties among {@code names}. A MicroProfile Config profile, as
   * in {@code %dev.picket.namespace}, is removed from a name before {@code values} resolves it.
   *
   * @param values is called only for Picket's names. It returns text, a number, a boolean, a {@code
   *     Class}, a {@code Duration}, a collection of those, or null if the property is unset
   */
  public static Properties read(
      Iterable<String> names, Function<String, ? extends @Nullable Object> values) {
    var properties = new Properties();
    for (String profiledName : names) {
      String name = profiledName.replaceFirst("^%[^.]*\\.", "");
      if (name.startsWith("picket.")) {
        properties.computeIfAbsent(name, _ -> values.apply(name));
      }
    }
    return properties;
  }
}
