package dev.picket.internal.serial;

import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Java serialization, extended to the objects that it would reject or write incompletely. */
class PojoOutputStream extends ObjectOutputStream {
  /** The substitute of an object that cannot exist before its components are complete. */
  private static final Object UNDER_CONSTRUCTION = new Object();

  private final @Nullable PojoDescriptors pojoDescriptors;

  /** For each object with a proxy, the object whose handle a reference to it must use. */
  private final IdentityHashMap<Object, Object> substitutes = new IdentityHashMap<>(4);

  private @Nullable CodecException fieldFailure;

  /** With null {@code pojoDescriptors}, this is standard Java serialization. */
  PojoOutputStream(OutputStream out, @Nullable PojoDescriptors pojoDescriptors) throws IOException {
    super(out);
    this.pojoDescriptors = pojoDescriptors;
    enableReplaceObject(pojoDescriptors != null);
  }

  final boolean hasWrittenProxy() {
    return !substitutes.isEmpty();
  }

  /**
   * Writes the proxy here, before the stream records it as the substitute of {@code object}, so
   * that references from within the proxy can use another handle. The stream then appends a
   * back-reference to the returned proxy, which {@link PojoInputStream} skips.
   */
  @Override
  protected final @Nullable Object replaceObject(@Nullable Object object) throws IOException {
    if (object == null || pojoDescriptors == null || ImmutableTypes.isCommon(object)) {
      return object;
    }
    if (CollectionViews.isView(object.getClass())) {
      return CollectionViews.copyView(object);
    }
    PojoDescriptor descriptor = pojoDescriptors.findDescriptor(object.getClass());
    if (descriptor == null) {
      return object;
    }
    Object substitute = substitutes.get(object);
    if (Reflection.isSame(substitute, UNDER_CONSTRUCTION)) {
      throw new CodecException(
          "an object of %s is on a cycle, but is constructed from its components; break the cycle"
              .formatted(object.getClass().getName()));
    }
    if (substitute != null) {
      return substitute;
    }
    substitutes.put(
        object,
        switch (descriptor) {
          case PojoDescriptor.OfFields _ -> new PojoProxy.Identity();
          case PojoDescriptor.OfInheritedFields _ -> object;
          case PojoDescriptor.Constructed _ -> UNDER_CONSTRUCTION;
        });
    var proxy = new PojoProxy(descriptor, object);
    writeObject(proxy);
    substitutes.put(object, proxy);
    return proxy;
  }

  /**
   * Returns the field's value. If that is unsupported, returns null for a transient field, and a
   * {@link RecreatedField} where one applies.
   */
  final @Nullable Object getStoredValue(Field field, Object owner) {
    Object value = Reflection.readField(field, owner);
    if (value == null
        || pojoDescriptors == null
        || ImmutableTypes.isCommon(value)
        || pojoDescriptors.isSupported(value.getClass())) {
      return value;
    }
    return Modifier.isTransient(field.getModifiers())
        ? null
        : Objects.requireNonNullElse(RecreatedField.find(field, owner, value), value);
  }

  /** Writes a field's value. A failure names the innermost field that contains its cause. */
  final void writeField(Field field, @Nullable Object value) throws IOException {
    try {
      switch (field.getType().isPrimitive() ? value : null) {
        case Boolean primitive -> writeBoolean(primitive);
        case Byte primitive -> writeByte(primitive);
        case Short primitive -> writeShort(primitive);
        case Character primitive -> writeChar(primitive);
        case Integer primitive -> writeInt(primitive);
        case Long primitive -> writeLong(primitive);
        case Float primitive -> writeFloat(primitive);
        case Double primitive -> writeDouble(primitive);
        case null, default -> writeObject(value);
      }
    } catch (CodecException e) {
      if (!Reflection.isSame(e, fieldFailure)) {
        fieldFailure =
            new CodecException(
                "%s (in field %s of %s)"
                    .formatted(
                        e.getMessage(), field.getName(), field.getDeclaringClass().getName()));
      }
      throw Objects.requireNonNull(fieldFailure);
    }
  }
}
