package dev.picket.internal.json;

import static dev.picket.internal.json.JsonSamples.ALLOW_PACKAGE;
import static dev.picket.internal.json.JsonSamples.createConverter;
import static dev.picket.internal.json.JsonSamples.decodeJson;
import static dev.picket.internal.json.JsonSamples.encodeJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.copy.CopyTemplate;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.json.JsonSamples.Line;
import dev.picket.internal.json.JsonSamples.Order;
import dev.picket.internal.serial.DepthLimit;
import dev.picket.internal.util.Reflection;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A value that the JSON codec accepts keeps its contents and the class of each of its objects. */
class JsonRoundTripTest {
  private final ValueConverter values = createConverter(Object.class, ALLOW_PACKAGE);

  @Test
  void samplesKeepTheirClassesAndContents() throws Exception {
    for (Object sample : JsonSamples.createAll()) {
      assertRoundTrip(values, sample);
      Class<?> type = sample instanceof Enum<?> e ? e.getDeclaringClass() : sample.getClass();
      if (Modifier.isPublic(type.getModifiers()) || !Reflection.isJdk(type)) {
        assertRoundTrip(createConverter(type, ALLOW_PACKAGE), sample);
      }
    }
  }

  @Test
  void randomTreesKeepTheirClassesAndContents() throws Exception {
    var random = new Random(18);
    List<Object> leaves = JsonSamples.createAll();
    for (int i = 0; i < 500; i++) {
      assertRoundTrip(values, createTree(random, leaves, 4));
    }
  }

  @Test
  void storedRowsDecodeAndFormatIsUnchanged() throws Exception {
    List<String> rows;
    try (InputStream in = getClass().getResourceAsStream("/formats/values-json.txt")) {
      rows = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    List<Object> samples = JsonSamples.createAll();

    assertThat(samples).map(sample -> encodeJson(values, sample)).isEqualTo(rows);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(describe(decodeJson(values, rows.get(i)))).isEqualTo(describe(samples.get(i)));
    }
  }

  @Test
  void declaredTypesAndSealedSubclassesNeedNoAllowlist() throws Exception {
    assertRoundTrip(createConverter(Order.class), JsonSamples.createOrder());
  }

  @Test
  void typedAndUntypedCachesReadEachOthersRows() throws Exception {
    for (Object sample : List.of(1L, 1.0f, new UUID(1, 2), 'c', JsonSamples.createOrder())) {
      ValueConverter typed = createConverter(sample.getClass());

      assertThat(
              List.of(
                  decodeJson(values, encodeJson(typed, sample)),
                  decodeJson(typed, encodeJson(values, sample))))
          .map(JsonRoundTripTest::describe)
          .containsOnly(describe(sample));
    }
  }

  @Test
  void hitCopiesFromTemplate() {
    Object storedValue = values.encodeAndCopy(JsonSamples.createOrder()).storedValue();
    ((Order) ValueConverter.toUserValue(storedValue)).note = "changed";

    assertThat(storedValue).isInstanceOf(CopyTemplate.class);
    assertThat(((Order) ValueConverter.toUserValue(storedValue)).note).isNull();
  }

  static final class WithTransient {
    transient String memo = "initial";
    List<Integer> first = new ArrayList<>();
    List<Integer> second = first;
  }

  @Test
  void writerKeepsWhatOtherInstancesDecode() throws Exception {
    var value = new WithTransient();
    value.memo = "changed";

    for (WithTransient copy : createCopies(values, value)) {
      assertThat(copy.memo).isEqualTo("initial");
      assertThat(copy.first).isNotSameAs(copy.second);
    }
  }

  @Test
  void viewBecomesIndependentCollection() throws Exception {
    assertThat(createCopies(values, new ArrayList<>(List.of(1, 2, 3)).subList(1, 3)))
        .containsOnly(List.of(2, 3));
  }

  @Test
  void valueAtMaximumDepthRoundTrips() throws Exception {
    Object value = 1L;
    for (int depth = 1; depth < DepthLimit.MAX_DEPTH; depth++) {
      value = new HashMap<>(Map.of(1L, value));
    }
    assertThat(createCopies(values, value)).containsOnly(value);
  }

  private static void assertRoundTrip(ValueConverter values, Object value) throws Exception {
    assertThat(createCopies(values, value))
        .map(JsonRoundTripTest::describe)
        .containsOnly(describe(value));
  }

  /** Returns a local cache's hit, the writer's hit in a shared cache, and another instance's. */
  @SuppressWarnings("unchecked")
  private static <T> List<T> createCopies(ValueConverter values, T value) throws Exception {
    ValueConverter.EncodedValue encoded = values.encodeAndCopy(value);
    Object decoded = CodecFixtures.decode(values, encoded.bytes());
    return Stream.of(
            values.toStoredForm(value),
            encoded.storedValue(),
            values.toStoredFormOfDecoded(decoded))
        .map(storedValue -> (T) ValueConverter.toUserValue(storedValue))
        .toList();
  }

  private static Object createTree(Random random, List<Object> leaves, int depth) {
    if (depth == 0 || random.nextInt(4) == 0) {
      return leaves.get(random.nextInt(leaves.size()));
    }
    List<Object> children =
        Stream.generate(() -> createTree(random, leaves, depth - 1))
            .limit(1 + random.nextInt(3))
            .toList();
    return switch (random.nextInt(7)) {
      case 0 -> new ArrayList<>(children);
      case 1 -> children.toArray();
      case 2 -> Collections.unmodifiableSet(new LinkedHashSet<>(children));
      case 3 -> Optional.of(children.getFirst());
      case 4 -> new JsonSamples.Success<>(children);
      case 5 -> Map.of(new Line("a", random.nextLong(), null), children);
      default -> {
        var map = new LinkedHashMap<String, Object>();
        children.forEach(
            child -> map.put(Character.toString(random.nextInt(1 << random.nextInt(18))), child));
        yield map;
      }
    };
  }

  /** Returns text that differs if any object in {@code value} has another class or content. */
  @SuppressWarnings("JavaUtilDate")
  private static String describe(Object value) {
    Stream<?> children =
        switch (value) {
          case null -> null;
          case Collection<?> collection -> collection.stream();
          case Map<?, ?> map ->
              map.entrySet().stream().flatMap(e -> Stream.of(e.getKey(), e.getValue()));
          case Map.Entry<?, ?> entry -> Stream.of(entry.getKey(), entry.getValue());
          case Optional<?> optional -> optional.stream();
          case Date date -> Stream.of(date.toString(), date.getTime());
          case Object array when array.getClass().isArray() ->
              IntStream.range(0, Array.getLength(array)).mapToObj(i -> Array.get(array, i));
          case Object object
              when !Reflection.isJdk(object.getClass()) && !(object instanceof Enum) ->
              Reflection.getAccessibleFields(object.getClass()).stream()
                  .map(field -> Reflection.readField(field, object));
          default -> null;
        };
    return (value == null ? "" : value.getClass().getName())
        + (children == null
            ? ":" + value
            : children.map(JsonRoundTripTest::describe).collect(joining(", ", "(", ")")));
  }
}
