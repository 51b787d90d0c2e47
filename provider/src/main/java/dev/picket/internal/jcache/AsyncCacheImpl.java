package dev.picket.internal.jcache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.picket.AsyncPicketCache;
import dev.picket.EntryLoader;
import dev.picket.EntryOptions;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.copy.ValueTooLargeException;
import dev.picket.internal.read.Loader;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Lists;
import dev.picket.internal.write.NewEntry;
import dev.picket.internal.write.Operation;
import dev.picket.internal.write.Operations;
import dev.picket.internal.write.WritePipeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link AsyncPicketCache}. The calling thread checks and copies the arguments, and
 * serves memory hits. The rest runs through the same components as a blocking call.
 */
@SuppressWarnings({"unchecked", "NullAway"}) // The components treat keys and values as objects.
final class AsyncCacheImpl<K, V> implements AsyncPicketCache<K, V> {
  private final CacheImpl<K, V> cache;
  private final CacheComponents components;
  private final WritePipeline pipeline;
  private final CallSequencer calls;

  AsyncCacheImpl(CacheImpl<K, V> cache, CacheComponents components) {
    this.cache = cache;
    this.components = components;
    pipeline = components.pipeline;
    calls = components.asyncCalls;
  }

  @Override
  public CompletableFuture<@Nullable V> get(K key) {
    return readValue(key, () -> components.readThroughLoader);
  }

  @Override
  public CompletableFuture<@Nullable V> get(
      K key, Function<? super K, ? extends @Nullable V> loader) {
    return get(key, loader, EntryOptions.defaults());
  }

  @Override
  public CompletableFuture<@Nullable V> get(
      K key, Function<? super K, ? extends @Nullable V> loader, EntryOptions options) {
    return captureFailure(() -> {
      requireNonNull(loader, "loader");
      requireNonNull(options, "options");
      return readValue(key, () -> cache.toLoader(loader, options));
    });
  }

  @Override
  public CompletableFuture<@Nullable V> getOrLoad(
      K key, EntryLoader<? super K, ? extends V> loader) {
    return captureFailure(() -> {
      requireNonNull(loader, "loader");
      return readValue(key, () -> Loader.of((EntryLoader<Object, ?>) loader));
    });
  }

  private CompletableFuture<@Nullable V> readValue(K key, Supplier<@Nullable Loader> loader) {
    return captureFailure(() ->
        peek(key) instanceof Object hit
            ? completedFuture((V) hit)
            : submitRead(key, copy -> (V) components.reads.get(copy, loader.get())));
  }

  /** Returns a hit in memory, unless an earlier write of {@code key} is pending. */
  @Nullable Object peek(K key) {
    return calls.hasPendingWrite(requireNonNull(key, "key")) ? null : cache.peek(key);
  }

  private <T> CompletableFuture<T> submitRead(K userKey, Function<Object, T> read) {
    Key key = components.store.createKey(cache.checkKey(userKey));
    return submitRead(List.of(key), () -> read.apply(key.getUserKey()));
  }

  /** Runs {@code read} after the earlier writes of {@code keys}. */
  <T extends @Nullable Object> CompletableFuture<T> submitRead(List<Key> keys, Callable<T> read) {
    return calls.submitRead(
        keys,
        () -> {
          cache.checkOpen();
          return read.call();
        });
  }

  @Override
  public CompletableFuture<Map<K, V>> getAll(Set<? extends K> keys) {
    return captureFailure(() -> readAll(keys, components.bulkReadThroughLoader));
  }

  @Override
  public CompletableFuture<Map<K, V>> getAll(
      Set<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader) {
    return getAll(keys, loader, EntryOptions.defaults());
  }

  @Override
  public CompletableFuture<Map<K, V>> getAll(
      Set<? extends K> keys,
      Function<? super Set<K>, ? extends Map<K, V>> loader,
      EntryOptions options) {
    return captureFailure(() -> readAll(keys, cache.toBulkLoader(loader, options)));
  }

