package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.CollectionViews;
import dev.picket.internal.serial.DepthLimit;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes one value, and adds a type tag wherever the declared type does not imply the class. */
final class JsonWriter {
  final JsonGenerator generator;

  /** The innermost field that is being written, for error messages. */
  @Nullable Field currentField;

  private int depth;

  JsonWriter(JsonGenerator generator) {
    this.generator = generator;
  }

  void writeRoot(Object value, TypeBinding binding) throws CodecException {
    try {
      writeValue(value, binding);
    } catch (CodecException e) {
      throw currentField == null
          ? e
          : new CodecException(
              "%s (in the field %s of %s)"
                  .formatted(
                      e.getMessage(),
                      currentField.getName(),
                      currentField.getDeclaringClass().getName()));
    }
  }

  void writeValue(@Nullable Object original, TypeBinding binding) throws CodecException {
    if (original == null) {
      generator.writeNull();
      return;
    }
    if (++depth > DepthLimit.MAX_DEPTH) {
      throw new CodecException(
          "it has a cycle, which JSON cannot represent, or " + DepthLimit.MESSAGE);
    }
    Object value =
        CollectionViews.isView(original.getClass()) ? CollectionViews.copyView(original) : original;
    TypeBinding.BoundClass bound =
        binding.bindClass(value instanceof Enum<?> e ? e.getDeclaringClass() : value.getClass());
    if (bound.tag() instanceof TypeTag tag) {
      generator.writeStartObject().writeStringProperty(tag.property, bound.name());
      if (bound.mapping() instanceof ObjectMapping object) {
        object.writeFields(value, this);
      } else {
        generator.writeName(TypeTag.VALUE_PROPERTY);
        bound.mapping().write(value, this);
      }
      generator.writeEndObject();
    } else {
      bound.mapping().write(value, this);
    }
    depth--;
  }
}
