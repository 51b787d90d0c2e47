package dev.picket.internal.util;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Partitions bulk work into batches for one script or one group of concurrent CQL requests. */
public final class Batches {
  /** The maximum key count of one script, and Scylla's limit for the values of an {@code IN}. */
  public static final int MAX_SIZE = 100;

  private Batches() {}

  public static <T> List<List<T>> of(List<T> items) {
    return of(items, MAX_SIZE);
  }

  public static <T> List<List<T>> of(List<T> items, int maxSize) {
    List<List<T>> batches = new ArrayList<>(Math.ceilDiv(items.size(), maxSize));
    for (int from = 0; from < items.size(); from += maxSize) {
      batches.add(items.subList(from, Math.min(from + maxSize, items.size())));
    }
    return batches;
  }

  /** Returns batches whose items all have the same result of {@code classifier}. */
  public static <T> List<List<T>> ofGroups(Collection<T> items, Function<T, Object> classifier) {
    return items.stream().collect(groupingBy(classifier)).values().stream()
        .flatMap(members -> of(members).stream())
        .toList();
  }
}
