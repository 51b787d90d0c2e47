package dev.picket.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.picket.quarkus.CacheTags;
import dev.picket.quarkus.InvalidateTags;
import io.quarkus.cache.CacheResult;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InvalidTagsTest {
  interface Repository {
    @InvalidateTags("all")
    void deleteAll();
  }

  @ApplicationScoped
  @InvalidateTags("all")
  static class AnnotatedClass {}

  @ApplicationScoped
  static class InvalidService {
    @CacheTags("all")
    String findUncached() {
      return "";
    }

    @CacheResult(cacheName = "other")
    @CacheTags("all")
    String findInOtherCache() {
      return "";
    }

    @InvalidateTags("tenant:{tenat}")
    void update(String tenant) {}
  }

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(
              jar -> jar.addClasses(Repository.class, AnnotatedClass.class, InvalidService.class))
          .withConfiguration("quarkus.cache.type=picket\nquarkus.cache.other.type=caffeine")
          .assertException(failure ->
              assertThat(failure)
                  .hasMessageContainingAll(
                      "Repository.deleteAll has no effect on a private or abstract method",
                      "AnnotatedClass. Put it on a method",
                      "findUncached has no effect, since the method has no @CacheResult",
                      "findInOtherCache has no effect, since the cache 'other' has another type",
                      "'tenat' is not a parameter. Use an index from 0 to 0, or one of [tenant]"));

  @Test
  void buildFailsAndNamesEachAnnotation() {
    fail("The application started");
  }
}
