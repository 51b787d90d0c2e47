package dev.picket.internal.serial;

import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.io.IOException;
import java.io.ObjectInputFilter.FilterInfo;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one value that a {@link PojoOutputStream} wrote. */
abstract class PojoInputStream extends ObjectInputStream {
  private final RewindableInputStream source;
  private final @Nullable PojoDescriptors pojoDescriptors;

  /** The classes read so far that have inherited fields which no {@link PojoProxy} restores. */
  private final Set<Class<?>> replacedTypes = new HashSet<>();

  /** The sets and maps read so far, during {@link #readAndVerify} only. */
  private @Nullable List<Object> containers;

  private @Nullable Object allocated;
  private @Nullable CodecException failure;
  private boolean hasReadProxy;
  private boolean isRereadingReference;

  /** With null {@code pojoDescriptors}, this is standard Java serialization. */
  PojoInputStream(RewindableInputStream source, @Nullable PojoDescriptors pojoDescriptors)
      throws IOException {
    super(source);
    this.source = source;
    this.pojoDescriptors = pojoDescriptors;
    enableResolveObject(true);
  }

  /** Reads the value. A rejection is thrown even if a {@code readObject} method has caught it. */
  final Object readRoot() throws IOException, ClassNotFoundException {
    try {
      Object value = readObject();
      if (failure == null) {
        return value;
      }
    } catch (IOException | RuntimeException e) {
      if (failure == null) {
        throw e;
      }
    }
    throw Objects.requireNonNull(failure);
  }

  /** Reads the value, and throws if the copy has lost state that {@code original} has. */
  final Object readAndVerify(Object original) throws IOException, ClassNotFoundException {
    var readContainers = new ArrayList<Object>();
    containers = readContainers;
    Object copy = readRoot();
    if (hasReadProxy && !readContainers.stream().allMatch(PojoInputStream::containsOwnKeys)) {
      throw new CodecException(
          "a set or map is on a cycle, and would be filled before the fields that its keys compare"
              + " are set; use a list, or break the cycle");
    }
    if (hasReadReplacedType()) {
      InheritedFields.verifyReplaced(original, replacedTypes, getPojoDescriptors());
    }
    return copy;
  }

  private static boolean containsOwnKeys(Object container) {
    Set<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Set<?>) container;
    for (Object key : keys) {
      if (key != null && !ImmutableTypes.contains(key.getClass()) && !keys.contains(key)) {
        return false;
      }
    }
    return true;
  }

  /** Checks one call of the stream's filter against the limits of the subclass. */
  abstract void checkLimits(FilterInfo info) throws CodecException;

  /** The {@code ObjectInputFilter} that subclasses install. */
  final Status filterInput(FilterInfo info) {
    try {
      if (!isRereadingReference) {
        checkLimits(info);
      }
      return Status.UNDECIDED;
    } catch (CodecException e) {
      var _ = recordFailure(e);
      return Status.REJECTED;
    }
  }

  @Override
  protected final Class<?> resolveClass(ObjectStreamClass descriptor) {
    return descriptor.forClass();
  }

  final boolean isVerifying() {
    return containers != null;
  }

  /**
   * Returns the target of the back-reference that the filter is being called for, if any. A filter
   * is not given the target, so this reads the reference again, which calls the filter again.
   */
  final @Nullable Object rereadReference() throws CodecException {
    if (!source.unreadReference()) {
      return null;
    }
    Object target;
    isRereadingReference = true;
    try {
      target = readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new CodecException("it contains an invalid back-reference: " + e);
    } finally {
      isRereadingReference = false;
    }
    // Until they are complete, a record's handle is null and List.of's is its serialization proxy.
    if (isVerifying()
        && (target == null || target.getClass().getName().equals("java.util.CollSer"))) {
      throw new CodecException(
          "a record or an immutable collection is on a cycle, but is constructed from its"
              + " components; break the cycle");
    }
    return target;
  }

  final boolean hasReadReplacedType() {
    return !replacedTypes.isEmpty();
  }

  final PojoDescriptors getPojoDescriptors() throws CodecException {
    if (pojoDescriptors == null) {
      throw new CodecException("it contains a POJO proxy, which is not allowed in a key");
    }
    return pojoDescriptors;
  }

  /** Records {@code reason} as the stream's failure unless it has one, and returns the failure. */
  final CodecException recordFailure(CodecException reason) {
    failure = Objects.requireNonNullElse(failure, reason);
    return failure;
  }

  /** Records that an object of {@code type} could not be read, and returns the stream's failure. */
  final CodecException recordFailure(Class<?> type, Exception cause) {
    return recordFailure(
        cause instanceof CodecException rejection
            ? rejection
            : new CodecException("%s cannot be deserialized: %s".formatted(type, cause)));
  }

  @Override
  protected @Nullable Object resolveObject(@Nullable Object object) throws IOException {
    if (object == null || pojoDescriptors == null || ImmutableTypes.isCommon(object)) {
      return object;
    }
    if (object instanceof PojoProxy.Identity) {
      return Objects.requireNonNull(allocated);
    }
    if (object instanceof PojoProxy proxy) {
      hasReadProxy = true;
      // Skips the back-reference that follows each proxy: TC_REFERENCE and a handle.
      readByte();
      readInt();
      return proxy.getObject();
    }
    if (pojoDescriptors.getInheritedFields(object.getClass()).needsVerification()) {
      replacedTypes.add(object.getClass());
    }
    if (containers != null
        && (object instanceof Set || object instanceof Map)
        && Reflection.isJdkContainer(object)) {
      containers.add(object);
    }
    return object;
  }

  /** Reads a {@link PojoProxy.Identity}, and binds its handle to {@code target}. */
  final void readIdentity(Object target) throws IOException, ClassNotFoundException {
    allocated = target;
    readObject();
    allocated = null;
  }

  final Object readConstructed(PojoDescriptor.Constructed descriptor)
      throws IOException, ReflectiveOperationException {
    @Nullable Object[] components = new Object[descriptor.types().size()];
    for (int i = 0; i < components.length; i++) {
      components[i] = readValue(descriptor.types().get(i));
    }
    return descriptor.construct(components);
  }

  /** Reads the value of a field whose declared type is {@code type}. */
  final @Nullable Object readValue(Class<?> type) throws IOException, ClassNotFoundException {
    if (type.isPrimitive()) {
      return switch (type.getName()) {
        case "boolean" -> readBoolean();
        case "byte" -> readByte();
        case "short" -> readShort();
        case "char" -> readChar();
        case "int" -> readInt();
        case "long" -> readLong();
        case "float" -> readFloat();
        default -> readDouble();
      };
    }
    Object value = readObject();
    return value instanceof LegacyPojoProxy proxy ? proxy.getAllocatedObject() : value;
  }
}
