package dev.picket.internal.jcache;

import dev.picket.internal.config.CacheSettings;
import java.util.List;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.EternalExpiryPolicy;

/** Reads the configuration objects that applications pass to {@code createCache}. */
public final class Configurations {
  /** The providers whose configuration classes can hold a TTL outside JCache's interfaces. */
  private static final List<String> FOREIGN_PACKAGES =
      List.of(
          "org.ehcache.",
          "com.github.benmanes.caffeine.",
          "org.cache2k.",
          "org.redisson.",
          "org.infinispan.",
          "org.apache.ignite.",
          "com.tangosol.");

  private Configurations() {}

  /**
   * Returns a copy of what JCache's interfaces expose of {@code configuration}.
   *
   * @throws IllegalArgumentException if the copy could lose a TTL that {@code settings} do not set
   */
  public static <K, V> MutableConfiguration<K, V> copy(
      String name, Configuration<K, V> configuration, CacheSettings settings) {
    MutableConfiguration<K, V> copy =
        configuration instanceof CompleteConfiguration<K, V> complete
            ? new MutableConfiguration<>(complete)
            : new MutableConfiguration<K, V>()
                .setTypes(configuration.getKeyType(), configuration.getValueType())
                .setStoreByValue(configuration.isStoreByValue());
    if (settings.hardTtl().isEmpty() && mayHideTtl(configuration)) {
      throw new IllegalArgumentException(
          ("Cache '%1$s' is configured with another provider's %2$s, whose TTL Picket cannot read."
                  + " Set picket.caches.%1$s.hard-ttl (or picket.defaults.hard-ttl) to that TTL,"
                  + " such as 10m, or to none")
              .formatted(name, configuration.getClass().getName()));
    }
    return copy;
  }

  /** Whether {@code configuration} has an expiry policy other than JCache's default. */
  public static boolean hasExpiry(CompleteConfiguration<?, ?> configuration) {
    return !EternalExpiryPolicy.factoryOf().equals(configuration.getExpiryPolicyFactory());
  }

  /** Whether {@code configuration} is another provider's, and exposes no TTL through JCache. */
  public static boolean mayHideTtl(Configuration<?, ?> configuration) {
    return isForeign(configuration.getClass())
        && !(configuration instanceof CompleteConfiguration<?, ?> complete && hasExpiry(complete));
  }

  private static boolean isForeign(Class<?> type) {
    return FOREIGN_PACKAGES.stream().anyMatch(type.getName()::startsWith)
        || (type.getSuperclass() instanceof Class<?> parent && isForeign(parent));
  }
}
