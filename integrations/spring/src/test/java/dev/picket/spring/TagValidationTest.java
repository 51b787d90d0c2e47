package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.context.annotation.Bean;

/** Where a tag annotation applies, and the errors for one that is invalid or has no effect. */
class TagValidationTest {
  @EnableCaching
  static class CachingConfiguration {
    @Bean
    CacheResolver mapResolver() {
      return new SimpleCacheResolver(new ConcurrentMapCacheManager());
    }
  }

  static class Uncached {
    @CacheEvict("a")
    @CacheTags("#p0")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class UnquotedText {
    @InvalidateTags("tenant:7")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class UnquotedWord {
    @InvalidateTags("products")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class UnknownVariable {
    @Cacheable("a")
    @CacheTags("'t' + #tenat")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class UnknownIndex {
    @InvalidateTags("#p1")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class UnknownConditionVariable {
    @InvalidateTags(value = "#p0", condition = "#flag")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class ResultInEntryTag {
    @Cacheable("a")
    @CacheTags("#result")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class ResultBeforeInvocation {
    @InvalidateTags(value = "#result", beforeInvocation = true)
    public String find(String tenant) {
      return tenant;
    }
  }

  static class NoTag {
    @InvalidateTags({})
    public String find(String tenant) {
      return tenant;
    }
  }

  static class BlankExpression {
    @InvalidateTags("")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class EmptyTag {
    @InvalidateTags("''")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class Synchronized {
    @Cacheable(value = "a", sync = true)
    @InvalidateTags("#p0")
    public String find(String tenant) {
      return tenant;
    }
  }

  static class FinalMethod {
    @InvalidateTags("#p0")
    public final String find(String tenant) {
      return tenant;
    }
  }

  static class OtherCache {
    @Cacheable(value = "a", cacheResolver = "mapResolver")
    @CacheTags("#p0")
    public String find(String tenant) {
      return tenant;
    }
  }

  interface Repository {
    @Cacheable(value = "a", key = "#p0")
    @CacheTags("'tenant:' + #p0 + #root.methodName.substring(0, 0)")
    String find(String tenant, String value);

    @InvalidateTags("{#p0}.!['tenant:' + toString()]")
    void update(String tenant);
  }

  static class RepositoryImpl implements Repository {
    @Override
    public String find(String tenant, String value) {
      return value;
    }

    @Override
    public void update(String tenant) {}
  }

  @Cacheable("a")
  static class CacheableClass {
    private int callCount;

    @InvalidateTags("'tag'")
    public int update() {
      return ++callCount;
    }
  }

  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withUserConfiguration(CachingConfiguration.class)
          .withConfiguration(
              AutoConfigurations.of(PicketAutoConfiguration.class, CacheAutoConfiguration.class));

  static Stream<Arguments> listInvalidBeans() {
    return Stream.of(
        arguments(Uncached.class, "neither @Cacheable nor @CachePut"),
        arguments(UnquotedText.class, "Put literal text in single quotes"),
        arguments(UnquotedWord.class, "Write 'products' for text"),
        arguments(UnknownVariable.class, "#tenat is not a parameter"),
        arguments(UnknownIndex.class, "#p1 is not a parameter"),
        arguments(UnknownConditionVariable.class, "#flag is not a parameter"),
        arguments(ResultInEntryTag.class, "before the method has a #result"),
        arguments(ResultBeforeInvocation.class, "before the method has a #result"),
        arguments(NoTag.class, "has no tag"),
        arguments(BlankExpression.class, "not valid SpEL"),
        arguments(EmptyTag.class, "has an invalid tag"),
        arguments(Synchronized.class, "sync = true"),
        arguments(FinalMethod.class, "private, static or final"));
  }

  @ParameterizedTest
  @MethodSource("listInvalidBeans")
  void invalidAnnotationFailsStartUp(Class<?> type, String message) {
    runner
        .withBean(type)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll(type.getName() + ".find", message));
  }

  @Test
  void annotationsOfAnInterfaceApply() {
    runner
        .withBean(RepositoryImpl.class)
        .run(context -> {
          Repository repository = context.getBean(Repository.class);
          repository.find("7", "old");
          assertThat(repository.find("7", "miss")).isEqualTo("old");
          repository.update("7");
          assertThat(repository.find("7", "new")).isEqualTo("new");
        });
  }

  @Test
  void invalidationOverridesTheAnnotationsOfItsClass() {
    runner
        .withBean(CacheableClass.class)
        .run(context -> {
          context.getBean(CacheableClass.class).update();
          assertThat(context.getBean(CacheableClass.class).update()).isEqualTo(2);
        });
  }

  @Test
  void otherCacheManagerFailsStartUp() {
    runner
        .withBean(RepositoryImpl.class)
        .withPropertyValues("spring.cache.type=simple")
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("no bean is a PicketCacheManager"));
  }

  @Test
  void disabledCachingIgnoresTags() {
    runner
        .withBean(RepositoryImpl.class)
        .withPropertyValues("spring.cache.type=none")
        .run(context -> {
          Repository repository = context.getBean(Repository.class);
          repository.update("7");
          repository.find("7", "old");
          assertThat(repository.find("7", "new")).isEqualTo("new");
        });
  }

  @Test
  void cacheOfAnotherManagerFailsTheCall() {
    runner
        .withBean(OtherCache.class)
        .run(context ->
            assertThatThrownBy(() -> context.getBean(OtherCache.class).find("7"))
                .hasMessageContainingAll("OtherCache.find", "has no effect on the cache 'a'"));
  }
}
