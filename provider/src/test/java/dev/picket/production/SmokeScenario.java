package dev.picket.production;

import static dev.picket.production.DeploymentFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;

/** Runs every kind of operation on two instances, to verify that a deployment supports them. */
final class SmokeScenario {
  private SmokeScenario() {}

  static void runAllOperations(PicketCache<String, String> a, PicketCache<String, String> b) {
    Set<String> createdKeys = ConcurrentHashMap.newKeySet();
    var listener = createListenerConfiguration(createdKeys::add);
    b.registerCacheEntryListener(listener);
    assertCoherent(a, b);
    waitUntil(() -> {
      String key = UUID.randomUUID().toString();
      assertThat(a.get(key, _ -> "loaded")).isEqualTo("loaded");
      assertThat(b.get(key, _ -> "loaded again")).isEqualTo("loaded");
      assertThat(b.replace(key, "loaded", "replaced")).isTrue();
      try (var _ = a.beginInvalidation(Set.of(key))) {
        assertThat(b.get(key)).isNull();
      }
      assertThat(b.lookup(key).fill("filled")).isTrue();
      assertThat(a.getAndRemove(key)).isEqualTo("filled");

      a.clear();
      a.putAll(Map.of("x", "1", "y", "2"));
      assertThat(b).extracting(Cache.Entry::getKey).containsExactlyInAnyOrder("x", "y");
      b.clear();
      assertThat(a.getAll(Set.of("x", "y"))).isEmpty();
    });
    waitUntil(() -> assertThat(createdKeys).contains("x"));
    b.deregisterCacheEntryListener(listener);
  }

  /** Waits until both instances can write, and asserts that neither reads an older value. */
  static void assertCoherent(Cache<String, String> a, Cache<String, String> b) {
    assertWriteIsVisible(a, b);
    assertWriteIsVisible(b, a);
  }

  private static void assertWriteIsVisible(
      Cache<String, String> writer, Cache<String, String> reader) {
    String value = UUID.randomUUID().toString();
    waitUntil(() -> writer.put("coherent", value));
    assertThat(reader.get("coherent")).isIn(value, null);
    waitUntil(() -> {
      writer.put("coherent", value);
      assertThat(reader.get("coherent")).isEqualTo(value);
    });
  }

  static MutableCacheEntryListenerConfiguration<String, String> createListenerConfiguration(
      Consumer<String> createdKeyConsumer) {
    CacheEntryCreatedListener<String, String> listener =
        events -> events.forEach(event -> createdKeyConsumer.accept(event.getKey()));
    return new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false);
  }
}
