package dev.picket.spring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.picket.spi.FrameworkCaches;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.cache.autoconfigure.CacheProperties;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * The configuration of the caches that Spring creates. A TTL that is configured for another
 * provider is applied, or fails the startup: it is never ignored.
 */
final class CacheDefaults {
  private static final Pattern CAFFEINE_EXPIRY =
      Pattern.compile("expireAfter(Write|Access)\\s*=\\s*([^,\\s]+)");

  /** The beans from which Boot would take a TTL for another provider. */
  private static final List<String> OTHER_PROVIDER_BEAN_TYPES =
      List.of(
          "com.github.benmanes.caffeine.cache.Caffeine",
          "com.github.benmanes.caffeine.cache.CaffeineSpec",
          "org.springframework.data.redis.cache.RedisCacheConfiguration",
          "org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer",
          "org.springframework.boot.cache.autoconfigure.CouchbaseCacheManagerBuilderCustomizer",
          "org.springframework.boot.cache.autoconfigure.Cache2kBuilderCustomizer");

  private final CacheManager manager;
  private final @Nullable Configuration<?, ?> configurationBean;
  private final @Nullable Factory<ExpiryPolicy> expiry;

  CacheDefaults(
      CacheManager manager,
      @Nullable Configuration<?, ?> configurationBean,
      CacheProperties properties,
      ApplicationContext context) {
    this.manager = manager;
    this.configurationBean = configurationBean;
    if (FrameworkCaches.hasDefaultHardTtl(manager)) {
      expiry = null;
      return;
    }
    rejectOtherProviderBeans(context);
    Map<String, Factory<ExpiryPolicy>> policies = readExpiryPolicies(properties);
    if (policies.values().stream().distinct().count() > 1) {
      throw createFailure("Picket cannot apply both " + String.join(" and ", policies.keySet()));
    }
    expiry = policies.values().stream().findFirst().orElse(null);
  }

  Configuration<?, ?> createConfiguration(String name) {
    MutableConfiguration<?, ?> configuration =
        configurationBean == null
            ? FrameworkCaches.createMethodConfiguration(manager, name)
            : FrameworkCaches.copyConfiguration(manager, name, configurationBean);
    if (expiry != null
        && EternalExpiryPolicy.factoryOf().equals(configuration.getExpiryPolicyFactory())) {
      configuration.setExpiryPolicyFactory(expiry);
    }
    return configuration;
  }

  private void rejectOtherProviderBeans(ApplicationContext context) {
    // Checked at startup, since the first cache may be created much later, by a call.
    if (configurationBean != null && FrameworkCaches.mayHideTtl(configurationBean)) {
      throw createFailure(
          "Picket cannot read the TTL of the %s bean"
              .formatted(configurationBean.getClass().getName()));
    }
    for (String typeName : OTHER_PROVIDER_BEAN_TYPES) {
      if (ClassUtils.isPresent(typeName, context.getClassLoader())) {
        Class<?> type = ClassUtils.resolveClassName(typeName, context.getClassLoader());
        String[] names = context.getBeanNamesForType(type, true, false);
        if (names.length > 0) {
          throw createFailure(
              "Picket cannot read the TTL of the bean '%s', a %s".formatted(names[0], typeName));
        }
      }
    }
  }

  private static IllegalStateException createFailure(String problem) {
    return new IllegalStateException(
        problem
            + ". Set picket.defaults.hard-ttl to the TTL, such as 10m, or to none."
            + " picket.caches.NAME.hard-ttl overrides it for one cache");
  }

  /** Returns the expiry policy for each TTL property of another provider, by property name. */
  private static Map<String, Factory<ExpiryPolicy>> readExpiryPolicies(CacheProperties properties) {
    Map<String, Factory<ExpiryPolicy>> policies = new LinkedHashMap<>();
    if (properties.getCaffeine().getSpec() instanceof String spec) {
      CAFFEINE_EXPIRY
          .matcher(spec)
          .results()
          .forEach(option -> {
            var ttl = toJCacheDuration(DurationStyle.detectAndParse(option.group(2)));
            policies.put(
                option.group() + " of spring.cache.caffeine.spec",
                option.group(1).equals("Write")
                    ? ModifiedExpiryPolicy.factoryOf(ttl)
                    : TouchedExpiryPolicy.factoryOf(ttl));
          });
    }
    if (properties.getRedis().getTimeToLive() instanceof Duration ttl && ttl.isPositive()) {
      policies.put(
          "spring.cache.redis.time-to-live", ModifiedExpiryPolicy.factoryOf(toJCacheDuration(ttl)));
    }
    if (properties.getCouchbase().getExpiration() instanceof Duration ttl && ttl.isPositive()) {
      policies.put(
          "spring.cache.couchbase.expiration",
          ModifiedExpiryPolicy.factoryOf(toJCacheDuration(ttl)));
    }
    if (properties.getInfinispan().getConfig() != null) {
      throw createFailure("Picket cannot read the TTLs in spring.cache.infinispan.config");
    }
    return policies;
  }

  private static javax.cache.expiry.Duration toJCacheDuration(Duration duration) {
    return new javax.cache.expiry.Duration(MILLISECONDS, duration.toMillis());
  }
}
