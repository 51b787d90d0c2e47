package dev.picket.internal.write;

import dev.picket.internal.util.Unwrap;
import javax.cache.Cache;

/** A key and a value, as an iterator returns them and a {@code CacheWriter} receives them. */
public final class CacheEntry<K, V> implements Cache.Entry<K, V> {
  private final K key;
  private final V value;

  public CacheEntry(K key, V value) {
    this.key = key;
    this.value = value;
  }

  @Override
  public K getKey() {
    return key;
  }

  @Override
  public V getValue() {
    return value;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrap.as(type, this);
  }

  @Override
  public String toString() {
    return key + "=" + value;
  }
}
