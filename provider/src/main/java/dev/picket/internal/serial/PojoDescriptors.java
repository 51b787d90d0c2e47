package dev.picket.internal.serial;

import dev.picket.internal.memory.Weigher;
import dev.picket.internal.util.Reflection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Caches how each class is serialized where standard Java serialization is insufficient. */
public final class PojoDescriptors {
  /** Traverses values for {@link InheritedFields#verifyReplaced}. */
  final Weigher weigher = new Weigher();

  private final Map<Class<?>, Optional<PojoDescriptor>> descriptors = new ConcurrentHashMap<>();
  private final Map<Class<?>, PojoDescriptor> legacyDescriptors = new ConcurrentHashMap<>();
  private final Map<Class<?>, InheritedFields> inheritedFields = new ConcurrentHashMap<>();

  /**
   * Returns null for a class that is left to Java serialization.
   *
   * @throws CodecException if the objects of {@code type} cannot be copied completely
   */
  public @Nullable PojoDescriptor findDescriptor(Class<?> type) throws CodecException {
    Optional<PojoDescriptor> descriptor = descriptors.get(type);
    if (descriptor == null) {
      descriptor = Optional.ofNullable(PojoInspector.inspect(type, getInheritedFields(type)));
      descriptors.putIfAbsent(type, descriptor);
    }
    return descriptor.orElse(null);
  }

  /** Whether objects of {@code type} can be stored, regardless of what they reference. */
  boolean isSupported(Class<?> type) {
    try {
      var _ = findDescriptor(type);
      return true;
    } catch (CodecException _) {
      return false;
    }
  }

  InheritedFields getInheritedFields(Class<?> type) {
    return Reflection.isJdk(type) || type.isArray()
        ? InheritedFields.NONE
        : inheritedFields.computeIfAbsent(type, InheritedFields::of);
  }

  /** Returns the descriptor for a {@link LegacyPojoProxy}, which includes transient fields. */
  PojoDescriptor getLegacyDescriptor(Class<?> type) throws CodecException {
    PojoDescriptor descriptor = legacyDescriptors.get(type);
    if (descriptor == null) {
      if (!PojoDescriptor.isLegacyProxyType(type)) {
        throw ClassResolver.createMismatchException(type);
      }
      descriptor = PojoInspector.inspectAllFields(type);
      legacyDescriptors.putIfAbsent(type, descriptor);
    }
    return descriptor;
  }
}
