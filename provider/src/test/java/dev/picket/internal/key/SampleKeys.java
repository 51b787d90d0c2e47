package dev.picket.internal.key;

import static java.time.DayOfWeek.FRIDAY;
import static java.time.DayOfWeek.MONDAY;

import dev.picket.internal.codec.CodecFixtures;
import io.quarkus.cache.CompositeCacheKey;
import io.quarkus.cache.DefaultCacheKey;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.hibernate.cache.internal.BasicCacheKeyImplementation;
import org.hibernate.cache.internal.CacheKeyImplementation;
import org.hibernate.cache.internal.NaturalIdCacheKey;
import org.hibernate.cache.spi.QueryKey;
import org.springframework.cache.interceptor.SimpleKey;

/** Groups of equal keys. Keys of different groups are unequal. The fixture names these classes. */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "EqualsGetClass", "UnusedVariable"})
public final class SampleKeys {
  private SampleKeys() {}

  record Point(int x, Object label) {}

  record Sorted(TreeSet<String> names, EnumSet<DayOfWeek> days) {}

  record Tagged(String id, String note) {
    Tagged {
      Objects.requireNonNull(note);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Tagged that && id().equals(that.id);
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  static final class Singleton {
    static final Singleton INSTANCE = new Singleton();
  }

  /** Compares its id if it has one, and otherwise its transient name. */
  static class Entity {
    final Long id;
    final transient String name;
    Object ignored;

    Entity(Long id, String name, Object ignored) {
      this.id = id;
      this.name = name;
      this.ignored = ignored;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entity that
          && (id == null ? that.id == null && name.equals(that.name) : id.equals(that.id));
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(id);
    }
  }

  static final class SubEntity extends Entity {
    int extra = 5;

    SubEntity(Long id) {
      super(id, "sub", null);
    }
  }

  abstract static class Id {
    final long number = Long.parseLong("1");

    @Override
    public boolean equals(Object other) {
      return other != null && getClass() == other.getClass() && number == ((Id) other).number;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(number);
    }
  }

  static final class UserId extends Id {}

  static final class OrderId extends Id {}

  /** Compares fewer fields of its point than {@code Point.equals} does. */
  record Column(Point point) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Column that && point.x() == that.point.x();
    }

    @Override
    public int hashCode() {
      return point.x();
    }
  }

