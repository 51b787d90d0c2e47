package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.SerialFieldReader;
import dev.picket.internal.util.Reflection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * Maps a map to a JSON object if all its keys can be property names, and otherwise to an array of
 * pairs.
 *
 * @param factory creates the map from a list of alternating keys and values
 */
record MapMapping(
    TypeBinding keyBinding,
    TypeBinding valueBinding,
    Function<List<@Nullable Object>, Map<?, ?>> factory)
    implements Mapping {
  private static final int MAX_NAME_LENGTH = 256;

  private static final Optional<SerialFieldReader> ACCESS_ORDER =
      SerialFieldReader.find(new LinkedHashMap<>(0, 0.75f, true), "accessOrder", true);

  @Override
  public void write(Object value, JsonWriter out) throws CodecException {
    var map = (Map<?, ?>) value;
    if ((map instanceof SortedMap<?, ?> sorted && sorted.comparator() != null)
        || (map instanceof LinkedHashMap && isInAccessOrder(map))) {
      throw TypeBindings.createUnsupportedError(
          map.getClass(), "with a comparator or in access order");
    }
    if (hasOnlyPropertyNames(map)) {
      out.generator.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.generator.writeName((String) entry.getKey());
        out.writeValue(entry.getValue(), valueBinding);
      }
      out.generator.writeEndObject();
      return;
    }
    out.generator.writeStartArray();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      out.generator.writeStartArray();
      out.writeValue(entry.getKey(), keyBinding);
      checkKey(entry.getKey());
      out.writeValue(entry.getValue(), valueBinding);
      out.generator.writeEndArray();
    }
    out.generator.writeEndArray();
  }

  @Override
  public Object read(JsonToken first, JsonReader in) throws CodecException {
    List<@Nullable Object> mappings = new ArrayList<>();
    if (first == JsonToken.START_OBJECT) {
      if (in.isAtProperty()) {
        var _ = keyBinding.bindClass(String.class);
      }
      for (; in.isAtProperty(); in.parser.nextToken()) {
        mappings.add(in.parser.currentName());
        mappings.add(in.readNextValue(valueBinding));
      }
    } else {
      JsonReader.checkToken(first, JsonToken.START_ARRAY);
      while (in.parser.nextToken() == JsonToken.START_ARRAY) {
        mappings.add(in.readNextValue(keyBinding));
        mappings.add(in.readNextValue(valueBinding));
        JsonReader.checkToken(in.parser.nextToken(), JsonToken.END_ARRAY);
      }
      JsonReader.checkToken(in.parser.currentToken(), JsonToken.END_ARRAY);
    }
    Map<?, ?> map = factory.apply(in.withTimeout(mappings));
    SequenceMapping.checkSize(map, map.size(), mappings.size() / 2);
    return map;
  }

  /** JSON has no shared references, so no decoded object could find a key without equals. */
  private void checkKey(@Nullable Object key) throws CodecException {
    if (key != null
        && !(key instanceof Enum || Reflection.isJdk(key.getClass()))
        && keyBinding.bindClass(key.getClass()).mapping() instanceof ObjectMapping object
        && object.isComparedByIdentity) {
      throw TypeBindings.createUnsupportedError(key.getClass(), "a map key without equals");
    }
  }

  private static boolean isInAccessOrder(Map<?, ?> map) {
    return ACCESS_ORDER.isEmpty() || (Boolean) ACCESS_ORDER.get().read(map);
  }

  private static boolean hasOnlyPropertyNames(Map<?, ?> map) {
    for (Object key : map.keySet()) {
      if (!(key instanceof String name && isPropertyName(name))) {
        return false;
      }
    }
    return true;
  }

  /** The parser's table of names preserves neither unpaired surrogates nor all NUL characters. */
  private static boolean isPropertyName(String key) {
    if (key.length() > MAX_NAME_LENGTH || key.startsWith(TypeTag.RESERVED_PREFIX)) {
      return false;
    }
    for (int i = 0; i < key.length(); i++) {
      if (key.charAt(i) == 0 || Character.isSurrogate(key.charAt(i))) {
        return false;
      }
    }
    return true;
  }
}
