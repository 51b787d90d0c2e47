package dev.picket.internal.util;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** List operations for a call's keys: usually one, where stream setup would dominate the cost. */
public final class Lists {
  private Lists() {}

  public static <T, R extends @Nullable Object> List<R> map(
      List<T> items, Function<? super T, ? extends R> function) {
    List<R> results = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      results.add(function.apply(items.get(i)));
    }
    return results;
  }

  public static <T> List<T> filter(List<T> items, Predicate<? super T> predicate) {
    List<T> matches = new ArrayList<>(1);
    for (int i = 0; i < items.size(); i++) {
      if (predicate.test(items.get(i))) {
        matches.add(items.get(i));
      }
    }
    return matches;
  }

  /** Returns the median of {@code items}, which must not be empty; of two, the lower one. */
  public static <T extends Comparable<? super T>> T getMedian(List<T> items) {
    return items.stream().sorted().toList().get((items.size() - 1) / 2);
  }
}