  record Price(BigDecimal amount) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Price that && amount.compareTo(that.amount) == 0;
    }

    @Override
    public int hashCode() {
      return amount.intValue();
    }
  }

  /** Structured like the keys that Payara generates: equals compares the hash first. */
  static final class EagerHash {
    private final int hashCode;
    private final Object[] values;

    EagerHash(Object... values) {
      this.values = values;
      hashCode = Arrays.deepHashCode(values);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof EagerHash that
          && hashCode == that.hashCode
          && Arrays.deepEquals(values, that.values);
    }

    @Override
    public int hashCode() {
      return hashCode;
    }
  }

  static final class LazyHash {
    private DayOfWeek day = MONDAY;
    private int h;

    @Override
    public boolean equals(Object other) {
      return other instanceof LazyHash that && hashCode() == that.hashCode() && day == that.day;
    }

    @Override
    public int hashCode() {
      if (h == 0) {
        h = day.hashCode();
      }
      return h;
    }
  }

  /** Its hash is data, not a cache. */
  static final class Blob {
    private final int hash;
    private final String name;

    Blob(int hash, String name) {
      this.hash = hash;
      this.name = name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Blob that && hash == that.hash && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Compares its content only through the hash. */
  static final class HashOnly {
    private final String content;
    private final int hash;

    HashOnly(String content) {
      this.content = content;
      hash = Objects.hashCode(content);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof HashOnly that && hash == that.hash;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  static List<List<Object>> listGroups() throws ReflectiveOperationException {
    var shared = new ArrayList<>(List.of(1));
    var time = "2026-10-25T02:30";
    return List.of(
        createGroup("1"),
        createGroup(1),
        createGroup(1L),
        createGroup((short) 1),
        createGroup('1'),
        createGroup(""),
        createGroup("\ud800"),
        createGroup("\ud801"),
        createGroup("?"),
        createGroup(0.0),
        createGroup(-0.0),
        createGroup(0.0f),
        createGroup(Double.NaN, Double.longBitsToDouble(0x7ff8000000000001L)),
        createGroup(BigInteger.ONE),
        createGroup(new BigDecimal("1.0"), BigDecimal.valueOf(10, 1)),
        createGroup(new BigDecimal("1.00")),
        createGroup(new UUID(1, 2)),
        createGroup(new Date(5), new java.sql.Date(5), new java.sql.Time(5)),
        createGroup(new Timestamp(5)),
        createGroup(Instant.ofEpochMilli(5)),
        createGroup(LocalDate.MAX),
        createGroup(Duration.ofHours(24), Duration.ofDays(1)),
        createGroup(Period.ofMonths(12)),
        createGroup(Period.ofYears(1)),
        createGroup(ZoneId.of("UTC")),
        createGroup(ZoneOffset.UTC),
        createGroup(OffsetDateTime.parse(time + "+02:00")),
        createGroup(ZonedDateTime.parse(time + "+02:00[Europe/Paris]")),
        createGroup(ZonedDateTime.parse(time + "+01:00[Europe/Paris]")),
        createGroup(GregorianCalendar.from(ZonedDateTime.parse(time + "+01:00[Europe/Paris]"))),
        createGroup(Locale.US, Locale.forLanguageTag("EN-us")),
        createGroup(Locale.forLanguageTag("en-Latn-US")),
        createGroup(Locale.forLanguageTag("en-US-u-ca-buddhist")),
        createGroup(Locale.of("ill formed")),
        createGroup(Locale.of("ill-formed")),
        createGroup(URI.create("HTTP://Example.org/a%2f"), URI.create("http://example.org/a%2F")),
        createGroup(URI.create("http://example.org/A%2F")),
        createGroup(MONDAY),
        createGroup(String.class),
        createGroup(int.class),
        createGroup(String.class.getMethod("indexOf", int.class)),
        createGroup(Singleton.INSTANCE),
        createGroup(Optional.of(1)),
        createGroup(Optional.empty()),
        createGroup(Path.of("a", "b")),
        createGroup(StandardCharsets.UTF_8),
        createGroup(ByteBuffer.wrap(new byte[] {1, 2}, 1, 1), ByteBuffer.wrap(new byte[] {2})),
        createGroup(
            List.of(1), Arrays.asList(1), new LinkedList<>(shared), Collections.singletonList(1)),
        createGroup(List.of(shared, shared), List.of(List.of(1), new ArrayList<>(shared))),
        createGroup(List.of("ab", "c")),
        createGroup(List.of("a", "bc")),
        createGroup(Arrays.asList(null, 1)),
        createGroup(Set.of(1)),
        createGroup(
            Set.of("a", "b"),
            new LinkedHashSet<>(List.of("b", "a")),
            new TreeSet<>(Set.of("a", "b"))),
        createGroup(EnumSet.allOf(DayOfWeek.class), new HashSet<>(List.of(DayOfWeek.values()))),
        createGroup(
            Map.of(MONDAY, 1, FRIDAY, 2),
            new HashMap<>(Map.of(MONDAY, 1, FRIDAY, 2)),
            new EnumMap<>(Map.of(MONDAY, 1, FRIDAY, 2)),
            new TreeMap<>(Map.of(MONDAY, 1, FRIDAY, 2)).descendingMap()),
        createGroup(Map.of(MONDAY, 2, FRIDAY, 1)),
        createGroup(Map.entry(1, 2), new AbstractMap.SimpleEntry<>(1, 2)),
        createGroup(new Point(1, MONDAY)),
        createGroup(new Point(0, null)),
        createGroup(new Point(1, new Date(1))),
        createGroup(new Sorted(new TreeSet<>(Set.of("a")), EnumSet.of(MONDAY))),
        createGroup(new Tagged("a", "one"), new Tagged("a", "two")),
        createGroup(new Tagged("b", "one")),
        createGroup(new Entity(1L, "a", "x"), new Entity(1L, "b", new Object()), new SubEntity(1L)),
        createGroup(new Entity(null, "a", "x"), new Entity(null, "a", Thread.currentThread())),
        createGroup(new Entity(null, "b", "x")),
        createGroup(new UserId()),
        createGroup(new OrderId()),
        createGroup(new Column(new Point(1, "a")), new Column(new Point(1, "b"))),
        createGroup(new Price(new BigDecimal("1.5")), new Price(new BigDecimal("1.50"))),
        createGroup(new EagerHash(MONDAY, new int[] {-1}), new EagerHash(MONDAY, new int[] {-1})),
        createGroup(new LazyHash()),
        createGroup(new HashOnly("Aa"), new HashOnly("BB")),
        createGroup(new HashOnly("b")),
        createGroup(new Blob(1, "a")),
        createGroup(new Blob(2, "a")),
        createGroup(SimpleKey.EMPTY, new SimpleKey()),
        createGroup(new SimpleKey(MONDAY, new Point(1, null), null)),
        createGroup(new SimpleKey(List.of(1), "a"), new SimpleKey(new LinkedList<>(shared), "a")),
        createGroup(
            new SimpleKey(new double[] {-0.0}, new char[] {'\uffff'}, new boolean[] {true})),
        createGroup(new CompositeCacheKey(MONDAY, 1L)),
        createGroup(new DefaultCacheKey("cache")),
        createGroup(new BasicCacheKeyImplementation(1L, "Order", 1)),
        createGroup(new CacheKeyImplementation(new Serializable[] {1L, "a"}, "Order", "tenant", 9)),
        createGroup(new CacheKeyImplementation(1L, "Order", "tenant", 9)),
        createGroup(new CacheKeyImplementation(1L, "Order", null, 9)),
        createGroup(new NaturalIdCacheKey("isbn", "Book", null, 9)),
        createGroup(createQueryKey(1L, 9)),
        createGroup(createQueryKey(2L, 9)));
  }

  /** Returns keys whose hash is JVM-specific, and cannot be recomputed from their other fields. */
  static List<Object> listWithForeignHash() throws ReflectiveOperationException {
    int hash = MONDAY.hashCode();
    return List.of(
        new BasicCacheKeyImplementation(MONDAY, "Day", hash),
        new CacheKeyImplementation(new Serializable[] {1L, (byte) 0}, "Shift", null, hash),
        new NaturalIdCacheKey(new Object[] {"MONDAY"}, "Day", null, hash),
        createQueryKey("MONDAY", hash));
  }

  static List<Object> listPortable() throws ReflectiveOperationException {
    return listGroups().stream().flatMap(List::stream).toList();
  }

  public static List<Object> listAll() throws ReflectiveOperationException {
    var all = new ArrayList<>(listPortable());
    all.addAll(listWithForeignHash());
    return all;
  }

  static List<Object> listWithIdioms() throws ReflectiveOperationException {
    return Stream.concat(listAll().stream(), SupportedKeys.generateKeys(1, 4).stream()).toList();
  }

  private static List<Object> createGroup(Object... keys) {
    return List.of(keys);
  }

  private static QueryKey createQueryKey(Object parameter, int hash)
      throws ReflectiveOperationException {
    var memento =
        Class.forName(
                "org.hibernate.query.internal.QueryParameterBindingsImpl$ParameterBindingsMementoImpl")
            .getDeclaredConstructor(Object[].class, int.class);
    memento.setAccessible(true);
    return new QueryKey(
        "select * from t where c = ?",
        (QueryKey.ParameterBindingsMemento) memento.newInstance(new Object[] {parameter}, hash),
        null,
        10,
        Set.of("filter"));
  }

  /** Writes a line for each key: this JVM's hash of an enum, the digest and the stored form. */
  static void main(String[] arguments) throws Exception {
    KeyCodec keys = CodecFixtures.createCodecs().getKeyCodec();
    var lines = new ArrayList<String>();
    for (Object key : listWithIdioms()) {
      String stored = Base64.getEncoder().encodeToString(keys.encode(key));
      lines.add(MONDAY.hashCode() + " " + keys.computeDigest(key).toBase64() + " " + stored);
    }
    Files.write(Path.of(arguments[0]), lines);
  }
}
