package dev.picket.internal.key;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import dev.picket.internal.util.ImmutableTypes;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.Normalizer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Generates unequal values that a lenient {@code equals} may treat as equal to a given one. */
@SuppressWarnings("JavaUtilDate")
record ValuePerturbations(KeyClassifier classifier) {
  record Pair(@Nullable Object left, @Nullable Object right) {}

  private static final int MAX_DEPTH = 3;
  private static final int MAX_ENUM_CONSTANTS = 64;
  private static final int MAX_SEPARATORS = 16;
  private static final Pattern SEPARATOR = Pattern.compile("[^\\p{L}\\p{N}]+");

  /** Returns a few values that differ in case, whitespace, rounding or order. */
  static List<Object> listBasic(@Nullable Object value) {
    return filterUnequal(value, createBasic(value));
  }

  /** Returns more values, including those in which an object nested in {@code value} differs. */
  List<Object> listExtended(@Nullable Object value) {
    return listExtended(value, 1);
  }

  /** Returns pairs with the same sum, difference, ratio or concatenation, and the swapped pair. */
  static List<Pair> listPairs(@Nullable Object first, @Nullable Object second) {
    var pairs = new ArrayList<>(List.of(new Pair(second, first)));
    if (first instanceof Number a && isInteger(a) && second instanceof Number b && isInteger(b)) {
      long x = a.longValue();
      long y = b.longValue();
      for (long[] pair : new long[][] {{2 * x, 2 * y}, {x + 1, y + 1}, {x + 1, y - 1}}) {
        pairs.add(new Pair(convertLike(a, pair[0]), convertLike(b, pair[1])));
      }
    }
    if (isText(first) && isText(second)) {
      forEachSplit(
          String.valueOf(first),
          String.valueOf(second),
          (prefix, suffix) -> {
            try {
              pairs.add(new Pair(parseLike(first, prefix), parseLike(second, suffix)));
            } catch (NumberFormatException _) {
              // The types of the two fields cannot represent this split.
            }
          });
    }
    pairs.removeIf(
        pair -> Objects.deepEquals(pair.left, first) && Objects.deepEquals(pair.right, second));
    return pairs;
  }

  /** Visits other ways to split {@code first + separator + second}, for likely separators. */
  private static void forEachSplit(String first, String second, BiConsumer<String, String> action) {
    if (!first.isEmpty()) {
      int last = first.length() - 1;
      action.accept(first.substring(0, last), first.substring(last) + second);
    }
    if (!second.isEmpty()) {
      action.accept(first + second.charAt(0), second.substring(1));
    }
    for (String separator : listSeparators(first)) {
      int index = first.lastIndexOf(separator);
      String moved = first.substring(index + separator.length());
      action.accept(first.substring(0, index), moved + separator + second);
    }
    for (String separator : listSeparators(second)) {
      String moved = second.substring(0, second.indexOf(separator));
      action.accept(first + separator + moved, second.substring((moved + separator).length()));
    }
  }

  private static List<String> listSeparators(String text) {
    return SEPARATOR
        .matcher(text)
        .results()
        .flatMap(run ->
            Stream.concat(
                Stream.of(run.group()), run.group().chars().mapToObj(Character::toString)))
        .distinct()
        .limit(MAX_SEPARATORS)
        .toList();
  }

  private static Stream<?> createBasic(@Nullable Object value) {
    return switch (value) {
      case String text ->
          Stream.of(text.toUpperCase(Locale.ROOT), text.toLowerCase(Locale.ROOT), text + ' ');
      case Number number when isInteger(number) ->
          Stream.of(1, -1).map(delta -> convertLike(number, number.longValue() + delta));
      case Character letter ->
          Stream.of(Character.toUpperCase(letter), Character.toLowerCase(letter));
      case Double number -> Stream.of(Math.nextUp(number), Math.nextDown(number));
      case Float number -> Stream.of(Math.nextUp(number), Math.nextDown(number));
      case Date date when date.getClass() == Date.class ->
          Stream.of(new Date(date.getTime() + 1), new Date(date.getTime() - 1));
      case Instant time -> perturbNanoseconds(time);
      case LocalDateTime time -> perturbNanoseconds(time);
      case OffsetDateTime time ->
          Stream.of(time.withOffsetSameInstant(getAdjacentOffset(time.getOffset())));
      case ZonedDateTime time ->
          Stream.of(time.withZoneSameInstant(getAdjacentOffset(time.getOffset())));
      case List<?> list when list.size() > 1 -> Stream.of(new ArrayList<>(list.reversed()));
      case Object[] array when array.length > 1 -> Stream.of((Object) copyReversed(array));
      case null, default -> Stream.empty();
    };
  }

