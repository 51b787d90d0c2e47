package dev.picket.internal.key;

import dev.picket.internal.key.KeyKind.Builtin;
import dev.picket.internal.serial.BoundedByteArrayOutputStream;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import java.lang.reflect.Array;
import java.lang.reflect.Field;

/** Writes the encodings that the canonical form and the stored form of a key share. */
final class KeyOutput {
  final BoundedByteArrayOutputStream buffer = new BoundedByteArrayOutputStream(KeyCodec.MAX_BYTES);

  void writeTag(KeyTag tag) throws CodecException {
    buffer.write(tag.code);
  }

  void writeHeader(KeyTag tag, String name) throws CodecException {
    writeTag(tag);
    writeString(name);
  }

  /** Writes unsigned LEB128: seven bits per byte, the least significant first. */
  void writeVarLong(long number) throws CodecException {
    long remaining = number;
    for (; (remaining & ~0x7FL) != 0; remaining >>>= 7) {
      buffer.write((int) remaining | 0x80);
    }
    buffer.write((int) remaining);
  }

  /** Writes UTF-16 code units, because UTF-8 maps all unpaired surrogates to one character. */
  void writeString(String text) throws CodecException {
    writeVarLong(text.length());
    for (int i = 0; i < text.length(); i++) {
      writeVarLong(text.charAt(i));
    }
  }

  void writeBytes(byte[] bytes) throws CodecException {
    writeVarLong(bytes.length);
    buffer.write(bytes, 0, bytes.length);
  }

  /** Writes an object whose encoding has no nested objects. */
  void writeLeaf(KeyKind kind, Object object) throws CodecException {
    switch (kind) {
      case ScalarKind scalar -> {
        writeHeader(KeyTag.SCALAR, scalar.typeId());
        writeString(scalar.formatter().apply(object));
      }
      case Builtin.ENUM -> {
        writeHeader(KeyTag.ENUM, ((Enum<?>) object).getDeclaringClass().getName());
        writeString(((Enum<?>) object).name());
      }
      case Builtin.CLASS -> writeHeader(KeyTag.CLASS, ((Class<?>) object).getName());
      case Builtin.PRIMITIVE_ARRAY -> writePrimitiveArray(object);
      case KeyKind.Opaque opaque -> writeConstant(opaque, object);
      default -> throw new IllegalArgumentException("Not a leaf kind: " + kind);
    }
  }

  private void writeConstant(KeyKind.Opaque kind, Object object) throws CodecException {
    if (!(Reflection.findConstant(kind.constants(), object) instanceof Field constant)) {
      throw KeyClassifier.createRejection(object.getClass(), kind.reason());
    }
    writeHeader(KeyTag.CONSTANT, constant.getDeclaringClass().getName());
    writeString(constant.getName());
  }

  private void writePrimitiveArray(Object array) throws CodecException {
    writeHeader(KeyTag.PRIMITIVE_ARRAY, array.getClass().getComponentType().getName());
    if (array instanceof byte[] bytes) {
      writeBytes(bytes);
      return;
    }
    int length = Array.getLength(array);
    writeVarLong(length);
    for (int i = 0; i < length; i++) {
      writeVarLong(
          switch (array) {
            case boolean[] booleans -> booleans[i] ? 1 : 0;
            case double[] doubles -> Double.doubleToLongBits(doubles[i]);
            case float[] floats -> Float.floatToIntBits(floats[i]);
            default -> Array.getLong(array, i);
          });
    }
  }
}
