package dev.picket.internal.cluster;

import static java.util.stream.Collectors.groupingBy;

import dev.picket.internal.key.Digest;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One object for each partition of a namespace, in the order of their indexes. A partition has a
 * contiguous range of buckets, so a key's partition follows from its digest.
 */
public record Partitioned<T>(List<T> all) {
  public static <T> Partitioned<T> create(int count, IntFunction<T> factory) {
    return new Partitioned<>(IntStream.range(0, count).mapToObj(factory).toList());
  }

  /**
   * Returns the first bucket of a partition, or the number of buckets if {@code index == count}.
   */
  public static int getFirstBucket(int index, int count) {
    return index * Digest.BUCKETS / count;
  }

  public int getCount() {
    return all.size();
  }

  public static int getIndex(Digest digest, int count) {
    return digest.getBucket() * count / Digest.BUCKETS;
  }

  private int getIndex(Digest digest) {
    return getIndex(digest, all.size());
  }

  public T get(int index) {
    return all.get(index);
  }

  public T get(Digest digest) {
    return all.get(getIndex(digest));
  }

  /** Returns the objects of the partitions that have keys of {@code target}. */
  public List<T> select(Target target) {
    if (target.digest() instanceof Digest digest) {
      return List.of(get(digest));
    }
    return target.partitionIndex() == Target.UNLIMITED
        ? all
        : List.of(get(target.partitionIndex()));
  }

  public <R> Partitioned<R> map(Function<T, R> function) {
    return new Partitioned<>(Lists.map(all, function));
  }

  /** Returns the non-empty groups of {@code items} that are in one partition, each in order. */
  public <I> List<List<I>> groupByPartition(List<I> items, Function<I, Digest> toDigest) {
    if (items.size() == 1 || (all.size() == 1 && !items.isEmpty())) {
      return List.of(items);
    }
    return List.copyOf(
        items.stream().collect(groupingBy(item -> getIndex(toDigest.apply(item)))).values());
  }

  /** Returns batches that have keys of one cache in one partition, or one whole cache. */
  public <I> List<List<I>> splitIntoBatches(Collection<I> items, Function<I, Target> toTarget) {
    return Batches.ofGroups(
        items,
        item -> {
          Target target = toTarget.apply(item);
          return target.digest() instanceof Digest digest
              ? Map.entry(target.cache(), getIndex(digest))
              : target;
        });
  }
}
