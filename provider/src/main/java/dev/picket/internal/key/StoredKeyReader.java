package dev.picket.internal.key;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.JavaSerialization;
import dev.picket.internal.util.Reflection;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the output of {@link StoredKeyWriter}. The format has no back-references, and its lengths
 * are checked against the size of the input, so the work is linear in that size.
 */
final class StoredKeyReader {
  private final ByteBuffer in;
  private final KeyClassifier classifier;
  private final ClassResolver classes;
  private final JavaSerialization serialization;
  private int remainingElements;
  private int depth;

  StoredKeyReader(byte[] bytes, KeyClassifier classifier, JavaSerialization serialization) {
    in = ByteBuffer.wrap(bytes);
    this.classifier = classifier;
    classes = serialization.classes();
    this.serialization = serialization;
    remainingElements = bytes.length;
  }

  Object readKey() throws IOException, ReflectiveOperationException {
    Object key = in.remaining() > KeyCodec.MAX_BYTES ? null : readObject();
    if (key == null || in.hasRemaining()) {
      throw createFormatException("%d bytes are not exactly one key".formatted(in.limit()));
    }
    return key;
  }

  private @Nullable Object readObject() throws IOException, ReflectiveOperationException {
    byte code = in.get();
    KeyTag tag = KeyTag.of(code);
    if (tag != KeyTag.NULL) {
      KeyCodec.checkDepth(depth + 1);
    }
    depth++;
    Object object =
        switch (tag) {
          case null -> throw createFormatException("unknown tag 0x%02x".formatted(code));
          case NULL -> null;
          case SCALAR -> readScalar(readString());
          case ENUM -> getEnumConstant(readClass(), readString());
          case CLASS -> readClass();
          case CONSTANT -> getConstant(readClass(), readString());
          case OBJECT_ARRAY -> readArray(readClass());
          case PRIMITIVE_ARRAY -> readPrimitiveArray(readClass());
          case LIST -> ContainerKind.LIST.createStandard(readArray(Object.class));
          case SET -> ContainerKind.SET.createStandard(readArray(Object.class));
          case MAP -> ContainerKind.MAP.createStandard(readArray(Object.class));
          case ENTRY -> ContainerKind.ENTRY.createStandard(readArray(Object.class));
          case TYPED_CONTAINER -> readTypedContainer(readClass());
          case ENCODED ->
              classifier
                  .findEncoder(readString(), classes.getLoader())
                  .decode(requireNonNull(readObject()));
          case SERIALIZED -> serialization.decode(readBytes(), classes.getLoader());
          case FIELDS, CONSTRUCTED -> readInstance(tag, readClass());
        };
    depth--;
    return object;
  }

  private Object readScalar(String typeId) throws CodecException {
    var parser = ScalarKind.findParser(typeId);
    if (parser == null) {
      throw createFormatException("unknown scalar type id");
    }
    return parser.apply(readString());
  }

  private @Nullable Object[] readArray(Class<?> elementType)
      throws IOException, ReflectiveOperationException {
    @Nullable Object[] elements = (Object[]) Array.newInstance(elementType, readLength());
    for (int i = 0; i < elements.length; i++) {
      elements[i] = readObject();
    }
    return elements;
  }

  private Object readTypedContainer(Class<?> type)
      throws IOException, ReflectiveOperationException {
    var order = ContainerFactory.Order.valueOf(readString());
    if (ContainerKind.of(type) instanceof ContainerKind kind
        && ContainerFactory.forStoredForm(kind, readArray(Object.class), order).create(type)
            instanceof Object created) {
      return created;
    }
    throw ClassResolver.createMismatchException(type);
  }

  /** Instantiates {@code type} only if it is a valid key class with the stored fingerprint. */
  private Object readInstance(KeyTag tag, Class<?> type)
      throws IOException, ReflectiveOperationException {
    int hashIndex = tag == KeyTag.CONSTRUCTED ? (int) readVarLong() : EqualsProbe.NONE;
    if (!(classifier.getFieldKind(type) instanceof ObjectKind kind)
        || (int) readVarLong() != kind.fingerprint) {
      throw ClassResolver.createMismatchException(type);
    }
    @Nullable Object[] values = readArray(Object.class);
    if (values.length != kind.fields.size()) {
      throw createFormatException("%d field values for %s".formatted(values.length, type));
    }
    return tag == KeyTag.CONSTRUCTED
        ? requireNonNull(kind.newHashedInstance(values, hashIndex))
        : kind.newInstance(values);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static Object getEnumConstant(Class<?> type, String name) {
    return Enum.valueOf((Class) type, name);
  }

  private @Nullable Object getConstant(Class<?> type, String name) throws CodecException {
    if (classifier.getFieldKind(type) instanceof KeyKind.Opaque opaque) {
      for (Field constant : opaque.constants()) {
        if (constant.getName().equals(name)) {
          return Reflection.readField(constant, null);
        }
      }
    }
    throw ClassResolver.createMismatchException(type);
  }

  private Object readPrimitiveArray(Class<?> elementType) throws CodecException {
    if (elementType == byte.class) {
      return readBytes();
    }
    int length = readLength();
    Object array = Array.newInstance(elementType, length);
    for (int i = 0; i < length; i++) {
      long bits = readVarLong();
      switch (array) {
        case boolean[] booleans -> booleans[i] = bits != 0;
        case char[] chars -> chars[i] = (char) bits;
        case short[] shorts -> shorts[i] = (short) bits;
        case int[] ints -> ints[i] = (int) bits;
        case long[] longs -> longs[i] = bits;
        case float[] floats -> floats[i] = Float.intBitsToFloat((int) bits);
        case double[] doubles -> doubles[i] = Double.longBitsToDouble(bits);
        default -> throw createFormatException("primitive array of " + elementType);
      }
    }
    return array;
  }

  private Class<?> readClass() throws CodecException {
    return classes.resolveClass(readString());
  }

  private String readString() throws CodecException {
    char[] chars = new char[readLength()];
    for (int i = 0; i < chars.length; i++) {
      chars[i] = (char) readVarLong();
    }
    return new String(chars);
  }

  private byte[] readBytes() throws CodecException {
    byte[] bytes = new byte[readLength()];
    in.get(bytes);
    return bytes;
  }

  /** Each element takes at least one byte, so the sum of all lengths is at most the input size. */
  private int readLength() throws CodecException {
    long length = readVarLong();
    if (length < 0 || length > remainingElements) {
      throw createFormatException("length %d exceeds the input".formatted(length));
    }
    remainingElements -= (int) length;
    return (int) length;
  }

  private long readVarLong() throws CodecException {
    long number = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = in.get();
      number |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return number;
      }
    }
    throw createFormatException("varint longer than 64 bits");
  }

  private CodecException createFormatException(String problem) {
    return new CodecException(
        "invalid stored key: %s, before offset %d".formatted(problem, in.position()));
  }
}
