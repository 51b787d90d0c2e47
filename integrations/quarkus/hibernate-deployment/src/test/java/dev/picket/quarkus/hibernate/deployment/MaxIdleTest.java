package dev.picket.quarkus.hibernate.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MaxIdleTest {
  private static final String REGION = Product.class.getName();

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClass(Product.class))
          .withConfiguration(
              """
              quarkus.datasource.db-kind=h2
              quarkus.datasource.jdbc.url=jdbc:h2:mem:idle
              quarkus.hibernate-orm.cache."%s".expiration.max-idle=5m
              """
                  .formatted(REGION))
          .assertException(failure ->
              assertThat(failure)
                  .hasStackTraceContaining("picket.caches." + REGION + ".hard-ttl=300s"));

  @Test
  void startUpFailsAndNamesTheSetting() {
    fail("The application started");
  }
}
