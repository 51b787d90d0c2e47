package dev.picket.bench.client;

import dev.picket.bench.workload.Preconditions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Java serialization with class descriptors of Picket's size: the class name and eight bytes. */
final class CompactSerialization {
  /** Sufficient for decoding, because the baseline reads only values that this JVM encoded. */
  private static final Map<String, ObjectStreamClass> WRITTEN_DESCRIPTORS =
      new ConcurrentHashMap<>();

  private CompactSerialization() {}

  static byte[] encode(Object value) {
    var bytes = new ByteArrayOutputStream(512);
    try (var out =
        new ObjectOutputStream(bytes) {
          @Override
          protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
            WRITTEN_DESCRIPTORS.putIfAbsent(descriptor.getName(), descriptor);
            writeUTF(descriptor.getName());
            writeLong(descriptor.getSerialVersionUID());
          }
        }) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Object decode(byte[] bytes) {
    try (var in =
        new ObjectInputStream(new ByteArrayInputStream(bytes)) {
          @Override
          protected ObjectStreamClass readClassDescriptor() throws IOException {
            ObjectStreamClass descriptor =
                Preconditions.requireHit(WRITTEN_DESCRIPTORS.get(readUTF()));
            Preconditions.checkOutcome(readLong() == descriptor.getSerialVersionUID());
            return descriptor;
          }

          @Override
          protected Class<?> resolveClass(ObjectStreamClass descriptor) {
            return descriptor.forClass();
          }
        }) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