  private CompletableFuture<Map<K, V>> readAll(Set<? extends K> keys, @Nullable Loader loader) {
    cache.checkOpen();
    Map<K, V> found = new HashMap<>();
    Map<Key, K> misses = new HashMap<>();
    for (K key : requireNonNull(keys, "keys")) {
      if (peek(key) instanceof Object hit) {
        found.put(key, (V) hit);
      } else {
        misses.put(components.store.createKey(key), key);
      }
    }
    return misses.isEmpty()
        ? completedFuture(found)
        : submitRead(
            List.copyOf(misses.keySet()),
            () -> {
              components.reads.readAll(
                  (Map<Key, Object>) misses, loader, (Map<Object, Object>) found);
              return found;
            });
  }

  @Override
  public CompletableFuture<Boolean> containsKey(K key) {
    return captureFailure(() ->
        !calls.hasPendingWrite(cache.checkKey(key)) && components.store.getIfFresh(key) != null
            ? completedFuture(true)
            : submitRead(key, components.reads::containsKey));
  }

  @Override
  public CompletableFuture<Void> put(K key, V value) {
    return put(key, value, EntryOptions.defaults());
  }

  @Override
  public CompletableFuture<Void> put(K userKey, V value, EntryOptions options) {
    return captureFailure(() -> {
      Key key = cache.createKey(userKey);
      return overwrite(
          List.of(key),
          () -> {
            NewEntry entry = components.entries.createEntry(value, options);
            return toCallable(() -> components.entries.put(key, entry));
          });
    });
  }

  @Override
  public CompletableFuture<@Nullable V> getAndPut(K key, V value) {
    return (CompletableFuture<V>) overwrite(key, value, Operations::getAndPut);
  }

  @Override
  public CompletableFuture<Void> putAll(Map<? extends K, ? extends V> map) {
    return captureFailure(() -> {
      cache.checkOpen();
      List<Map.Entry<? extends K, ? extends V>> entries =
          List.copyOf(requireNonNull(map, "map").entrySet());
      List<Key> keys = Lists.map(entries, entry -> pipeline.createKey(entry.getKey()));
      return overwrite(
          keys,
          () -> {
            List<Value> values =
                Lists.map(entries, entry -> pipeline.createValue(entry.getValue()));
            return toCallable(() -> pipeline.executeAll(keys, i -> Operations.put(values.get(i))));
          });
    });
  }

  @Override
  public CompletableFuture<Boolean> putIfAbsent(K key, V value) {
    return putIfAbsent(key, value, EntryOptions.defaults());
  }

  @Override
  public CompletableFuture<Boolean> putIfAbsent(K userKey, V value, EntryOptions options) {
    return captureFailure(() -> {
      Key key = cache.createKey(userKey);
      NewEntry entry = components.entries.createEntry(value, options);
      return calls.submitWrite(List.of(key), () -> components.entries.putIfAbsent(key, entry));
    });
  }

  @Override
  public CompletableFuture<Boolean> remove(K key) {
    return execute(key, () -> Operations.REMOVE);
  }

  @Override
  public CompletableFuture<Boolean> remove(K key, V oldValue) {
    return execute(key, () -> Operations.remove(copyExpected(oldValue)));
  }

  @Override
  public CompletableFuture<@Nullable V> getAndRemove(K key) {
    return (CompletableFuture<V>) execute(key, Operations::getAndRemove);
  }

  @Override
  public CompletableFuture<Boolean> replace(K key, V value) {
    return overwrite(key, value, Operations::replace);
  }

  @Override
  public CompletableFuture<Boolean> replace(K key, V oldValue, V newValue) {
    return execute(
        key, () -> Operations.replace(copyExpected(oldValue), pipeline.createValue(newValue)));
  }

