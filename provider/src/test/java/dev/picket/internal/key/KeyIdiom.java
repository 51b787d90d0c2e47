package dev.picket.internal.key;

import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One way to write {@code equals}, and a generator of keys from a domain small enough to repeat.
 */
record KeyIdiom(String name, Function<KeyIdiom.Source, Object> generator) {
  static final class Source {
    private final Random random;

    Source(long seed) {
      random = new Random(seed);
    }

    @SafeVarargs
    final <T> T pickOne(T... choices) {
      return choices[random.nextInt(choices.length)];
    }

    int nextInt() {
      return pickOne(0, 1, 2, 4, 12, -1);
    }

    /** Never the same instance twice. "Aa" and "BB" have the same hash code. */
    @SuppressWarnings("UnnecessaryStringBuilder")
    String nextText() {
      return new StringBuilder(pickOne("", "a", "A", "Aa", "BB", "a ", "a-b", "ab")).toString();
    }

    String nextTextOrNull() {
      return random.nextInt(5) == 0 ? null : nextText();
    }

    <T> List<T> nextList(Function<Source, T> element) {
      return Stream.generate(() -> element.apply(this)).limit(random.nextInt(3)).toList();
    }
  }

  List<Object> generateKeys(long seed, int keyCount) {
    var source = new Source(seed * 31 + name.hashCode());
    return Stream.generate(() -> generator.apply(source)).limit(keyCount).toList();
  }

  @Override
  public String toString() {
    return name;
  }
}
