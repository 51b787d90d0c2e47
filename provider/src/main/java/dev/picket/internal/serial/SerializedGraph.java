package dev.picket.internal.serial;

import dev.picket.internal.memory.HeapSizes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter.FilterInfo;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object graph in serialized form. The bytes never leave this JVM, so they need no class filter.
 * They identify each class by its index in {@code classes}, so a copy has the same {@code Class}
 * objects as the original.
 */
@SuppressWarnings("ArrayRecordComponent") // Compared only by hasSameBytes.
public record SerializedGraph(
    byte[] bytes, List<Class<?>> classes, @Nullable PojoDescriptors pojoDescriptors) {

  /** Serializes {@code value} with standard Java serialization. */
  public static SerializedGraph of(Object value) throws IOException {
    return of(value, null);
  }

  public static SerializedGraph of(Object value, @Nullable PojoDescriptors pojoDescriptors)
      throws IOException {
    var classes = new ArrayList<Class<?>>();
    var buffer = new ByteArrayOutputStream();
    var out =
        new PojoOutputStream(buffer, pojoDescriptors) {
          @Override
          protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
            annotateProxyClass(descriptor.forClass());
          }

          @Override
          protected void annotateProxyClass(Class<?> type) throws IOException {
            writeInt(classes.size());
            classes.add(type);
          }
        };
    out.writeObject(value);
    out.flush();
    return new SerializedGraph(buffer.toByteArray(), List.copyOf(classes), pojoDescriptors);
  }

  boolean hasSameBytes(SerializedGraph other) {
    return Arrays.equals(bytes, other.bytes) && classes.equals(other.classes);
  }

  /** Returns the estimated heap bytes of this object. */
  public long getWeight() {
    return 80L + bytes.length + (long) HeapSizes.REFERENCE_BYTES * classes.size();
  }

  public Object read() throws IOException, ClassNotFoundException {
    return openStream().readRoot();
  }

  /** Reads a copy, and throws if it has lost state that {@code original} has. */
  public Object readAndVerify(Object original) throws IOException, ClassNotFoundException {
    return openStream().readAndVerify(original);
  }

  private PojoInputStream openStream() throws IOException {
    var in =
        new PojoInputStream(new RewindableInputStream(bytes), pojoDescriptors) {
          @Override
          protected ObjectStreamClass readClassDescriptor() throws IOException {
            return ObjectStreamClass.lookupAny(classes.get(readInt()));
          }

          @Override
          protected Class<?> resolveProxyClass(String[] interfaces) throws IOException {
            return classes.get(readInt());
          }

          @Override
          void checkLimits(FilterInfo info) throws CodecException {
            DepthLimit.check(info.depth());
            if (isVerifying() && info.serialClass() == null) {
              var _ = rereadReference();
            }
          }
        };
    in.setObjectInputFilter(
        info -> in.filterInput(info) == Status.REJECTED ? Status.REJECTED : Status.ALLOWED);
    return in;
  }
}
