package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/** Maps a collection, an array or an optional value to a JSON array. */
record SequenceMapping(
    TypeBinding elementBinding,
    Function<Object, Collection<?>> extractor,
    Function<List<@Nullable Object>, Object> factory)
    implements Mapping {

  static SequenceMapping ofArray(Class<?> arrayType, TypeBinding elementBinding) {
    return new SequenceMapping(
        elementBinding,
        SequenceMapping::viewArray,
        elements -> {
          Object array = Array.newInstance(arrayType.getComponentType(), elements.size());
          for (int i = 0; i < elements.size(); i++) {
            Array.set(array, i, elements.get(i));
          }
          return array;
        });
  }

  @Override
  public void write(Object value, JsonWriter out) throws CodecException {
    if (value instanceof SortedSet<?> sorted && sorted.comparator() != null) {
      throw TypeBindings.createUnsupportedError(value.getClass(), "with a comparator");
    }
    out.generator.writeStartArray();
    for (Object element : extractor.apply(value)) {
      out.writeValue(element, elementBinding);
    }
    out.generator.writeEndArray();
  }

  @Override
  public Object read(JsonToken first, JsonReader in) throws CodecException {
    List<@Nullable Object> elements = in.readElements(first, elementBinding);
    Object value = factory.apply(in.withTimeout(elements));
    checkSize(value, extractor.apply(value).size(), elements.size());
    return value;
  }

  /** Elements that differ only in a field that is not decoded would otherwise be lost. */
  static void checkSize(Object container, int size, int storedSize) throws CodecException {
    if (size != storedSize) {
      throw new CodecException(
          "a decoded %s retains %d of its %d elements"
              .formatted(container.getClass().getName(), size, storedSize));
    }
  }

  private static List<@Nullable Object> viewArray(Object array) {
    return new AbstractList<@Nullable Object>() {
      @Override
      public @Nullable Object get(int index) {
        return Array.get(array, index);
      }

      @Override
      public int size() {
        return Array.getLength(array);
      }
    };
  }
}
