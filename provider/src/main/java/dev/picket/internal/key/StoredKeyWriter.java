package dev.picket.internal.key;

import dev.picket.internal.key.KeyKind.Builtin;
import dev.picket.internal.key.encoder.LibraryKeyEncoders;
import dev.picket.internal.serial.BoundedByteArrayOutputStream;
import dev.picket.internal.serial.JavaSerialization;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Writes the stored form of a key, serializable or not, for {@link StoredKeyReader}. */
final class StoredKeyWriter {
  /** In the order in which {@link KeyCodec#encode} tries them. */
  enum Mode {
    /** With the fields that equals ignores, unless they are transient. */
    FULL,

    /** Without those fields, and with standard containers wherever the declared type allows. */
    MINIMAL,

    /** By Java serialization, for a class that must restore its transient fields itself. */
    SERIALIZED
  }

  private final KeyClassifier classifier;
  private final JavaSerialization serialization;
  private final Mode mode;
  private final KeyOutput out = new KeyOutput();
  private int depth;

  StoredKeyWriter(KeyClassifier classifier, JavaSerialization serialization, Mode mode) {
    this.classifier = classifier;
    this.serialization = serialization;
    this.mode = mode;
  }

  byte[] writeKey(Object key) throws IOException {
    if (mode == Mode.SERIALIZED) {
      writeSerialized(serialize(key));
    } else {
      writeObject(key, Object.class);
    }
    return out.buffer.toByteArray();
  }

  private void writeObject(@Nullable Object object, Class<?> declaredType) throws IOException {
    if (object == null) {
      out.writeTag(KeyTag.NULL);
      return;
    }
    KeyCodec.checkDepth(++depth);
    KeyKind kind = classifier.getKind(object);
    switch (kind) {
      case ScalarKind scalar when scalar.parser() == null -> writeSerialized(serialize(object));
      case ObjectKind objectKind -> {
        // A protobuf message has internal fields that equals ignores and its other methods need.
        if (!LibraryKeyEncoders.isProtobufMessage(objectKind.type)
            || mode != Mode.FULL
            || !tryWriteSerialized(object)) {
          writeFields(objectKind, object);
        }
      }
      case ProxyKind proxy -> writeObject(proxy.getEntity(object, classifier), declaredType);
      case ContainerKind container -> writeContainer(container, object, declaredType);
      case Builtin.OBJECT_ARRAY -> {
        out.writeHeader(KeyTag.OBJECT_ARRAY, object.getClass().getComponentType().getName());
        writeArray((Object[]) object);
      }
      case KeyKind.Encoded encoded -> {
        out.writeHeader(KeyTag.ENCODED, encoded.getTypeName());
        writeObject(encoded.encodeForStorage(object), Object.class);
      }
      case ScalarKind _, Builtin _, KeyKind.Opaque _ -> out.writeLeaf(kind, object);
    }
    depth--;
  }

  private void writeArray(@Nullable Object[] elements) throws IOException {
    out.writeVarLong(elements.length);
    for (Object element : elements) {
      writeObject(element, elements.getClass().getComponentType());
    }
  }

  /** Preserves the class of {@code container} if possible, and at least {@code declaredType}. */
  private void writeContainer(ContainerKind kind, Object container, Class<?> declaredType)
      throws IOException {
    boolean allowsStandard = kind.isStandardAssignableTo(declaredType);
    if ((!allowsStandard || (mode == Mode.FULL && !ContainerKind.isReplaceable(container)))
        && ((mode == Mode.FULL && tryWriteSerialized(container))
            || tryWriteTypedContainer(kind, container, declaredType))) {
      return;
    }
    if (allowsStandard) {
      out.writeTag(kind.tag);
      writeArray(kind.toArray(container));
    } else if (classifier.getFieldKind(container.getClass()) instanceof ObjectKind objectKind) {
      writeFields(objectKind, container);
    } else if (!tryWriteSerialized(container)) {
      throw KeyClassifier.createRejection(
          container.getClass(),
          "cannot be created from its elements, for a field of " + declaredType.getTypeName());
    }
  }

  private boolean tryWriteTypedContainer(
      ContainerKind kind, Object container, Class<?> declaredType) throws IOException {
    @Nullable Object[] elements = kind.toArray(container);
    var order = ContainerFactory.Order.of(container);
    var factory = ContainerFactory.forStoredForm(kind, elements, order);
    for (Class<?> type : factory.listCandidates(container.getClass())) {
      if (declaredType.isInstance(factory.create(type))) {
        out.writeHeader(KeyTag.TYPED_CONTAINER, type.getName());
        out.writeString(order.name());
        writeArray(elements);
        return true;
      }
    }
    return false;
  }

  private boolean tryWriteSerialized(Object object) throws IOException {
    byte[] bytes;
    try {
      bytes = serialize(object);
    } catch (IOException _) {
      return false;
    }
    writeSerialized(bytes);
    return true;
  }

  private byte[] serialize(Object object) throws IOException {
    var buffer = new BoundedByteArrayOutputStream(KeyCodec.MAX_BYTES);
    serialization.encode(object, buffer);
    return buffer.toByteArray();
  }

  private void writeSerialized(byte[] bytes) throws IOException {
    out.writeTag(KeyTag.SERIALIZED);
    out.writeBytes(bytes);
  }

  /** The reader recomputes a cached hash if a constructor or {@code hashCode} can do so. */
  private void writeFields(ObjectKind kind, Object object) throws IOException {
    var probe = new EqualsProbe(kind, object, null);
    int hashIndex = probe.findHashIndex();
    @Nullable Object[] values = kind.readFields(object);
    if (probe.isHashConstructed(hashIndex)) {
      out.writeHeader(KeyTag.CONSTRUCTED, kind.type.getName());
      out.writeVarLong(hashIndex);
    } else {
      out.writeHeader(KeyTag.FIELDS, kind.type.getName());
      if (probe.isHashLazy(hashIndex)) {
        values[hashIndex] = 0;
      }
    }
    out.writeVarLong(Integer.toUnsignedLong(kind.fingerprint));
    out.writeVarLong(values.length);
    for (int index = 0; index < values.length; index++) {
      Field field = kind.fields.get(index);
      boolean isOmitted =
          index != hashIndex && isOmittable(field, values[index]) && probe.isIgnored(index);
      writeObject(isOmitted ? kind.defaults[index] : values[index], field.getType());
    }
  }

  private boolean isOmittable(Field field, @Nullable Object value) {
    return Modifier.isTransient(field.getModifiers())
        || ProxyKind.isLazy(value)
        || (mode == Mode.MINIMAL && !field.getType().isPrimitive());
  }
}
