package dev.picket.internal.util;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/** Iterator operations that stay lazy, which those of a stream's {@code flatMap} do not. */
public final class Iterators {
  private Iterators() {}

  /** Opens each of {@code parts} once the previous one has ended. The first is opened at once. */
  public static <T> Iterator<T> concatenate(List<Supplier<Iterator<T>>> parts) {
    return new Iterator<>() {
      private Iterator<T> current = parts.getFirst().get();
      private int nextIndex = 1;

      @Override
      public boolean hasNext() {
        while (!current.hasNext() && nextIndex < parts.size()) {
          current = parts.get(nextIndex).get();
          nextIndex++;
        }
        return current.hasNext();
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return current.next();
      }
    };
  }
}
