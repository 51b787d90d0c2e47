package dev.picket.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.cache.metrics.JCacheCacheMeterBinderProvider;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.jcache.JCacheCache;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class AutoConfigurationTest {
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner().withUserConfiguration(CachedService.Application.class);

  @Test
  void eachContextHasSeparateLocalCachesByDefault() {
    var runnerWithCacheNames = runner.withPropertyValues("spring.cache.cache-names=prices,orders");
    runnerWithCacheNames.run(first -> {
      assertThat(first.getBean(PicketCacheManager.class).getCacheNames())
          .containsExactlyInAnyOrder("prices", "orders");
      first.getBean(CachedService.class).find("k", () -> "first");
      var secondManager = new javax.cache.CacheManager[1];
      runnerWithCacheNames.run(second -> {
        assertThat(second.getBean(CachedService.class).find("k", () -> "second"))
            .isEqualTo("second");
        secondManager[0] = second.getBean(javax.cache.CacheManager.class);
      });

      assertThat(secondManager[0].isClosed()).isTrue();
      assertThat(first.getBean(CachedService.class).find("k", () -> "ran")).isEqualTo("first");
    });
  }

  @Test
  void explicitCacheTypeOrManagerTakesPrecedence() {
    runner
        .withPropertyValues("spring.cache.type=simple")
        .run(context -> assertThat(context).hasSingleBean(ConcurrentMapCacheManager.class));
    runner
        .withBean(ConcurrentMapCacheManager.class)
        .run(context -> assertThat(context).doesNotHaveBean(javax.cache.CacheManager.class));
    runner
        .withPropertyValues("spring.cache.type=jcache")
        .run(context -> assertThat(context).hasSingleBean(PicketCacheManager.class));
  }

  @Test
  void misspelledSettingFailsStartup() {
    runner
        .withPropertyValues("picket.caches.prices.hard-tll=1h")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("hard-tll"));
  }

  @Test
  void settingsResolvePlaceholdersVariablesAndLists() throws IOException {
    var yaml =
        """
        stage: prod
        picket:
          namespace: shop-${stage}
          redis.url: redis://from-file
          scylla.contact-points: [a, b]
          caches:
            topSellers.hard-ttl: 1h
            "[com.acme.Order]":
              shared: false
        """;
    var environment = new StandardEnvironment();
    var sources = environment.getPropertySources();
    String variables = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    sources.replace(
        variables,
        new SystemEnvironmentPropertySource(
            variables,
            Map.of("PICKET_REDIS_URL", "redis://from-variable", "PICKET_SERVICE_HOST", "other")));
    new YamlPropertySourceLoader()
        .load("yaml", new ByteArrayResource(yaml.getBytes(UTF_8)))
        .forEach(sources::addLast);
    ConfigurationPropertySources.attach(environment);

    assertThat(EnvironmentSettings.read(environment))
        .isEqualTo(
            Map.of(
                "picket.namespace", "shop-prod",
                "picket.redis.url", "redis://from-variable",
                "picket.scylla.contact-points", List.of("a", "b"),
                "picket.caches.topSellers.hard-ttl", "1h",
                "picket.caches.com.acme.Order.shared", "false"));
  }

  @Test
  void configurationBeanEnablesBootCacheMetrics() {
    runner
        .withPropertyValues("picket.caches.prices.hard-ttl=1h")
        .withBean(
            Configuration.class, () -> new MutableConfiguration<>().setStatisticsEnabled(true))
        .run(context -> {
          var registry = new SimpleMeterRegistry();
          var cache = (JCacheCache) context.getBean(CacheManager.class).getCache("prices");
          new JCacheCacheMeterBinderProvider().getMeterBinder(cache, Tags.empty()).bindTo(registry);
          for (int i = 0; i < 3; i++) {
            context.getBean(CachedService.class).findSync("k", () -> "v");
          }

          assertThat(registry.get("cache.gets").tag("result", "hit").functionCounter().count())
              .isEqualTo(2);
        });
  }

  @Test
  void cachingConfigurerIsApplied() {
    KeyGenerator keyGenerator = (_, _, _) -> "k";
    var configurer =
        new CachingConfigurer() {
          @Override
          public KeyGenerator keyGenerator() {
            return keyGenerator;
          }
        };
    runner
        .withBean(CachingConfigurer.class, () -> configurer)
        .run(context ->
            assertThat(context.getBean(CacheInterceptor.class).getKeyGenerator())
                .isSameAs(keyGenerator));
  }
}
