package dev.picket.internal.util;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Caches one value per class; racing threads get the same one. {@code factory} runs without a lock,
 * because reflection can load classes and run static initializers, which may use the cache.
 */
public final class ClassCache<V> {
  private final Map<Class<?>, V> values = new ConcurrentHashMap<>();
  private final Function<Class<?>, V> factory;

  public ClassCache(Function<Class<?>, V> factory) {
    this.factory = factory;
  }

  public V get(Class<?> type) {
    V value = values.get(type);
    return value != null ? value : values.merge(type, factory.apply(type), (first, _) -> first);
  }
}
