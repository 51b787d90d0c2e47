package dev.picket.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.serial.UndecodableException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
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
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Values for the JSON codec. {@code formats/values-json.txt} has their rows, in this order. */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "UnusedVariable"})
final class JsonSamples {
  static final String ALLOW_PACKAGE = "serial-filter=dev.picket.internal.json.*";

  enum Status {
    OPEN,
    CLOSED {}
  }

  sealed interface Result<T> {}

  record Success<T>(T value) implements Result<T> {}

  record Failure<T>(String reason) implements Result<T> {}

  record Line(String sku, long quantity, BigDecimal price) {}

  static class Entity<I> {
    I id;
  }

  /** Has no getters, no constructor without parameters, and is not serializable. */
  static final class Order extends Entity<UUID> {
    private final List<Line> lines =
        new ArrayList<>(List.of(new Line("a", 2, new BigDecimal("1.50"))));
    private final Map<Long, Set<Status>> history =
        new HashMap<>(Map.of(7L, new HashSet<>(Set.of(Status.CLOSED))));
    private final Map<String, Object> attributes = new TreeMap<>(Map.of("int", 1, "long", 1L));
    private final Result<List<Line>> result =
        new Success<>(List.of(new Line("b", 1, BigDecimal.TEN)));
    private final Optional<Instant> shipped = Optional.of(Instant.EPOCH);
    private final EnumSet<Status> flags = EnumSet.noneOf(Status.class);
    private final ZoneId zone = ZoneId.of("Europe/Paris");
    private final Line[] returned = {};
    private final char currencySign = '€';
    String note = "initial";

    Order(UUID id) {
      this.id = id;
      note = null;
    }
  }

  private JsonSamples() {}

  static ValueConverter createConverter(Class<?> valueType, String... settings) {
    return CodecFixtures.createConverter(
        CodecFixtures.LOADER,
        valueType,
        Stream.concat(Stream.of("defaults.value-codec=json"), Stream.of(settings))
            .toArray(String[]::new));
  }

  static Object decodeJson(ValueConverter values, String json) throws UndecodableException {
    return CodecFixtures.decode(values, CodecFixtures.createFrame("json", json.getBytes(UTF_8), 0));
  }

  static String encodeJson(ValueConverter values, Object value) {
    byte[] frame = values.encodeAndCopy(value).bytes();
    return new String(frame, Integer.BYTES, frame.length - Integer.BYTES, UTF_8);
  }

  static Order createOrder() {
    return new Order(new UUID(1, 2));
  }

  static List<Object> createScalars() {
    return List.of(
        "",
        "\"é\\\n\0😀" + (char) 0xD800,
        true,
        (byte) -128,
        (short) 1,
        1,
        1L,
        Long.MIN_VALUE,
        'c',
        0.1f,
        Float.NaN,
        1.0,
        -0.0,
        1e300,
        Double.NEGATIVE_INFINITY,
        BigInteger.TWO.pow(70),
        new BigDecimal("1.10"),
        new BigDecimal("1E+3"),
        new UUID(1, 2),
        Currency.getInstance("EUR"),
        URI.create("urn:a:b"),
        Locale.forLanguageTag("zh-Hant-TW"),
        Instant.MAX,
        Duration.ofNanos(-1),
        Period.of(1, -2, 3),
        LocalDate.MIN,
        LocalTime.NOON,
        LocalDateTime.MAX,
        OffsetTime.MAX,
        OffsetDateTime.parse("2020-01-01T00:00+02:00"),
        ZonedDateTime.parse("2020-10-25T02:30+01:00[Europe/Paris]"),
        Year.of(12_345),
        YearMonth.of(2020, 2),
        MonthDay.of(2, 29),
        ZoneOffset.UTC,
        ZoneId.of("UTC"),
        new Date(-1),
        new java.sql.Date(1),
        new Time(2),
        Timestamp.from(Instant.ofEpochSecond(-3, 4)),
        DayOfWeek.MONDAY,
        Status.CLOSED);
  }

  static List<Object> createContainers() {
    List<Object> list = List.of(1L, "a");
    Map<Long, String> map = Map.of(1L, "a");
    var ordered = new LinkedHashMap<String, Object>();
    ordered.put("z", null);
    ordered.put("a", 1L);
    return List.of(
        new byte[] {0, -1},
        new int[][] {{1}, {}},
        new double[] {Double.NaN},
        new String[] {"a", null},
        new Object[] {1, 1L},
        new Line[] {new Line("a", 1, null)},
        new ArrayList<>(list),
        new LinkedList<>(list),
        new ArrayDeque<>(list),
        new HashSet<>(Set.of(1L)),
        new LinkedHashSet<>(list),
        new TreeSet<>(Set.of(2, 1)),
        Arrays.asList(1L, null),
        list,
        List.of(),
        List.of(1, 2, 3),
        Stream.of(1L, null).toList(),
        Set.of(),
        Set.of(1L),
        Collections.emptyList(),
        Collections.emptySet(),
        Collections.singletonList(null),
        Collections.singleton(1L),
        Optional.empty(),
        Optional.of(Optional.of(1L)),
        OptionalInt.of(1),
        OptionalLong.empty(),
        OptionalDouble.of(1),
        Map.entry(1L, "a"),
        new SimpleEntry<>("a", null),
        new SimpleImmutableEntry<>(null, 1),
        new HashMap<>(map),
        ordered,
        new TreeMap<>(map),
        new ConcurrentHashMap<>(map),
        map,
        Map.of(),
        Map.of("@type", "Long"),
        Map.of("😀\0", 1),
        Map.of(new Line("a", 1, null), 1),
        Collections.emptyMap(),
        Collections.singletonMap(null, 1),
        EnumSet.of(Status.CLOSED),
        new EnumMap<>(Map.of(Status.OPEN, 1)),
        Collections.unmodifiableCollection(list),
        Collections.unmodifiableList(new ArrayList<>(list)),
        Collections.unmodifiableList(new LinkedList<>(list)),
        Collections.unmodifiableSet(new LinkedHashSet<>(list)),
        Collections.unmodifiableSortedSet(new TreeSet<>(Set.of(1))),
        Collections.unmodifiableNavigableSet(new TreeSet<>(Set.of(1))),
        Collections.unmodifiableMap(ordered),
        Collections.unmodifiableSortedMap(new TreeMap<>(map)),
        Collections.unmodifiableNavigableMap(new TreeMap<>(map)),
        new Failure<>("a"),
        createOrder());
  }

  static List<Object> createAll() {
    return Stream.concat(createScalars().stream(), createContainers().stream()).toList();
  }
}
