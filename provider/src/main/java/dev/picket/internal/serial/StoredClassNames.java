package dev.picket.internal.serial;

import java.util.Map;

/**
 * The names under which rows contain the serialization proxies. They are part of the stored format
 * and of each proxy's fingerprint, so they must not change when a class is renamed or moved.
 */
final class StoredClassNames {
  static final Map<Class<?>, String> BY_CLASS =
      Map.of(
          PojoProxy.class, "dev.picket.internal.codec.PojoProxy",
          PojoProxy.Identity.class, "dev.picket.internal.codec.PojoProxy$Identity",
          RecreatedField.class, "dev.picket.internal.codec.RecreatedField",
          LegacyPojoProxy.class, "dev.picket.internal.codec.StandIn");

  private StoredClassNames() {}

  static String getName(Class<?> type) {
    return BY_CLASS.getOrDefault(type, type.getName());
  }
}
