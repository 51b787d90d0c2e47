package dev.picket.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.read.LoadCoordinator;
import dev.picket.internal.read.Loader;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import dev.picket.internal.write.EntryProcessorOperation;
import dev.picket.internal.write.PendingOperation;
import dev.picket.internal.write.WritePipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import javax.cache.CacheException;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * Runs one cache's entry processors.
 *
 * @param loader null unless the cache is read-through
 */
record EntryProcessors(
    StoreSpec spec,
    Store store,
    WritePipeline pipeline,
    LoadCoordinator loads,
    @Nullable Loader loader,
    Executor executor) {
  /**
   * A key of a call.
   *
   * @param userKey the key that the processor and the result have
   */
  record ProcessorKey<K>(K userKey, Key key) {}

  /** Validates and copies {@code userKeys}. */
  <K> List<ProcessorKey<K>> createKeys(Set<? extends K> userKeys) {
    List<ProcessorKey<K>> keys = new ArrayList<>(requireNonNull(userKeys, "keys").size());
    userKeys.forEach(key -> keys.add(new ProcessorKey<>(key, pipeline.createKey(key))));
    return keys;
  }

  <K, V, T> @Nullable T invoke(
      ProcessorKey<K> key, EntryProcessor<K, V, T> processor, Object[] arguments) {
    requireNonNull(processor, "processor");
    return pipeline.<@Nullable T>execute(key.key, createOperation(key, processor, arguments));
  }

  @SuppressWarnings("unchecked") // Each result is the processor's.
  <K, V, T> Map<K, EntryProcessorResult<T>> invokeAll(
      List<ProcessorKey<K>> keys, EntryProcessor<K, V, T> processor, Object[] arguments) {
    requireNonNull(processor, "processor");
    Map<K, EntryProcessorResult<T>> results = new HashMap<>();
    for (List<ProcessorKey<K>> batch : Batches.of(keys)) {
      List<PendingOperation> operations =
          Lists.map(
              batch,
              key ->
                  new PendingOperation(key.key, null, createOperation(key, processor, arguments)));
      pipeline.executeEach(operations, executor);
      for (int i = 0; i < batch.size(); i++) {
        if (toProcessorResult(operations.get(i)) instanceof EntryProcessorResult<?> result) {
          results.put(batch.get(i).userKey, (EntryProcessorResult<T>) result);
        }
      }
    }
    return results;
  }

  private <K, V, T> EntryProcessorOperation<K, V, T> createOperation(
      ProcessorKey<K> key, EntryProcessor<K, V, T> processor, Object[] arguments) {
    return new EntryProcessorOperation<>(
        key.userKey,
        entry -> processor.process(entry, arguments),
        () -> loader == null ? null : loads.loadLocked(key.key, loader),
        spec,
        store);
  }

  private static @Nullable EntryProcessorResult<?> toProcessorResult(PendingOperation operation) {
    try {
      return operation.getResult() instanceof Object result ? () -> result : null;
    } catch (CacheException e) {
      return () -> {
        throw e instanceof EntryProcessorException ? e : new EntryProcessorException(e);
      };
    }
  }
}
