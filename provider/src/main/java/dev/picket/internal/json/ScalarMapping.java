package dev.picket.internal.json;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.picket.internal.serial.CodecException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Maps a value to one token.
 *
 * @param decoder returns null if the parser's current token is not exactly a value of {@code type}
 */
record ScalarMapping<T>(
    Class<T> type, BiConsumer<JsonGenerator, T> encoder, Function<JsonParser, @Nullable T> decoder)
    implements Mapping {
  private static final Set<String> NON_FINITE_NUMBERS = Set.of("NaN", "Infinity", "-Infinity");

  /** Maps a value to a string. {@code parser} may return null. */
  static <T> ScalarMapping<T> ofText(
      Class<T> type, Function<T, String> formatter, Function<String, @Nullable T> parser) {
    return new ScalarMapping<T>(
        type,
        (out, value) -> out.writeString(formatter.apply(value)),
        in -> in.hasToken(JsonToken.VALUE_STRING) ? parser.apply(in.getString()) : null);
  }

  static <T> ScalarMapping<T> ofEnum(Class<T> type) {
    Function<T, String> formatter = constant -> ((Enum<?>) constant).name();
    Map<String, T> constants =
        Arrays.stream(type.getEnumConstants()).collect(toUnmodifiableMap(formatter, c -> c));
    return ofText(type, formatter, constants::get);
  }

  static <T extends Number> ScalarMapping<T> ofInteger(Class<T> type, LongFunction<T> narrower) {
    return new ScalarMapping<T>(
        type,
        (out, value) -> out.writeNumber(value.longValue()),
        in -> {
          if (!in.hasToken(JsonToken.VALUE_NUMBER_INT)) {
            return null;
          }
          T value = narrower.apply(in.getLongValue());
          return value.longValue() == in.getLongValue() ? value : null;
        });
  }

  /** Maps a finite value to a number, and any other to a string. */
  static <T extends Number> ScalarMapping<T> ofFloatingPoint(
      Class<T> type, Function<String, @Nullable T> parser) {
    return new ScalarMapping<T>(
        type,
        (out, value) -> {
          if (Double.isFinite(value.doubleValue())) {
            out.writeNumber(value.toString());
          } else {
            out.writeString(value.toString());
          }
        },
        in ->
            in.hasToken(JsonToken.VALUE_NUMBER_FLOAT) || NON_FINITE_NUMBERS.contains(in.getString())
                ? parser.apply(in.getString())
                : null);
  }

  @Override
  public void write(Object value, JsonWriter out) throws CodecException {
    try {
      encoder.accept(out.generator, type.cast(value));
    } catch (IllegalArgumentException e) {
      throw TypeBindings.createUnsupportedError(type, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public Object read(JsonToken first, JsonReader in) throws CodecException {
    T value = first.isScalarValue() ? decoder.apply(in.parser) : null;
    if (value == null) {
      throw new CodecException(
          "its JSON has a %s that is not a valid %s".formatted(first, type.getTypeName()));
    }
    return value;
  }
}
