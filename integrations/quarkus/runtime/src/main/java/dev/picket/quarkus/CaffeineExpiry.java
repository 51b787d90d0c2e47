package dev.picket.quarkus;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.quarkus.cache.runtime.CacheConfig.CaffeineConfig;
import io.quarkus.cache.runtime.CacheConfig.CaffeineConfig.CaffeineCacheConfig;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.ModifiedExpiryPolicy;

/**
 * Applies the expiry under {@code quarkus.cache.caffeine} to Picket's caches. A cache's own setting
 * overrides a default, and at the same level Picket's {@code hard-ttl} overrides Caffeine's.
 */
record CaffeineExpiry(CaffeineConfig config) {
  private static final String HARD_TTL = "hard-ttl";

  /** Adds each cache's own {@code expire-after-write} to {@code settings}. */
  void addHardTtls(Properties settings, Predicate<String> isPicketCache) {
    config
        .cachesConfig()
        .forEach((name, cache) -> {
          if (isPicketCache.test(name)
              && cache.expireAfterWrite().isPresent()
              && findAccessExpiry(name).isEmpty()) {
            QuarkusSettings.putIfAbsent(
                settings, name, HARD_TTL, toMillis(cache.expireAfterWrite().get()) + "ms");
          }
        });
  }

  /**
   * Applies the default {@code expire-after-write} to {@code configuration}.
   *
   * @throws ConfigurationException for an {@code expire-after-access} that {@code settings} do not
   *     override
   */
  void configure(String name, MutableConfiguration<?, ?> configuration, Properties settings) {
    if (findAccessExpiry(name).orElse(null) instanceof Duration expiry
        && !isOverridden(name, settings)) {
      throw new ConfigurationException(
          ("Cache '%s' has the type picket, which does not support expire-after-access under"
                  + " quarkus.cache.caffeine. Set %s=%dms, which counts from the write, or set it"
                  + " to none")
              .formatted(name, QuarkusSettings.formatName(name, HARD_TTL), toMillis(expiry)));
    }
    config
        .defaultConfig()
        .expireAfterWrite()
        .map(expiry -> new javax.cache.expiry.Duration(MILLISECONDS, toMillis(expiry)))
        .map(ModifiedExpiryPolicy::factoryOf)
        .ifPresent(configuration::setExpiryPolicyFactory);
  }

  private boolean isOverridden(String name, Properties settings) {
    boolean hasOwnExpiry =
        config.cachesConfig().get(name) instanceof CaffeineCacheConfig cache
            && (cache.expireAfterAccess().isPresent() || cache.expireAfterWrite().isPresent());
    return QuarkusSettings.contains(settings, name, HARD_TTL)
        || (!hasOwnExpiry && settings.containsKey("picket.defaults." + HARD_TTL));
  }

  /**
   * Returns {@code expire-after-access}, unless {@code expire-after-write} always expires first.
   */
  private Optional<Duration> findAccessExpiry(String name) {
    Optional<Duration> afterWrite = findExpiry(name, CaffeineCacheConfig::expireAfterWrite);
    return findExpiry(name, CaffeineCacheConfig::expireAfterAccess)
        .filter(afterAccess -> afterWrite.isEmpty() || afterAccess.compareTo(afterWrite.get()) < 0);
  }

  private Optional<Duration> findExpiry(
      String name, Function<CaffeineCacheConfig, Optional<Duration>> setting) {
    return Optional.ofNullable(config.cachesConfig().get(name))
        .flatMap(setting)
        .or(() -> setting.apply(config.defaultConfig()));
  }

  /** Caffeine accepts zero, and Picket's minimum TTL is 1 ms. */
  private static long toMillis(Duration expiry) {
    return Math.max(1, expiry.toMillis());
  }
}
