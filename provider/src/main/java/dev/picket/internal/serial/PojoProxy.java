package dev.picket.internal.serial;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The serialization proxy of an object that has a {@link PojoDescriptor}.
 *
 * <p>Its data is the object's class, the fingerprint, the object's own stream handle unless the
 * class is {@link PojoDescriptor.Constructed}, and the fields. The handle precedes the fields, so a
 * cyclic reference resolves to the object and never to the proxy.
 */
final class PojoProxy implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Reserves a stream handle, which the reader resolves to the newly allocated object. */
  static final class Identity implements Serializable {
    private static final long serialVersionUID = 1L;
  }

  private transient @Nullable PojoDescriptor descriptor;
  private transient @Nullable Object object;

  PojoProxy(PojoDescriptor descriptor, Object object) {
    this.descriptor = descriptor;
    this.object = object;
  }

  Object getObject() {
    return requireNonNull(object);
  }

  private void writeObject(ObjectOutputStream stream) throws IOException {
    var out = (PojoOutputStream) stream;
    Object source = getObject();
    PojoDescriptor layout = descriptor;
    if (layout == null) {
      throw new CodecException(
          "%s cannot be written with writeUnshared; use writeObject"
              .formatted(source.getClass().getName()));
    }
    // Only writeUnshared writes a proxy twice.
    descriptor = null;
    out.writeObject(source.getClass());
    out.writeLong(layout.fingerprint());
    switch (layout) {
      case PojoDescriptor.OfFields allocated -> {
        String constantName = allocated.findConstantName(source);
        out.writeUTF(constantName);
        if (constantName.isEmpty()) {
          out.writeObject(source);
          writeFields(out, allocated.fields(), source);
        }
      }
      case PojoDescriptor.OfInheritedFields inherited -> {
        out.writeObject(source);
        writeFields(out, inherited.fields(), source);
      }
      case PojoDescriptor.OfRecord record -> {
        for (Field field : record.fields()) {
          out.writeField(field, Reflection.readField(field, source));
        }
      }
      case PojoDescriptor.OfJdk holder -> {
        for (Object component : holder.getComponents(source)) {
          out.writeObject(component);
        }
      }
    }
  }

  /**
   * Writes scalars in a first pass and references in a second, so that a {@code hashCode} that
   * depends on scalars is already correct when a cycle adds {@code source} to a set.
   */
  private static void writeFields(PojoOutputStream out, List<Field> fields, Object source)
      throws IOException {
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = out.getStoredValue(fields.get(i), source);
      out.writeField(fields.get(i), isScalar(values[i]) ? values[i] : null);
    }
    for (int i = 0; i < values.length; i++) {
      if (!isScalar(values[i])) {
        out.writeField(fields.get(i), values[i]);
      }
    }
  }

  private static boolean isScalar(@Nullable Object value) {
    return value != null && ImmutableTypes.contains(value.getClass());
  }

  private void readObject(ObjectInputStream stream) throws IOException, ClassNotFoundException {
    var in = (PojoInputStream) stream;
    // The class passes the stream's filters like any other object.
    Class<?> type = (Class<?>) in.readObject();
    try {
      PojoDescriptor layout = in.getPojoDescriptors().findDescriptor(type);
      if (layout == null || in.readLong() != layout.fingerprint()) {
        throw ClassResolver.createMismatchException(type);
      }
      object =
          switch (layout) {
            case PojoDescriptor.OfFields allocated -> readAllocated(in, type, allocated);
            case PojoDescriptor.OfInheritedFields inherited -> {
              Object target = type.cast(in.readObject());
              readFields(in, inherited.fields(), target);
              yield target;
            }
            case PojoDescriptor.Constructed constructed -> in.readConstructed(constructed);
          };
    } catch (ReflectiveOperationException | IOException | RuntimeException e) {
      throw in.recordFailure(type, e);
    }
  }

  private static Object readAllocated(
      PojoInputStream in, Class<?> type, PojoDescriptor.OfFields layout)
      throws IOException, ReflectiveOperationException {
    String constantName = in.readUTF();
    if (!constantName.isEmpty()) {
      return layout.getConstant(type, constantName);
    }
    Object target = layout.constructor().newInstance();
    in.readIdentity(target);
    readFields(in, layout.fields(), target);
    return layout.applyReadResolve(target);
  }

  private static void readFields(PojoInputStream in, List<Field> fields, Object target)
      throws IOException, ReflectiveOperationException {
    var secondPass = new ArrayList<Field>();
    for (Field field : fields) {
      if (in.readValue(field.getType()) instanceof Object scalar) {
        setField(field, target, scalar);
      } else {
        secondPass.add(field);
      }
    }
    for (Field field : secondPass) {
      Object value = in.readObject();
      if (!(value instanceof RecreatedField recreated)) {
        setField(field, target, value);
      } else if (recreated.isNewLock()) {
        setField(field, target, new Object());
      }
    }
  }

  /** Sets an accessible field, which fails only if the JVM denies final field mutation. */
  static void setField(Field field, Object target, @Nullable Object value) throws CodecException {
    try {
      field.set(target, value);
    } catch (IllegalAccessException _) {
      throw new CodecException(
          ("the JVM denies writing the final field %s of %s; make that class Serializable or a"
                  + " record, or run with --enable-final-field-mutation")
              .formatted(field.getName(), field.getDeclaringClass().getName()));
    }
  }
}
