package dev.picket;

import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** Picket's extensions of {@link Cache}. Obtain it with {@code cache.unwrap(PicketCache.class)}. */
public interface PicketCache<K, V> extends Cache<K, V> {

  /**
   * Returns the key's value, and on a miss computes it with {@code loader}, once in the whole
   * cluster. Past an explicit soft TTL it returns the old value and refreshes it in the background.
   * Without one, a caller refreshes it in its own thread in the last fifth of the hard TTL.
   *
   * <p>The result is not stored if it is null, or if a write, removal or invalidation superseded
   * the load. No {@code CacheWriter} is called. What the loader throws reaches the caller
   * unwrapped.
   */
  @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader);

  /** As {@link #get(Object, Function)}. An entry that this call loads has {@code options}. */
  @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader, EntryOptions options);

  /**
   * As {@link #get(Object, Function)}, with a loader that can set options once it has the value.
   */
  @Nullable V getOrLoad(K key, EntryLoader<? super K, ? extends V> loader);

  /**
   * As {@link #get(Object, Function)} for several keys. It calls {@code loader} once, with the keys
   * that are missing and that no other caller in the cluster is loading, and waits for the others.
   * One call has at most 10,000 keys. A key that the loader omits has no value, and an entry for a
   * key that it was not given is ignored.
   */
  Map<K, V> getAll(Set<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader);

  /** As {@link #getAll(Set, Function)}. Each entry that this call loads has {@code options}. */
  Map<K, V> getAll(
      Set<? extends K> keys,
      Function<? super Set<K>, ? extends Map<K, V>> loader,
      EntryOptions options);

  /** As {@link #put(Object, Object)}, for an entry with its own TTLs or with tags. */
  void put(K key, V value, EntryOptions options);

  /** As {@link #putIfAbsent(Object, Object)}. An existing entry keeps its options. */
  boolean putIfAbsent(K key, V value, EntryOptions options);

  /** Returns the view of this cache whose methods never block. */
  AsyncPicketCache<K, V> async();

  /**
   * Reads the key for cache-aside code: after a miss, read the system of record and {@linkplain
   * Lookup#fill fill} the lookup. It calls no loader, and never waits for another caller's load.
   * Past an explicit soft TTL, one lookup in the cluster is a miss.
   */
  Lookup<V> lookup(K key);

  /**
   * Returns the current point in the history of all caches of this manager, with no network call.
   * Take a mark before a database transaction whose reads come from one snapshot.
   */
  Mark mark();

  /**
   * Whether no write, removal, clear or invalidation of the key has begun since the mark, and no
   * invalidation of it is open. Loads and fills do not count. In a shared cache it queries Redis.
   * It may return false for a key that is unchanged, and does so in an outage.
   */
  boolean isUnchangedSince(K key, Mark mark);

  /**
   * Stores a value that was read from the system of record after the mark, replacing any entry, if
   * the key {@linkplain #isUnchangedSince is unchanged} since then. It stores nothing in an outage,
   * or in a write-through cache, whose writer may still be applying a write from before the mark.
   *
   * @return whether the value was stored
   */
  boolean fill(K key, V value, Mark mark);

  /**
   * Removes the entries, and keeps loads and fills of these keys from being stored until the result
   * is closed, which removes them again. Keep it open for the transaction that changes their system
   * of record.
   *
   * @throws javax.cache.CacheException if a server is down; the keys are then removed after it
   *     recovers, and there is nothing to close
   */
  Invalidation beginInvalidation(Set<? extends K> keys);

  /** As {@link #beginInvalidation(Set)}, for every key of the cache. It fires no events. */
  Invalidation beginInvalidation();

  /** Reports the state of a key. It records no access, calls no loader and caches nothing. */
  EntryReport inspect(K key);
}
