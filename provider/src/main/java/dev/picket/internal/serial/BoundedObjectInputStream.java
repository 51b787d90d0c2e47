package dev.picket.internal.serial;

import dev.picket.internal.memory.HeapSizes;
import dev.picket.internal.util.Deadline;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.FilterInfo;
import java.io.ObjectStreamClass;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads one value from corrupt or untrusted bytes, in bounded time and memory. */
final class BoundedObjectInputStream extends PojoInputStream {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int TIMEOUT_CHECK_INTERVAL = 64;
  private static final int EXTRA_SLOTS = 1 << 16;

  private final int inputLength;
  private final ClassResolver classes;
  private final JavaSerialization serialization;
  private final HashCostLimiter hashCostLimiter;
  private final Deadline deadline = Deadline.after(TIMEOUT);
  private long remainingPrimitiveBytes;
  private long remainingSlots;
  private int callCount;
  private boolean isReadingLegacyClass;

  BoundedObjectInputStream(RewindableInputStream source, JavaSerialization serialization)
      throws IOException {
    super(source, serialization.pojoDescriptors());

    classes = serialization.classes();
    this.serialization = serialization;
    inputLength = source.available();
    hashCostLimiter = new HashCostLimiter(inputLength);
    // Every array element occupies input bytes, except for the empty slots of a hash table.
    remainingPrimitiveBytes = inputLength;
    remainingSlots = 2L * inputLength + EXTRA_SLOTS;
    setObjectInputFilter(ObjectInputFilter.merge(this::filterInput, getObjectInputFilter()));
  }

  /** Reads the class of a {@link LegacyPojoProxy}, whose fingerprint omits the inherited fields. */
  Class<?> readLegacyClass() throws IOException, ClassNotFoundException {
    isReadingLegacyClass = true;
    try {
      return (Class<?>) readObject();
    } finally {
      isReadingLegacyClass = false;
    }
  }

  @Override
  protected void readStreamHeader() {}

  @Override
  protected ObjectStreamClass readClassDescriptor() throws IOException {
    try {
      Class<?> type = classes.resolveClass(readUTF());
      long expected =
          isReadingLegacyClass ? classes.getFingerprint(type) : serialization.getFingerprint(type);
      if (readLong() != expected) {
        throw ClassResolver.createMismatchException(type);
      }
      return ObjectStreamClass.lookupAny(type);
    } catch (CodecException e) {
      throw recordFailure(e);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // The class is needed, not an instance.
  protected Class<?> resolveProxyClass(String[] names) throws IOException {
    classes.resolveClass(Proxy.class.getName());
    var interfaces = new Class<?>[names.length];
    for (int i = 0; i < names.length; i++) {
      interfaces[i] = classes.resolveClass(names[i]);
    }
    return Proxy.getProxyClass(classes.getLoader(), interfaces);
  }

  @Override
  protected @Nullable Object resolveObject(@Nullable Object object) throws IOException {
    checkTimeout();
    Object resolved = super.resolveObject(object);
    hashCostLimiter.recordCompletion(resolved);
    return resolved;
  }

  @Override
  void checkLimits(FilterInfo info) throws CodecException {
    checkTimeout();
    classes.getFilter().checkPattern(info);
    DepthLimit.check(info.depth());
    if (info.serialClass() instanceof Class<?> type) {
      checkArray(type, info.arrayLength());
    } else {
      hashCostLimiter.recordReference(rereadReference());
    }
  }

  private void checkArray(Class<?> type, long length) throws CodecException {
    if (length <= 0) {
      return;
    }
    Class<?> element = type.getComponentType();
    if (element != null && element.isPrimitive()) {
      remainingPrimitiveBytes -= length * HeapSizes.ofField(element);
    } else {
      remainingSlots -= length;
    }
    if (remainingPrimitiveBytes < 0 || remainingSlots < 0) {
      throw new CodecException(
          "array length %d is too large for an input of %d bytes".formatted(length, inputLength));
    }
  }

  /** Keys with colliding hash codes make each insertion slow, which only a timeout detects. */
  private void checkTimeout() throws CodecException {
    if (++callCount % TIMEOUT_CHECK_INTERVAL == 0 && deadline.isExpired()) {
      throw new CodecException("decoding timed out after " + TIMEOUT.toSeconds() + " s");
    }
  }
}
