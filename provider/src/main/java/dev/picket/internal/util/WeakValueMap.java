package dev.picket.internal.util;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A concurrent map with weakly referenced values. Caffeine's {@code weakValues()} runs its
 * maintenance under a lock after each insertion and removal, which would dominate a local load.
 */
public final class WeakValueMap<K, V> {
  private static final class ValueReference<V> extends WeakReference<V> {
    final Object key;

    ValueReference(Object key, V value, ReferenceQueue<V> queue) {
      super(value, queue);
      this.key = key;
    }
  }

  private final ConcurrentHashMap<Object, ValueReference<V>> references = new ConcurrentHashMap<>();
  private final ReferenceQueue<V> collected = new ReferenceQueue<>();

  public @Nullable V get(K key) {
    ValueReference<V> reference = references.get(key);
    return reference == null ? null : reference.get();
  }

  /** Returns the value of {@code key}, or stores and returns a new one from {@code factory}. */
  public V getOrCreate(K key, Supplier<V> factory) {
    while (collected.poll() instanceof ValueReference<?> reference) {
      references.remove(reference.key, reference);
    }
    V created = factory.get();
    var added = new ValueReference<>(key, created, collected);
    while (references.putIfAbsent(key, added) instanceof ValueReference<V> existing) {
      if (existing.get() instanceof V value) {
        return value;
      }
      references.remove(key, existing);
    }
    return created;
  }

  /** Returns the removed value, or null. */
  public @Nullable V remove(K key) {
    ValueReference<V> reference = references.remove(key);
    return reference == null ? null : reference.get();
  }
}
