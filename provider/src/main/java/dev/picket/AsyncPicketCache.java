package dev.picket;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * A cache's operations as futures, for callers that must not block. See {@link PicketCache#async}.
 *
 * <ul>
 *   <li>A memory hit is complete on return. Everything else, including loaders and entry
 *       processors, runs on a virtual thread, which also completes the future.
 *   <li>Keys and values are copied before a method returns, if the cache stores by value.
 *   <li>A call on a key takes effect after the writes of that key that were called earlier through
 *       this interface, on this instance, whether or not they succeed.
 *   <li>No method throws. Every failure, including an invalid argument, completes the future.
 *   <li>Cancelling a future does not cancel its operation.
 * </ul>
 */
public interface AsyncPicketCache<K, V> {
  /** As {@link PicketCache#get(Object)}. */
  CompletableFuture<@Nullable V> get(K key);

  /** As {@link PicketCache#get(Object, Function)}. */
  CompletableFuture<@Nullable V> get(K key, Function<? super K, ? extends @Nullable V> loader);

  /** As {@link PicketCache#get(Object, Function, EntryOptions)}. */
  CompletableFuture<@Nullable V> get(
      K key, Function<? super K, ? extends @Nullable V> loader, EntryOptions options);

  /** As {@link PicketCache#getOrLoad}. */
  CompletableFuture<@Nullable V> getOrLoad(K key, EntryLoader<? super K, ? extends V> loader);

  /** As {@link PicketCache#getAll(Set)}. */
  CompletableFuture<Map<K, V>> getAll(Set<? extends K> keys);

  /** As {@link PicketCache#getAll(Set, Function)}. */
  CompletableFuture<Map<K, V>> getAll(
      Set<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader);

  /** As {@link PicketCache#getAll(Set, Function, EntryOptions)}. */
  CompletableFuture<Map<K, V>> getAll(
      Set<? extends K> keys,
      Function<? super Set<K>, ? extends Map<K, V>> loader,
      EntryOptions options);

  /** As {@link PicketCache#containsKey}. */
  CompletableFuture<Boolean> containsKey(K key);

  /** As {@link PicketCache#put(Object, Object)}. */
  CompletableFuture<Void> put(K key, V value);

  /** As {@link PicketCache#put(Object, Object, EntryOptions)}. */
  CompletableFuture<Void> put(K key, V value, EntryOptions options);

  /** As {@link PicketCache#getAndPut}. */
  CompletableFuture<@Nullable V> getAndPut(K key, V value);

  /** As {@link PicketCache#putAll}. */
  CompletableFuture<Void> putAll(Map<? extends K, ? extends V> map);

  /** As {@link PicketCache#putIfAbsent(Object, Object)}. */
  CompletableFuture<Boolean> putIfAbsent(K key, V value);

  /** As {@link PicketCache#putIfAbsent(Object, Object, EntryOptions)}. */
  CompletableFuture<Boolean> putIfAbsent(K key, V value, EntryOptions options);

  /** As {@link PicketCache#remove(Object)}. */
  CompletableFuture<Boolean> remove(K key);

  /** As {@link PicketCache#remove(Object, Object)}. */
  CompletableFuture<Boolean> remove(K key, V oldValue);

  /** As {@link PicketCache#getAndRemove}. */
  CompletableFuture<@Nullable V> getAndRemove(K key);

  /** As {@link PicketCache#replace(Object, Object)}. */
  CompletableFuture<Boolean> replace(K key, V value);

  /** As {@link PicketCache#replace(Object, Object, Object)}. */
  CompletableFuture<Boolean> replace(K key, V oldValue, V newValue);

  /** As {@link PicketCache#getAndReplace}. */
  CompletableFuture<@Nullable V> getAndReplace(K key, V value);

  /** As {@link PicketCache#removeAll(Set)}. */
  CompletableFuture<Void> removeAll(Set<? extends K> keys);

  /** As {@link PicketCache#removeAll()}. */
  CompletableFuture<Void> removeAll();

  /** As {@link PicketCache#clear}. */
  CompletableFuture<Void> clear();

  /** As {@link PicketCache#invoke}. The elements of {@code arguments} are not copied. */
  <T> CompletableFuture<@Nullable T> invoke(
      K key, EntryProcessor<K, V, T> processor, Object... arguments);

  /** As {@link PicketCache#invokeAll}. The elements of {@code arguments} are not copied. */
  <T> CompletableFuture<Map<K, EntryProcessorResult<T>>> invokeAll(
      Set<? extends K> keys, EntryProcessor<K, V, T> processor, Object... arguments);
}
