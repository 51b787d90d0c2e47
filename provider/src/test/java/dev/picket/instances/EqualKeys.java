package dev.picket.instances;

import java.io.Serializable;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Two lists of pairwise equal keys whose serialized forms differ. */
final class EqualKeys {
  private static final List<DayOfWeek> DAYS = List.of(DayOfWeek.values());

  /** These hash codes collide, so a hash set iterates the strings in insertion order. */
  private static final List<String> COLLIDING_STRINGS = List.of("AaAa", "AaBB", "BBAa", "BBBB");

  private record Query(DayOfWeek day, Set<DayOfWeek> days, List<String> words)
      implements Serializable {}

  /** Caches its hash code in a field, as the keys of frameworks do. */
  private static final class CachedHashKey implements Serializable {
    private static final long serialVersionUID = 1;

    private final DayOfWeek day;
    private final int hash;

    CachedHashKey(DayOfWeek day) {
      this.day = day;
      hash = Objects.hash(day, 1);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof CachedHashKey that && day == that.day;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  private EqualKeys() {}

  static List<Object> createKeys() {
    String word = "word";
    return List.of(
        DayOfWeek.MONDAY,
        new HashSet<>(DAYS),
        new HashSet<>(COLLIDING_STRINGS),
        new TreeSet<>(DAYS.subList(0, 3)),
        putDayNumbers(new HashMap<>(), DAYS),
        new Query(DayOfWeek.FRIDAY, EnumSet.allOf(DayOfWeek.class), List.of(word, word)),
        new CachedHashKey(DayOfWeek.SUNDAY));
  }

  static List<Object> createEqualKeys() {
    var twoStrings =
        new ArrayList<>(List.of("word", new StringBuilder("drow").reverse().toString()));
    return List.of(
        DayOfWeek.MONDAY,
        new HashSet<>(DAYS.reversed()),
        new HashSet<>(COLLIDING_STRINGS.reversed()),
        new LinkedHashSet<>(DAYS.subList(0, 3).reversed()),
        putDayNumbers(new EnumMap<>(DayOfWeek.class), DAYS.reversed()),
        new Query(DayOfWeek.FRIDAY, Set.copyOf(DAYS), twoStrings),
        new CachedHashKey(DayOfWeek.SUNDAY));
  }

  static String getEnumHashCodes() {
    return Arrays.toString(DAYS.stream().mapToInt(Object::hashCode).toArray());
  }

  private static Map<DayOfWeek, Integer> putDayNumbers(
      Map<DayOfWeek, Integer> map, List<DayOfWeek> days) {
    days.forEach(day -> map.put(day, day.getValue()));
    return map;
  }
}
