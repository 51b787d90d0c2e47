package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.env.RandomValuePropertySource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.jcache.JCacheCacheManager;

/** Boot's own JCache support, with this module disabled. */
class BootJCacheSupportTest {
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withUserConfiguration(CachedService.Application.class)
          .withPropertyValues(
              "spring.autoconfigure.exclude=" + PicketAutoConfiguration.class.getName(),
              // Ehcache is on the class path of these tests too.
              "spring.cache.jcache.provider=dev.picket.PicketCachingProvider",
              "spring.cache.type=jcache");

  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT", "SYNC"})
  void sequentialContextsCacheAndEvict(CacheableVariant variant) {
    runner
        .withPropertyValues("spring.cache.cache-names=prices")
        .run(context -> {
          assertThat(context).hasSingleBean(JCacheCacheManager.class);
          CachedService service = context.getBean(CachedService.class);

          assertThat(variant.call(service, "k", () -> null)).isNull();
          assertThat(variant.call(service, "k", () -> "second")).isNull();
          service.evict("k");
          assertThat(variant.call(service, "k", () -> "third")).isEqualTo("third");
          service.evictAll();
          assertThat(variant.call(service, "k", () -> "fourth")).isEqualTo("fourth");
        });
  }

  @Test
  void concurrentContextsShareDeclaredCaches() {
    var declared = runner.withPropertyValues("spring.cache.jcache.config=classpath:declared.conf");
    declared.run(first -> {
      first.getBean(CachedService.class).find("k", () -> "first");
      declared.run(second ->
          assertThat(second.getBean(CachedService.class).find("k", () -> "ran"))
              .isEqualTo("first"));
    });
  }

  @Test
  void randomUriFragmentGivesEachContextSeparateManager() {
    var isolated =
        runner
            .withInitializer(
                context -> RandomValuePropertySource.addToEnvironment(context.getEnvironment()))
            .withPropertyValues(
                "spring.cache.cache-names=prices",
                "spring.cache.jcache.config=file:.#${random.uuid}");
    isolated.run(first -> {
      CachedService service = first.getBean(CachedService.class);
      service.find("k", () -> "first");
      isolated.run(second ->
          assertThat(second.getBean(CachedService.class).find("k", () -> "ran")).isEqualTo("ran"));

      assertThat(service.find("k", () -> "ran")).isEqualTo("first");
    });
  }
}
