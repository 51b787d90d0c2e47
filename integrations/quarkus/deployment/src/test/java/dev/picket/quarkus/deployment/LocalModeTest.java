package dev.picket.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalModeTest extends AbstractCachedMethodsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      createApplication(
          SETTINGS
              + """
              %prod.picket.namespace=live
              picket.redis.url=${NO_SUCH_VARIABLE:}
              size=8M
              %test.picket.caches."a.b".max-memory=${size}
              picket.max-memory=1M
              quarkus.cache.caffeine.soft.expire-after-access=1ms
              quarkus.cache.caffeine.expire-after-write=2h
              quarkus.cache.caffeine.expiring.expire-after-write=50ms
              quarkus.cache.other.type=caffeine
              quarkus.cache.caffeine.other.expire-after-write=1s
              """);

  @Test
  void caffeineExpiryIsAppliedUnlessPicketsSettingOverridesIt() throws Exception {
    service.findExpiring(key, () -> "old");
    Thread.sleep(100);

    assertThat(service.findExpiring(key, () -> "new")).isEqualTo("new");
    assertThat(getCreationExpiry("items")).isEqualTo(Duration.ofHours(2));
    assertThat(manager.getProperties())
        .containsEntry("picket.caches.expiring.hard-ttl", "50ms")
        .containsEntry("picket.caches.soft.hard-ttl", "1h")
        .doesNotContainKey("picket.caches.other.hard-ttl");
  }

  @Test
  void anyObjectIsStoredByReference() throws Exception {
    var object = new Object();
    getOrStore(object, object);

    assertThat(getOrStore(object, "miss")).isSameAs(object);
  }

  /** The pom sets the variables PICKET_MAX_MEMORY and PICKET_SERVICE_HOST. */
  @Test
  void settingsResolveProfilesExpressionsAndVariables() {
    assertThat(manager.getProperties())
        .containsEntry("picket.caches.\"a.b\".max-memory", "8M")
        .containsEntry("picket.max-memory", "64M")
        .doesNotContainKeys("picket.namespace", "picket.redis.url", "picket.service.host");
    assertThat(manager.getCache("a.b")).isNotNull();
  }
}
