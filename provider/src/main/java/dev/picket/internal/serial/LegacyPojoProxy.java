package dev.picket.internal.serial;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Reads the serialization proxies in rows whose checksum has the codec name {@code plain}. New rows
 * use {@link PojoProxy}.
 */
final class LegacyPojoProxy implements Serializable {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Object object;

  private LegacyPojoProxy() {}

  /** Resolves a cyclic reference, which these rows have only in a field of another proxy. */
  Object getAllocatedObject() {
    return requireNonNull(object);
  }

  /** The presence of this method is part of the class's fingerprint. */
  @SuppressWarnings("UnusedVariable")
  private void writeObject(ObjectOutputStream out) throws IOException {
    throw new NotSerializableException(LegacyPojoProxy.class.getName());
  }

  private void readObject(ObjectInputStream stream) throws IOException, ClassNotFoundException {
    var in = (BoundedObjectInputStream) stream;
    Class<?> type = in.readLegacyClass();
    try {
      PojoDescriptor descriptor = in.getPojoDescriptors().getLegacyDescriptor(type);
      if (in.readLong() != descriptor.fingerprint()) {
        throw ClassResolver.createMismatchException(type);
      }
      if (descriptor instanceof PojoDescriptor.OfFields fields) {
        readFields(in, type, fields);
      } else {
        object = in.readConstructed((PojoDescriptor.Constructed) descriptor);
      }
    } catch (ReflectiveOperationException | IOException | RuntimeException e) {
      throw in.recordFailure(type, e);
    }
  }

  private void readFields(
      BoundedObjectInputStream in, Class<?> type, PojoDescriptor.OfFields descriptor)
      throws IOException, ReflectiveOperationException {
    String constantName = in.readUTF();
    if (!constantName.isEmpty()) {
      object = descriptor.getConstant(type, constantName);
      return;
    }
    object = descriptor.constructor().newInstance();
    for (Field field : descriptor.fields()) {
      PojoProxy.setField(field, object, in.readValue(field.getType()));
    }
  }

  private Object readResolve() {
    return getAllocatedObject();
  }
}
