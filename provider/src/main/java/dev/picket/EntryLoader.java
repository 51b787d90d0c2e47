package dev.picket;

import org.jspecify.annotations.Nullable;

/** A loader that can choose its entry's options. See {@link PicketCache#getOrLoad}. */
@FunctionalInterface
public interface EntryLoader<K, V> {
  /** Returns the value of {@code key}, or null if the system of record has none. */
  @Nullable V load(K key, Context context);

  /** One call of a loader. */
  interface Context {
    /**
     * Sets the options of the loaded entry. The last call applies, and any thread may make it.
     *
     * @throws IllegalStateException if the loader has returned
     */
    void setOptions(EntryOptions options);
  }
}
