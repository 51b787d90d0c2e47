package dev.picket.internal.serial;

import dev.picket.ValueCodec;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The default codec. A class is written as its name and a fingerprint instead of its field list,
 * which is shorter, faster to read, and rejects bytes from another version of the class. With
 * {@code pojoDescriptors}, it also accepts objects that are not serializable.
 */
public record JavaSerialization(ClassResolver classes, @Nullable PojoDescriptors pojoDescriptors)
    implements ValueCodec {
  /** Follows a value that {@link #verify} accepts. Older rows lack it, and were not verified. */
  private static final int VERIFIED_MARKER = 1;

  public JavaSerialization(ClassResolver classes) {
    this(classes, null);
  }

  @Override
  public void encode(Object value, OutputStream out) throws IOException {
    var _ = encodeAndCheckClasses(value, out);
  }

  /** Encodes {@code value}, and returns whether decoding is known to accept all its classes. */
  public boolean encodeAndCheckClasses(Object value, OutputStream out) throws IOException {
    var output = new Output(out);
    output.writeObject(value);
    if (pojoDescriptors != null) {
      output.write(VERIFIED_MARKER);
    }
    output.flush();
    return output.areClassesAllowed && !output.hasWrittenProxy();
  }

  @Override
  public Object decode(byte[] bytes, ClassLoader loader)
      throws IOException, ClassNotFoundException {
    var source = new RewindableInputStream(bytes);
    var in = new BoundedObjectInputStream(source, this);
    Object value = in.readRoot();
    if (in.hasReadReplacedType() && source.available() == 0) {
      throw new CodecException("an earlier release wrote it, and may have lost inherited fields");
    }
    return value;
  }

  /** Decodes the {@code bytes} of {@code original}, and throws if the copy has lost state. */
  public Object verify(byte[] bytes, Object original) throws IOException, ClassNotFoundException {
    var source = new RewindableInputStream(bytes);
    return new BoundedObjectInputStream(source, this).readAndVerify(original);
  }

  /** Includes the inherited fields, so that a row that was written without them is rejected. */
  long getFingerprint(Class<?> type) {
    return classes.getFingerprint(type)
        ^ (pojoDescriptors == null ? 0 : pojoDescriptors.getInheritedFields(type).fingerprint());
  }

  private final class Output extends PojoOutputStream {
    private boolean areClassesAllowed = classes.getFilter().hasNoPattern();

    Output(OutputStream out) throws IOException {
      super(out, pojoDescriptors);
    }

    @Override
    protected void writeStreamHeader() {}

    @Override
    protected void annotateProxyClass(Class<?> type) {
      areClassesAllowed = false;
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
      areClassesAllowed &= classes.isResolved(descriptor.forClass());
      writeUTF(StoredClassNames.getName(descriptor.forClass()));
      writeLong(getFingerprint(descriptor.forClass()));
    }
  }
}
