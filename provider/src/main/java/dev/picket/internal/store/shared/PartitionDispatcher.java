package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.store.Key;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Tasks;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Passes the parts of one call to a cache's partitions, which run on {@code workers}. */
record PartitionDispatcher(Partitioned<StorePartition> partitions, Executor workers) {
  /**
   * Applies {@code function} to each partition's keys concurrently. Returns the results in order.
   */
  <R> List<R> mapByPartition(
      List<Key> keys, BiFunction<StorePartition, List<Key>, List<R>> function) {
    if (keys.size() == 1) {
      return function.apply(getPartition(keys.getFirst()), keys);
    }
    var results = new AtomicReferenceArray<R>(keys.size());
    forEachPartition(
        keys,
        (partition, indexes) -> {
          Iterator<R> values = function.apply(partition, Lists.map(indexes, keys::get)).iterator();
          indexes.forEach(index -> results.set(index, values.next()));
        });
    return IntStream.range(0, keys.size()).mapToObj(results::get).toList();
  }

  /** Passes each partition the indexes of its {@code keys}, concurrently. */
  void forEachPartition(List<Key> keys, BiConsumer<StorePartition, List<Integer>> action) {
    List<Integer> all = IntStream.range(0, keys.size()).boxed().toList();
    Tasks.runForEach(
        partitions.groupByPartition(all, index -> SharedKey.of(keys.get(index)).getDigest()),
        workers,
        indexes -> action.accept(getPartition(keys.get(indexes.getFirst())), indexes));
  }

  void forEachPartition(Consumer<StorePartition> action) {
    Tasks.runForEach(partitions.all(), workers, action);
  }

  StorePartition getPartition(Key key) {
    return partitions.get(SharedKey.of(key).getDigest());
  }
}
