package dev.picket.internal.codec;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Random object graphs with shared references and cycles. They contain every class that has a copy
 * plan, and one that needs serialization.
 */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "UnusedVariable", "UndefinedEquals"})
public final class RandomGraph {
  static class NonSerializableBase {
    transient int setByConstructor = 7;
  }

  static class Base extends NonSerializableBase implements Serializable {
    private long id;
    Object inherited;
  }

  public static final class Bean extends Base {
    private final String name;
    private final Object fixed;
    public transient String transientText = "initialized";
    double ratio;
    char letter;
    boolean flag;
    Object next;

    public Bean(String name, Object fixed) {
      this.name = name;
      this.fixed = fixed;
    }
  }

  public static final class AllFinal implements Serializable {
    private final Object content;

    public AllFinal(Object content) {
      this.content = content;
    }
  }

  static final class WithReadObject implements Serializable {
    Object content;
    transient boolean wasRead;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      wasRead = true;
    }
  }

  public record Pair(long number, String text, Object content) implements Serializable {}

  private final Random random;
  private final List<Object> createdObjects = new ArrayList<>();

  private RandomGraph(long seed) {
    random = new Random(seed);
  }

  public static Object of(long seed) {
    Object graph = new RandomGraph(seed).nextComposite(4);
    return isCorruptedBySerialization(graph) ? of(~seed * 31) : graph;
  }

  /** On a cycle that returns to a record or {@code List.of}, the JDK leaves null or a proxy. */
  private static boolean isCorruptedBySerialization(Object graph) {
    try {
      var copy = new GraphText(CodecFixtures.copyWithJdk(graph));
      return copy.toString().contains("CollSer")
          || countReferences(copy) < countReferences(new GraphText(graph));
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private static long countReferences(GraphText graph) {
    return Pattern.compile("#\\d+ ").matcher(graph.toString()).results().count();
  }

  private Object nextObject(int depth) {
    int choice = random.nextInt(10);
    if (choice < 2 && !createdObjects.isEmpty()) {
      return createdObjects.get(random.nextInt(createdObjects.size()));
    }
    return depth == 0 || choice < 4 ? nextLeaf() : nextComposite(depth - 1);
  }

  private Object nextNullableObject(int depth) {
    return random.nextInt(8) == 0 ? null : nextObject(depth);
  }

  private Object nextLeaf() {
    int n = random.nextInt(1000);
    return switch (random.nextInt(15)) {
      case 0 -> n;
      case 1 -> BigDecimal.valueOf(n, 2);
      case 2 -> new UUID(n, n);
      case 3 -> Instant.ofEpochSecond(n);
      case 4 -> DayOfWeek.of(1 + n % 7);
      case 5 -> Locale.forLanguageTag("sr-Latn-RS");
      case 6 -> register(new Date(n));
      case 7 -> register(Timestamp.from(Instant.ofEpochSecond(n, n)));
      case 8 -> register(new byte[] {(byte) n});
      case 9 -> register(new double[] {n, -0.0});
      case 10 -> register(EnumSet.of(DayOfWeek.of(1 + n % 7)));
      case 11 -> register(BitSet.valueOf(new long[] {n}));
      case 12 -> register(new AtomicLong(n));
      case 13 -> register(new StringBuilder().append(n));
      default -> "text " + n;
    };
  }

  private Object nextComposite(int depth) {
    return switch (random.nextInt(28)) {
      case 0, 1, 2, 3 -> nextBean(depth);
      case 4 -> register(new Pair(random.nextLong(), "pair", nextNullableObject(depth)));
      case 5 -> register(new AllFinal(nextNullableObject(depth)));
      case 6 -> fill(new ArrayList<>(), depth);
      case 7 -> fill(new LinkedList<>(), depth);
      case 8 -> fill(new ArrayDeque<>(), depth);
      case 9 -> fill(new HashMap<>(), depth);
      case 10 -> fill(new LinkedHashMap<>(4, 0.75f, random.nextBoolean()), depth);
      case 11 ->
          fill(new TreeMap<>(random.nextBoolean() ? null : Comparator.reverseOrder()), depth);
      case 12 -> fill(new ConcurrentHashMap<>(), depth);
      case 13 -> addDates(random.nextBoolean() ? new HashSet<>() : new LinkedHashSet<>());
      case 14 -> addDates(new TreeSet<>(Comparator.reverseOrder()));
      case 15 -> nextArray(depth);
      case 16 -> register(List.of(nextObject(depth), nextObject(depth), nextObject(depth)));
      case 17 -> register(Stream.of(nextNullableObject(depth), nextNullableObject(depth)).toList());
      case 18 -> register(Map.of("a", nextObject(depth), "b", nextObject(depth)));
      case 19 -> register(Set.copyOf(addDates(new HashSet<>())));
      case 20 -> register(Collections.unmodifiableList(fill(new ArrayList<>(), depth)));
      case 21 -> register(Collections.unmodifiableSortedMap(fill(new TreeMap<>(), depth)));
      case 22 -> register(Collections.unmodifiableSet(addDates(new HashSet<>())));
      case 23 -> register(Collections.singletonMap("only", nextNullableObject(depth)));
      case 24 ->
          register(new AbstractMap.SimpleEntry<>(nextObject(depth), nextNullableObject(depth)));
      case 25 -> register(Arrays.asList(nextArray(depth)));
      case 26 -> register(new EnumMap<>(Map.of(DayOfWeek.MONDAY, nextObject(depth))));
      default ->
          random.nextInt(4) == 0 ? nextWithReadObject(depth) : register(List.of(nextObject(depth)));
    };
  }

  private Bean nextBean(int depth) {
    var bean = register(new Bean("bean " + random.nextInt(), nextLeaf()));
    ((Base) bean).id = random.nextLong();
    bean.setByConstructor = random.nextInt();
    bean.ratio = random.nextDouble();
    bean.letter = (char) random.nextInt();
    bean.flag = random.nextBoolean();
    bean.inherited = nextNullableObject(depth);
    bean.next = nextNullableObject(depth);
    return bean;
  }

  private WithReadObject nextWithReadObject(int depth) {
    var value = register(new WithReadObject());
    value.content = nextNullableObject(depth);
    return value;
  }

  private Object[] nextArray(int depth) {
    int length = random.nextInt(4);
    Object[] array = register(random.nextBoolean() ? new Object[length] : new Serializable[length]);
    Arrays.setAll(array, _ -> nextNullableObject(depth));
    return array;
  }

  private <C extends Collection<Object>> C fill(C collection, int depth) {
    register(collection);
    for (int n = random.nextInt(5); n > 0; n--) {
      collection.add(nextObject(depth));
    }
    return collection;
  }

  private <M extends Map<String, Object>> M fill(M map, int depth) {
    register(map);
    for (int n = random.nextInt(5); n > 0; n--) {
      map.put("key " + random.nextInt(100), nextObject(depth));
    }
    return map;
  }

  private Set<Date> addDates(Set<Date> set) {
    for (int n = random.nextInt(15); n > 0; n--) {
      set.add(register(new Date(random.nextInt())));
    }
    return register(set);
  }

  private <T> T register(T object) {
    createdObjects.add(object);
    return object;
  }
}
