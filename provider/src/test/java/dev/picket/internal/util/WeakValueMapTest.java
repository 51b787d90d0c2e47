package dev.picket.internal.util;

import static dev.picket.testkit.support.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class WeakValueMapTest {
  private final WeakValueMap<Object, Object> map = new WeakValueMap<>();

  @Test
  void valueIsSharedUntilItIsRemoved() {
    Object value = map.getOrCreate("k", Object::new);
    assertThat(map.getOrCreate("k", Object::new)).isSameAs(value);
    map.remove("k");
    assertThat(map.get("k")).isNull();
    assertThat(map.getOrCreate("k", Object::new)).isNotSameAs(value);
  }

  private WeakReference<Object> addUnreferencedEntry() {
    var key = new Object();
    map.getOrCreate(key, Object::new);
    return new WeakReference<>(key);
  }

  @Test
  void keyOfCollectedValueIsReleased() {
    WeakReference<Object> key = addUnreferencedEntry();
    await()
        .untilAsserted(() -> {
          System.gc();
          map.getOrCreate("other", Object::new);
          assertThat(key.refersTo(null)).isTrue();
        });
  }
}