  @Override
  public CompletableFuture<@Nullable V> getAndReplace(K key, V value) {
    return (CompletableFuture<V>) overwrite(key, value, Operations::getAndReplace);
  }

  @Override
  public CompletableFuture<Void> removeAll(Set<? extends K> userKeys) {
    return captureFailure(() -> {
      List<Key> keys = cache.createKeys(userKeys);
      return calls.submitWrite(
          keys, toCallable(() -> pipeline.executeAll(keys, _ -> Operations.REMOVE)));
    });
  }

  @Override
  public CompletableFuture<Void> removeAll() {
    return submitClear(components.scanner::removeAll);
  }

  @Override
  public CompletableFuture<Void> clear() {
    return submitClear(pipeline::clear);
  }

  private CompletableFuture<Void> submitClear(Runnable clear) {
    return captureFailure(() -> {
      cache.checkOpen();
      pipeline.rejectReentry(null);
      return calls.submitClear(toCallable(clear));
    });
  }

  @Override
  public <T> CompletableFuture<@Nullable T> invoke(
      K userKey, EntryProcessor<K, V, T> processor, Object... arguments) {
    return captureFailure(() -> {
      Key key = cache.createKey(userKey);
      var copy = new EntryProcessors.ProcessorKey<>((K) components.spec.copyKey(userKey), key);
      Object[] argumentsCopy = copyArray(arguments);
      return calls.submitWrite(
          List.of(key), () -> components.processors.invoke(copy, processor, argumentsCopy));
    });
  }

  @Override
  public <T> CompletableFuture<Map<K, EntryProcessorResult<T>>> invokeAll(
      Set<? extends K> userKeys, EntryProcessor<K, V, T> processor, Object... arguments) {
    return captureFailure(() -> {
      cache.checkOpen();
      List<EntryProcessors.ProcessorKey<K>> keys =
          Lists.map(
              components.processors.<K>createKeys(userKeys),
              key ->
                  new EntryProcessors.ProcessorKey<>(
                      (K) components.spec.copyKey(key.userKey()), key.key()));
      Object[] argumentsCopy = copyArray(arguments);
      return calls.submitWrite(
          Lists.map(keys, EntryProcessors.ProcessorKey::key),
          () -> components.processors.invokeAll(keys, processor, argumentsCopy));
    });
  }

  private <R> CompletableFuture<R> execute(K userKey, Supplier<Operation<R>> operationFactory) {
    return captureFailure(() -> {
      Key key = cache.createKey(userKey);
      Operation<R> operation = operationFactory.get();
      return calls.submitWrite(List.of(key), () -> pipeline.execute(key, operation));
    });
  }

  private <R> CompletableFuture<R> overwrite(
      K userKey, V value, Function<Value, Operation<R>> operationFactory) {
    return captureFailure(() -> {
      Key key = cache.createKey(userKey);
      return overwrite(
          List.of(key),
          () -> {
            Operation<R> operation = operationFactory.apply(pipeline.createValue(value));
            return () -> pipeline.execute(key, operation);
          });
    });
  }

  /** {@code prepare} copies the values on this thread, and returns the write. */
  private <R> CompletableFuture<R> overwrite(List<Key> keys, Supplier<Callable<R>> prepare) {
    try {
      return calls.submitWrite(keys, prepare.get());
    } catch (ValueTooLargeException e) {
      return calls.submitWrite(
          keys,
          () -> {
            throw pipeline.rejectReplacement(keys, e);
          });
    }
  }

  private Object copyExpected(V value) {
    return ValueConverter.toUserValue(
        components.spec.toStoredForm(requireNonNull(value, "oldValue")));
  }

  private static Object @Nullable [] copyArray(Object @Nullable [] arguments) {
    return arguments == null ? null : arguments.clone();
  }

  private static Callable<Void> toCallable(Runnable write) {
    return Executors.callable(write, null);
  }

  private static <T> CompletableFuture<T> captureFailure(Supplier<CompletableFuture<T>> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
