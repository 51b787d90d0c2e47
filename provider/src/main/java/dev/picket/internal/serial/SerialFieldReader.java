package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.io.IOException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a reference or boolean field of a JDK class that has no getter, such as the delegate of an
 * unmodifiable wrapper. It uses the serialization API, so no package needs to be open.
 */
public record SerialFieldReader(MethodHandle writer, String name) {

  /**
   * Returns a reader for the field {@code name} of the class of {@code sample}, or empty if this
   * JDK has no such serializable field, or its value in {@code sample} is not {@code expected}.
   */
  public static Optional<SerialFieldReader> find(Object sample, String name, Object expected) {
    try {
      return Reflection.getInstanceFields(sample.getClass()).stream()
          .filter(field -> field.getName().equals(name))
          .findFirst()
          .map(field -> SerialReflection.findDefaultWriteObject(field.getDeclaringClass()))
          .map(writer -> writer.asType(writer.type().changeParameterType(0, Object.class)))
          .map(writer -> new SerialFieldReader(writer, name))
          .filter(reader -> Reflection.isSame(reader.read(sample), expected));
    } catch (IllegalStateException _) {
      return Optional.empty();
    }
  }

  public Object read(Object owner) {
    try {
      var stream = new FieldCapturingStream();
      writer.invokeExact(owner, (ObjectOutputStream) stream);
      return Objects.requireNonNull(stream.capturedValue);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(
          "Cannot read field %s of %s".formatted(name, owner.getClass()), e);
    }
  }

  private final class FieldCapturingStream extends ObjectOutputStream {
    private @Nullable Object capturedValue;

    FieldCapturingStream() throws IOException {}

    @Override
    public void writeFields() {}

    @Override
    public PutField putFields() {
      return new PutField() {
        @Override
        public void put(String field, @Nullable Object value) {
          if (field.equals(name)) {
            capturedValue = value;
          }
        }

        @Override
        public void put(String field, boolean value) {
          put(field, (Object) value);
        }

        @Override
        public void put(String field, byte value) {}

        @Override
        public void put(String field, char value) {}

        @Override
        public void put(String field, short value) {}

        @Override
        public void put(String field, int value) {}

        @Override
        public void put(String field, long value) {}

        @Override
        public void put(String field, float value) {}

        @Override
        public void put(String field, double value) {}

        @Override
        @SuppressWarnings("removal") // Abstract in PutField.
        public void write(ObjectOutput out) {}
      };
    }
  }
}