  private List<Object> listExtended(@Nullable Object value, int depth) {
    if (value == null || depth > MAX_DEPTH) {
      return List.of();
    }
    return filterUnequal(
        value,
        Stream.of(createBasic(value), createExtended(value, depth), convertType(value))
            .flatMap(candidates -> candidates));
  }

  /** Returns the same content in another class, for a field that is declared as a supertype. */
  private static Stream<?> convertType(Object value) {
    return switch (value) {
      case Number number when isInteger(number) -> Stream.of(number.longValue(), number.toString());
      case Set<?> set -> Stream.of(new ArrayList<>(set));
      default ->
          ImmutableTypes.contains(value.getClass()) ? Stream.of(value.toString()) : Stream.empty();
    };
  }

  private Stream<?> createExtended(Object value, int depth) {
    return switch (value) {
      case String text -> perturbText(text);
      case Number number when isInteger(number) -> perturbInteger(number);
      case BigInteger number -> Stream.of(number.add(BigInteger.ONE), number.negate());
      case BigDecimal number ->
          Stream.of(
              number.setScale(number.scale() + 1),
              number.add(number.ulp().movePointLeft(20)),
              number.negate());
      case Double number -> Stream.of(-number);
      case Float number -> Stream.of(-number);
      case Enum<?> constant ->
          Arrays.stream(constant.getDeclaringClass().getEnumConstants()).limit(MAX_ENUM_CONSTANTS);
      case UUID id ->
          Stream.of(
              new UUID(id.getMostSignificantBits() ^ 1, id.getLeastSignificantBits()),
              new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits() ^ 1));
      case LocalDate date ->
          Stream.of(
              date.withDayOfMonth(date.getDayOfMonth() == 1 ? 2 : 1),
              date.withYear(date.getYear() == 2000 ? 2004 : 2000));
      case LocalTime _, OffsetDateTime _, ZonedDateTime _ -> perturbNanoseconds((Temporal) value);
      case Duration duration -> Stream.of(duration.plusNanos(duration.isNegative() ? 1 : -1));
      case Locale locale -> Stream.of(Locale.of(locale.getLanguage()));
      case Optional<?> optional ->
          listExtended(optional.orElse(null), depth + 1).stream().map(Optional::of);
      default -> perturbNested(value, depth);
    };
  }

  /** Flips the lowest bit, which cannot overflow the range of the class. */
  private static Stream<?> perturbNanoseconds(Temporal time) {
    return Stream.of(time.with(NANO_OF_SECOND, time.getLong(NANO_OF_SECOND) ^ 1));
  }

  private static Stream<?> perturbText(String text) {
    if (text.isEmpty()) {
      return Stream.empty();
    }
    String head = text.substring(0, text.length() - 1);
    String tail = text.substring(1);
    Stream<String> shortened =
        listSeparators(text).stream().map(separator -> removeFirst(text, separator));
    return Stream.concat(
        shortened,
        Stream.of(
            head,
            tail,
            head + (char) (text.charAt(head.length()) ^ 1),
            (char) (text.charAt(0) ^ 1) + tail,
            SEPARATOR.matcher(text).replaceAll(""),
            Normalizer.normalize(text, Normalizer.Form.NFD),
            Normalizer.normalize(text, Normalizer.Form.NFKC),
            new StringBuilder(text).reverse().toString()));
  }

  private static String removeFirst(String text, String substring) {
    int index = text.indexOf(substring);
    return text.substring(0, index) + text.substring(index + substring.length());
  }

  /** Clears each set bit, and the sign. */
  private static Stream<?> perturbInteger(Number number) {
    long bits = number.longValue();
    return LongStream.concat(
            LongStream.iterate(bits, mask -> mask != 0, mask -> mask & (mask - 1))
                .map(mask -> bits ^ Long.lowestOneBit(mask)),
            LongStream.of(Math.abs(bits)))
        .mapToObj(changed -> convertLike(number, changed));
  }

  private Stream<?> perturbNested(Object value, int depth) {
    return switch (classifier.getKind(value)) {
      case KeyKind.Builtin.OBJECT_ARRAY, KeyKind.Builtin.PRIMITIVE_ARRAY -> {
        @Nullable Object[] elements = new Object[Array.getLength(value)];
        Arrays.setAll(elements, index -> Array.get(value, index));
        yield perturbElements(elements, 1, depth, changed -> createArrayLike(value, changed));
      }
      case ContainerKind kind ->
          perturbElements(
              kind.toArray(value),
              kind.getGroupSize(),
              depth,
              changed -> createContainerLike(kind, value, changed));
      // At depth 1, the value has its own EqualsProbe.
      case ObjectKind kind when depth > 1 ->
          IntStream.range(0, kind.fields.size())
              .boxed()
              .flatMap(index -> replaceElement(kind.readFields(value), index, depth))
              .map(kind::tryCreate);
      default -> Stream.empty();
    };
  }

  /** Reverses the elements, drops the last group, or changes the first or the last element. */
  private Stream<?> perturbElements(
      @Nullable Object[] elements,
      int groupSize,
      int depth,
      Function<@Nullable Object[], @Nullable Object> create) {
    if (elements.length == 0) {
      return Stream.empty();
    }
    Stream<@Nullable Object[]> rearranged =
        Stream.of(copyReversed(elements), Arrays.copyOf(elements, elements.length - groupSize));
    Stream<@Nullable Object[]> replaced =
        Stream.of(0, elements.length - 1)
            .distinct()
            .flatMap(index -> replaceElement(elements, index, depth));
    return Stream.concat(rearranged, replaced).map(create);
  }

  private Stream<@Nullable Object[]> replaceElement(
      @Nullable Object[] elements, int index, int depth) {
    return listExtended(elements[index], depth + 1).stream()
        .map(replacement -> copyWith(elements, index, replacement));
  }

  static @Nullable Object[] copyWith(@Nullable Object[] array, int index, @Nullable Object value) {
    @Nullable Object[] copy = array.clone();
    copy[index] = value;
    return copy;
  }

  private static @Nullable Object createArrayLike(Object original, @Nullable Object[] elements) {
    Object array = Array.newInstance(original.getClass().getComponentType(), elements.length);
    try {
      for (int i = 0; i < elements.length; i++) {
        Array.set(array, i, elements[i]);
      }
      return array;
    } catch (IllegalArgumentException _) {
      return null;
    }
  }

  private static @Nullable Object createContainerLike(
      ContainerKind kind, Object original, @Nullable Object[] elements) {
    try {
      return ContainerKind.isReplaceable(original)
          ? kind.createStandard(elements)
          : Objects.requireNonNullElseGet(
              ContainerFactory.forCopy(kind, elements, original)
                  .createClosest(original.getClass(), Object.class),
              () -> kind.createStandard(elements));
    } catch (RuntimeException _) {
      // A Map.Entry has no elements left, or a comparator rejects an element.
      return null;
    }
  }

  private static List<Object> filterUnequal(@Nullable Object value, Stream<?> candidates) {
    var unequal = new ArrayList<Object>();
    candidates.forEach(candidate -> {
      try {
        if (candidate != null && !Objects.deepEquals(candidate, value)) {
          unequal.add(candidate);
        }
      } catch (RuntimeException _) {
        // The candidate violates an invariant of its class.
      }
    });
    return unequal;
  }

  private static @Nullable Object[] copyReversed(@Nullable Object[] array) {
    @Nullable Object[] reversed = array.clone();
    Collections.reverse(Arrays.asList(reversed));
    return reversed;
  }

  private static boolean isInteger(@Nullable Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  private static boolean isText(@Nullable Object value) {
    return value instanceof String || isInteger(value);
  }

  private static Object parseLike(@Nullable Object original, String text) {
    return original instanceof Number number ? convertLike(number, Long.parseLong(text)) : text;
  }

  private static Object convertLike(Number original, long value) {
    return switch (original) {
      case Integer _ -> (int) value;
      case Short _ -> (short) value;
      case Byte _ -> (byte) value;
      default -> value;
    };
  }

  private static ZoneOffset getAdjacentOffset(ZoneOffset offset) {
    int seconds = offset.getTotalSeconds();
    return ZoneOffset.ofTotalSeconds(seconds > 0 ? seconds - 1 : seconds + 1);
  }
}
