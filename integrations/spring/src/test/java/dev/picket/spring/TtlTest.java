package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.cache.configuration.Configuration;
import org.ehcache.config.builders.CacheConfigurationBuilder;
import org.ehcache.config.builders.ExpiryPolicyBuilder;
import org.ehcache.config.builders.ResourcePoolsBuilder;
import org.ehcache.jsr107.Eh107Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.cache.autoconfigure.JCacheManagerCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.context.ApplicationContext;

/** A TTL that is configured for another provider is applied, or fails the startup. */
class TtlTest {
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner().withUserConfiguration(CachedService.Application.class);

  /** Returns the minutes until a new entry expires, rounded, or -1 if it never does. */
  private static long getTtlMinutes(ApplicationContext context, String cacheName) {
    Cache cache = ApplicationContexts.getCache(context, cacheName);
    cache.put("k", "value");
    Instant deadline = ApplicationContexts.getNativeCache(cache).inspect("k").hardDeadline();
    return deadline == null
        ? -1
        : Duration.between(Instant.now(), deadline).plusSeconds(30).toMinutes();
  }

  private static Configuration<Object, Object> createEhcacheConfiguration() {
    return Eh107Configuration.fromEhcacheCacheConfiguration(
        CacheConfigurationBuilder.newCacheConfigurationBuilder(
                Object.class, Object.class, ResourcePoolsBuilder.heap(100))
            .withExpiry(ExpiryPolicyBuilder.timeToLiveExpiration(Duration.ofMinutes(5))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "spring.cache.caffeine.spec=maximumSize=500,expireAfterWrite=600s | 10",
        "spring.cache.caffeine.spec=expireAfterAccess=2h                  | 120",
        "spring.cache.caffeine.spec=expireAfterWrite=PT7M                 | 7",
        "spring.cache.caffeine.spec=maximumSize=500                       | -1",
        "spring.cache.redis.time-to-live=300000                           | 5",
        "spring.cache.couchbase.expiration=3m                             | 3"
      })
  void otherProviderTtlAppliesUnlessHardTtlIsSet(String property, long minutes) {
    runner
        .withPropertyValues(property, "picket.caches.offers.hard-ttl=1m")
        .run(context -> {
          assertThat(getTtlMinutes(context, "prices")).isEqualTo(minutes);
          assertThat(getTtlMinutes(context, "offers")).isEqualTo(1);
        });
  }

  @Test
  void unsupportedTtlFailsStartupUnlessHardTtlIsSet() {
    JCacheManagerCustomizer customizer =
        manager -> manager.createCache("prices", createEhcacheConfiguration());
    for (ApplicationContextRunner configured :
        List.of(
            runner.withBean(JCacheManagerCustomizer.class, () -> customizer),
            runner.withBean(Configuration.class, TtlTest::createEhcacheConfiguration),
            runner.withBean(
                Caffeine.class,
                () -> Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(5))),
            runner.withPropertyValues(
                "spring.cache.caffeine.spec=expireAfterWrite=5m,expireAfterAccess=1m"))) {
      configured.run(context ->
          assertThat(context).getFailure().hasMessageContaining("picket.defaults.hard-ttl"));
      configured
          .withPropertyValues("picket.defaults.hard-ttl=5m")
          .run(context -> assertThat(getTtlMinutes(context, "prices")).isEqualTo(5));
    }
  }

  @Test
  void sharedCacheDefaultsToOneHourUnlessHardTtlIsNone() {
    try (var context =
        ApplicationContexts.startContext(
            CachedService.Application.class,
            Servers.shared().settings(),
            "picket.caches.offers.hard-ttl=none")) {
      assertThat(getTtlMinutes(context, "prices")).isEqualTo(60);
      assertThat(getTtlMinutes(context, "offers")).isEqualTo(-1);
    }
  }
}
