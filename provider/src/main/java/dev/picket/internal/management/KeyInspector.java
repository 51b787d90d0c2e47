package dev.picket.internal.management;

import static java.util.stream.Collectors.joining;

import dev.picket.EntryReport;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.StoreReader;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntConsumer;

/** Inspects the keys that an operator identifies by their string form. */
public final class KeyInspector {
  public static final int MAX_SCANNED_KEYS = 100_000;

  private static final List<Function<String, Object>> PARSERS =
      List.of(text -> text, Long::valueOf, Integer::valueOf, UUID::fromString);

  /** A key that has the string form, and its state. */
  public record Match(Object key, EntryReport report) {
    /** Whether the key has an entry or a row, or may have one. */
    public boolean isStored() {
      return report.state() != EntryReport.State.ABSENT || report.sizeBytes() > 0;
    }

    @Override
    public String toString() {
      return key.getClass().getSimpleName() + " " + key + ": " + report;
    }
  }

  private KeyInspector() {}

  /** Returns the stored ones of {@code matches}, or all if none is stored. */
  public static List<Match> preferStored(List<Match> matches) {
    List<Match> stored = Lists.filter(matches, Match::isStored);
    return stored.isEmpty() ? matches : stored;
  }

  static String inspect(StoreReader store, Class<?> keyType, String text) {
    List<Match> matches = findKeys(store, keyType, text, _ -> {});
    return matches.isEmpty()
        ? "None of the first %,d keys prints as this text".formatted(MAX_SCANNED_KEYS)
        : matches.stream().map(Match::toString).collect(joining("\n"));
  }

  /**
   * Returns the string, numbers and UUID of {@code keyType} that {@code text} denotes. If none is
   * stored, it returns instead the scanned keys whose {@code toString} is {@code text}, if any.
   *
   * @param onScanned receives the number of keys scanned so far
   */
  public static List<Match> findKeys(
      StoreReader store, Class<?> keyType, String text, IntConsumer onScanned) {
    List<Match> parsed = new ArrayList<>();
    for (Function<String, Object> parser : PARSERS) {
      try {
        Object key = parser.apply(text);
        // The parsers also accept "007" and "+7", which no number prints as.
        if (keyType.isInstance(key) && key.toString().equalsIgnoreCase(text)) {
          parsed.add(new Match(key, store.inspect(store.createKey(key))));
        }
      } catch (IllegalArgumentException _) {
        // This parser does not accept the text.
      }
    }
    if (parsed.stream().anyMatch(match -> match.isStored() || match.key.getClass() == keyType)) {
      return parsed;
    }
    List<Match> scanned = new ArrayList<>();
    Iterator<Key> keys = store.iterateKeys();
    for (int count = 1; count <= MAX_SCANNED_KEYS && keys.hasNext(); count++) {
      Key key = keys.next();
      if (keyType.isInstance(key.getUserKey()) && text.equals(key.getUserKey().toString())) {
        scanned.add(new Match(key.getUserKey(), store.inspect(key)));
      }
      onScanned.accept(count);
    }
    return scanned.isEmpty() ? parsed : scanned;
  }
}
