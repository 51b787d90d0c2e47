package dev.picket.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCache;
import dev.picket.internal.key.ProxiedKeys;
import dev.picket.internal.key.SupportedKeys;
import dev.picket.testkit.Servers;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Key equality across two instances matches that of a {@code HashMap}, for both memory hits and row
 * reads.
 */
@Timeout(300)
class SharedKeysTest {
  private final Properties settings = Servers.shared().settings();
  @AutoClose private final InProcessInstance first = InProcessInstance.open(settings);
  @AutoClose private final InProcessInstance second = InProcessInstance.open(settings);

  /** Compares its text by identity, so it never equals a decoded key. */
  private record Interned(String text) {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(Object other) {
      return other instanceof Interned that && text == that.text;
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  @Test
  void sharedCacheAgreesWithEquals() {
    assertAgreesWithHashMap(first.getOrCreateCache("c"), second.getOrCreateCache("c"));
  }

  @Test
  void localCacheAgreesWithEquals() {
    try (var local = InProcessInstance.open(new Properties())) {
      assertAgreesWithHashMap(local.getOrCreateCache("c"), local.getOrCreateCache("c"));
    }
  }

  private static void assertAgreesWithHashMap(
      PicketCache<Object, Integer> writer, PicketCache<Object, Integer> reader) {
    var expected = new HashMap<Object, Integer>();
    for (Object key : SupportedKeys.generateKeys(1, 3)) {
      expected.put(key, expected.size());
      writer.put(key, expected.get(key));
    }
    for (Object key : SupportedKeys.generateKeys(2, 1)) {
      assertThat(reader.remove(key)).as("%s", key).isEqualTo(expected.remove(key) != null);
    }
    for (Object key : SupportedKeys.generateKeys(1, 4)) {
      assertThat(reader.get(key)).as("%s", key).isEqualTo(expected.get(key));
      assertThat(writer.get(key)).as("%s", key).isEqualTo(expected.get(key));
    }
    assertThat(reader).hasSize(expected.size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void getAndRemoveAgreeOnAHibernateProxy(boolean isStoreByValue) {
    var configuration = new MutableConfiguration<Object, String>().setStoreByValue(isStoreByValue);
    PicketCache<Object, String> writer = first.getOrCreateCache("c", configuration);
    PicketCache<Object, String> reader = second.getOrCreateCache("c", configuration);
    for (var entity : ProxiedKeys.createEntities()) {
      Object proxy = ProxiedKeys.createProxy(entity);
      for (List<Object> keys : List.of(List.of(entity, proxy), List.of(proxy, entity))) {
        writer.put(keys.getFirst(), "value");
        assertThat(writer.get(keys.getLast())).isEqualTo("value");
        assertThat(reader.get(keys.getLast())).isEqualTo("value");

        assertThat(writer.remove(keys.getLast())).isTrue();
        assertThat(writer.get(keys.getFirst())).isNull();
        assertThat(reader.get(keys.getLast())).isNull();
      }
    }
  }

  @Test
  void readsRejectTheKeysThatWritesReject() {
    PicketCache<Object, String> cache = first.getOrCreateCache("c");
    for (Object key : List.of(new Object(), new Interned("a"))) {
      List<Runnable> calls =
          List.of(
              () -> cache.get(key),
              () -> cache.getAll(Set.of(key)),
              () -> cache.containsKey(key),
              () -> cache.put(key, "value"),
              () -> cache.remove(key));
      for (Runnable call : calls) {
        assertThatThrownBy(call::run)
            .isInstanceOf(CacheException.class)
            .hasMessageContaining("picket.key-encoders");
      }
    }
  }
}
