package dev.picket.bench.workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** The keys and values of a {@link CacheSpec}, created before measurement, in shuffled order. */
public final class DataSet {
  public static final int BATCH_SIZE = 100;

  public final Object[] keys;
  public final Object[] absentKeys;
  public final Object[] values;
  public final List<Map<Object, Object>> batches = new ArrayList<>();
  public final List<Set<Object>> keySets = new ArrayList<>();

  public DataSet(CacheSpec spec) {
    int count = spec.entryCount();
    List<Integer> indexes = new ArrayList<>(IntStream.range(0, count).boxed().toList());
    Collections.shuffle(indexes, new Random(1));
    keys = indexes.stream().map(spec.key()::createKey).toArray();
    absentKeys = indexes.stream().map(i -> spec.key().createKey(count + i)).toArray();
    values = indexes.stream().map(spec.value()::createValue).toArray();
    for (int from = 0; from + BATCH_SIZE <= count; from += BATCH_SIZE) {
      Map<Object, Object> batch = new HashMap<>();
      for (int i = from; i < from + BATCH_SIZE; i++) {
        batch.put(keys[i], values[i]);
      }
      batches.add(batch);
      keySets.add(new HashSet<>(batch.keySet()));
    }
  }

  /** Returns new entries for the indexes in [from, to), in batches that every server accepts. */
  public static Iterable<Map<Object, Object>> generateBatches(CacheSpec spec, int from, int to) {
    int size = spec.value() == ValueKind.LARGE ? 1 : BATCH_SIZE;
    return () ->
        IntStream.iterate(from, i -> i < to, i -> i + size)
            .mapToObj(first -> createBatch(spec, first, Math.min(to, first + size)))
            .iterator();
  }

  private static Map<Object, Object> createBatch(CacheSpec spec, int from, int to) {
    Map<Object, Object> batch = new HashMap<>();
    for (int i = from; i < to; i++) {
      batch.put(spec.key().createKey(i), spec.value().createValue(i));
    }
    return batch;
  }
}
