package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.DepthLimit;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads one value. It converts no token to another type, so that a changed type is a miss. */
final class JsonReader {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int ELEMENTS_PER_TIMEOUT_CHECK = 256;

  final JsonParser parser;
  private final long startNanos = System.nanoTime();
  private int depth;

  JsonReader(JsonParser parser) {
    this.parser = parser;
  }

  Object readRoot(TypeBinding binding) throws CodecException {
    Object value = readNextValue(binding);
    if (value == null || parser.nextToken() != null) {
      throw new CodecException("its JSON is not exactly one non-null value");
    }
    return value;
  }

  /**
   * Returns the first token of the next value. If that starts an object, the parser is already at
   * the following token, which shows whether the object has a type tag.
   */
  JsonToken beginValue() throws CodecException {
    JsonToken first = parser.nextToken();
    if (first == null) {
      throw new CodecException("its JSON ends before a value");
    }
    if (first == JsonToken.START_OBJECT) {
      parser.nextToken();
    }
    return first;
  }

  @Nullable Object readNextValue(TypeBinding binding) throws CodecException {
    return readValue(beginValue(), binding);
  }

  @Nullable Object readValue(JsonToken first, TypeBinding binding) throws CodecException {
    if (first == JsonToken.VALUE_NULL && binding.isNullable()) {
      return null;
    }
    if (++depth > DepthLimit.MAX_DEPTH) {
      throw new CodecException(DepthLimit.MESSAGE);
    }
    Object value =
        first == JsonToken.START_OBJECT
                && isAtProperty()
                && TypeTag.find(parser.currentName()) instanceof TypeTag tag
            ? readTagged(tag, binding)
            : binding.getImplicitMapping(first).read(first, this);
    depth--;
    return value;
  }

  boolean isAtProperty() {
    return parser.currentToken() == JsonToken.PROPERTY_NAME;
  }

  /** Reads the elements of the array that begins with {@code first}. */
  List<@Nullable Object> readElements(JsonToken first, TypeBinding binding) throws CodecException {
    checkToken(first, JsonToken.START_ARRAY);
    List<@Nullable Object> elements = new ArrayList<>();
    for (JsonToken next = beginValue(); next != JsonToken.END_ARRAY; next = beginValue()) {
      elements.add(readValue(next, binding));
    }
    return elements;
  }

  /**
   * Returns a view of {@code elements} that throws once {@code TIMEOUT} has passed, because filling
   * a hash table with colliding keys takes quadratic time.
   */
  List<@Nullable Object> withTimeout(List<@Nullable Object> elements) {
    if (elements.size() < ELEMENTS_PER_TIMEOUT_CHECK) {
      return elements;
    }
    return new AbstractList<@Nullable Object>() {
      @Override
      public @Nullable Object get(int index) {
        if (index % ELEMENTS_PER_TIMEOUT_CHECK == 0
            && System.nanoTime() - startNanos > TIMEOUT.toNanos()) {
          throw new IllegalStateException(
              "decoding took more than %d s".formatted(TIMEOUT.toSeconds()));
        }
        return elements.get(index);
      }

      @Override
      public int size() {
        return elements.size();
      }
    };
  }

  static void checkToken(@Nullable JsonToken actual, JsonToken expected) throws CodecException {
    if (actual != expected) {
      throw new CodecException("its JSON has %s where %s is expected".formatted(actual, expected));
    }
  }

  private Object readTagged(TypeTag tag, TypeBinding binding) throws CodecException {
    checkToken(parser.nextToken(), JsonToken.VALUE_STRING);
    Mapping mapping = binding.getTaggedMapping(tag, parser.getString());
    parser.nextToken();
    if (mapping instanceof ObjectMapping) {
      return mapping.read(JsonToken.START_OBJECT, this);
    }
    if (!isAtProperty() || !parser.currentName().equals(TypeTag.VALUE_PROPERTY)) {
      throw new CodecException("its JSON lacks %s after a tag".formatted(TypeTag.VALUE_PROPERTY));
    }
    Object value = mapping.read(beginValue(), this);
    checkToken(parser.nextToken(), JsonToken.END_OBJECT);
    return value;
  }
}
