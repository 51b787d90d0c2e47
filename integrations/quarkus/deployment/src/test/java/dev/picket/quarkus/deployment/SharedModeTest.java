package dev.picket.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.MethodCache;
import dev.picket.PicketCachingProvider;
import dev.picket.quarkus.deployment.CachedService.Item;
import dev.picket.quarkus.deployment.CachedService.Sku;
import dev.picket.testkit.Servers;
import io.quarkus.cache.CompositeCacheKey;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SharedModeTest extends AbstractCachedMethodsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      createApplication(
          SETTINGS
              + "picket.serial-filter=dev.picket.quarkus.**;java.base/*;io.quarkus.cache.*;!*");

  static {
    // Not in the initializer, which Quarkus runs again in its own class loader.
    APP.setBeforeAllCustomizer(() ->
        Servers.shared()
            .settings()
            .forEach((name, value) -> APP.overrideRuntimeConfigKey((String) name, (String) value)));
  }

  @Test
  void otherInstanceReadsAndEvictsPojoResults() throws Exception {
    var result = Optional.of(List.of(new Item(new Sku("a"), 3)));
    service.find(new Sku(key), new String[] {"red"}, () -> result);
    service.find(key, () -> null);
    var sameKey = new CompositeCacheKey(new Sku(key), new String[] {"red"});

    try (var provider = new PicketCachingProvider()) {
      var other =
          MethodCache.of(
              provider.getCacheManager(null, manager.getClassLoader(), manager.getProperties()),
              "items");
      assertThat(other.call(sameKey, () -> "miss")).usingRecursiveComparison().isEqualTo(result);
      assertThat(other.call(key, () -> "miss")).isNull();
      other.evict(sameKey);
    }
    assertThat(service.find(new Sku(key), new String[] {"red"}, () -> "new")).isEqualTo("new");
  }

  @Test
  void keyOrResultThatCannotBeSharedRunsUncached() throws Exception {
    var result = List.of(new Object());
    assertThat(getOrStore(key, result)).isSameAs(result);
    assertThat(awaitResult(service.findUni(key, () -> Uni.createFrom().item(result))))
        .isSameAs(result);
    assertThat(getOrStore(key, "next")).isEqualTo("next");

    var identityKey = new Object();
    assertThat(getOrStore(identityKey, "first")).isEqualTo("first");
    assertThat(getOrStore(identityKey, "second")).isEqualTo("second");
    service.update(identityKey, () -> null);
  }

  @Test
  void defaultHardTtlIsOneHour() {
    assertThat(getCreationExpiry("items")).isEqualTo(Duration.ofHours(1));
  }
}
