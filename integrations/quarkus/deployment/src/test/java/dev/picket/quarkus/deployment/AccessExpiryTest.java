package dev.picket.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AccessExpiryTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      AbstractCachedMethodsTest.createApplication(
              """
              quarkus.cache.caffeine.items.expire-after-write=1h
              quarkus.cache.caffeine.items.expire-after-access=5m
              picket.defaults.hard-ttl=1d
              """)
          .assertException(failure ->
              assertThat(failure).hasStackTraceContaining("picket.caches.items.hard-ttl=300000ms"));

  @Test
  void startUpFailsAndNamesTheSetting() {
    fail("The application started");
  }
}
