package dev.picket.spi;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.picket.internal.config.CacheSettings;
import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.jcache.Configurations;
import java.time.Duration;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.ModifiedExpiryPolicy;

/** The configuration of the caches that a framework module creates for an application. */
public final class FrameworkCaches {
  private static final Duration DEFAULT_HARD_TTL = Duration.ofHours(1);

  private FrameworkCaches() {}

  /**
   * Returns the configuration for a cache of method results. A local cache stores references, as
   * the frameworks' default caches do, and so accepts any object. A shared cache stores copies.
   */
  public static MutableConfiguration<Object, Object> createMethodConfiguration(
      CacheManager manager, String name) {
    return new MutableConfiguration<>().setStoreByValue(isShared(manager, name));
  }

  /** Whether the cache {@code name} of Picket's {@code manager} is, or would be, shared. */
  public static boolean isShared(CacheManager manager, String name) {
    return manager.unwrap(CacheManagerImpl.class).isShared(name);
  }

  /**
   * Makes the cache {@code name}, once it is created, use the default codec if its settings select
   * {@code json}. This is for a cache of a framework's own classes, which JSON cannot represent.
   */
  public static void excludeFromJson(CacheManager manager, String name) {
    manager.unwrap(CacheManagerImpl.class).excludeFromJson(name);
  }

  /** Whether {@code picket.defaults.hard-ttl} is set, even to {@code none}. */
  public static boolean hasDefaultHardTtl(CacheManager manager) {
    return manager.unwrap(CacheManagerImpl.class).getDefaultSettings().hardTtl().isPresent();
  }

  /** Whether {@code configuration} is another provider's, whose TTL Picket cannot read. */
  public static boolean mayHideTtl(Configuration<?, ?> configuration) {
    return Configurations.mayHideTtl(configuration);
  }

  /** As {@link #withDefaultTtl}, but adds no TTL. */
  public static <K, V> MutableConfiguration<K, V> copyConfiguration(
      CacheManager manager, String name, Configuration<K, V> configuration) {
    return Configurations.copy(
        name, configuration, manager.unwrap(CacheManagerImpl.class).getCacheSettings(name));
  }

  /**
   * Returns a copy of {@code configuration} to create the cache {@code name} with. If that cache is
   * shared and has neither an expiry policy nor a {@code hard-ttl} setting, the copy has a hard TTL
   * of one hour, or of twice the {@code soft-ttl} if that is longer. {@code hard-ttl = none}
   * disables the TTL.
   *
   * @throws IllegalArgumentException if {@code configuration} is another provider's, whose TTL
   *     would be lost; the message names the required setting
   */
  public static <K, V> MutableConfiguration<K, V> withDefaultTtl(
      CacheManager manager, String name, Configuration<K, V> configuration) {
    CacheSettings settings = manager.unwrap(CacheManagerImpl.class).getCacheSettings(name);
    MutableConfiguration<K, V> copy = copyConfiguration(manager, name, configuration);
    if (isShared(manager, name)
        && settings.hardTtl().isEmpty()
        && !Configurations.hasExpiry(copy)) {
      long millis =
          Math.max(
              DEFAULT_HARD_TTL.toMillis(), 2 * settings.softTtl().orElse(Duration.ZERO).toMillis());
      copy.setExpiryPolicyFactory(
          ModifiedExpiryPolicy.factoryOf(new javax.cache.expiry.Duration(MILLISECONDS, millis)));
    }
    return copy;
  }
}
