package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates the {@link PojoDescriptor} of a class, or rejects a class that cannot be copied. */
final class PojoInspector {

  private PojoInspector() {}

  /** Returns null if {@code type} needs no {@link PojoProxy}. */
  static @Nullable PojoDescriptor inspect(Class<?> type, InheritedFields inherited)
      throws CodecException {
    if (!Serializable.class.isAssignableFrom(type)) {
      return inspectAllFields(type);
    }
    if (Reflection.isJdk(type)
        || type.isArray()
        || type.isRecord()
        || Enum.class.isAssignableFrom(type)
        || inherited.needsVerification()
        || SerialReflection.hasWriteReplace(type)) {
      return null;
    }
    if (SerialReflection.hasHooksInHierarchy(type)) {
      return inherited.fields().isEmpty()
          ? null
          : new PojoDescriptor.OfInheritedFields(
              inherited.fingerprint(), requireAccessible(type, inherited.fields()));
    }
    // As in Java serialization, the base class's constructor initializes its transient fields.
    Constructor<?> baseConstructor = SerialReflection.findSerialConstructor(type);
    if (baseConstructor != null && inherited.fields().isEmpty()) {
      return null;
    }
    List<Field> fields =
        getStateFields(type).stream()
            .filter(field ->
                !Modifier.isTransient(field.getModifiers())
                    || (baseConstructor == null
                        && !Serializable.class.isAssignableFrom(field.getDeclaringClass())))
            .toList();
    return describeFields(
        type,
        fields,
        baseConstructor == null
            ? SerialReflection.findAllocatingConstructor(type)
            : baseConstructor);
  }

  /** Throws unless a copy of all the fields is equivalent to the object. */
  static PojoDescriptor inspectAllFields(Class<?> type) throws CodecException {
    if (PojoDescriptor.OfJdk.supports(type)) {
      return new PojoDescriptor.OfJdk(type);
    }
    if (type.isHidden() || type.isAnonymousClass()) {
      throw createRejection(type, "is a lambda or an anonymous class; use a named class");
    }
    if (AutoCloseable.class.isAssignableFrom(type) || hasFinalizer(type)) {
      throw createRejection(type, "is AutoCloseable or has a finalizer; cache its data instead");
    }
    if (Reflection.isJdk(type)) {
      throw createRejection(
          type, "is a JDK class that is not Serializable; remove it, or mark its field transient");
    }
    try {
      return type.isRecord()
          ? describeRecord(type)
          : describeFields(
              type, getStateFields(type), SerialReflection.findAllocatingConstructor(type));
    } catch (ReflectiveOperationException | TypeNotPresentException | LinkageError e) {
      throw createRejection(type, "cannot be inspected (" + e + ")");
    }
  }

  private static List<Field> getStateFields(Class<?> type) {
    return PojoDescriptor.sortByName(Reflection.getInstanceFields(type)).stream()
        .filter(field -> !Reflection.isSkeletalField(field))
        .toList();
  }

  private static PojoDescriptor describeRecord(Class<?> type)
      throws ReflectiveOperationException, CodecException {
    List<Field> fields = requireAccessible(type, Reflection.getComponentFields(type));
    return new PojoDescriptor.OfRecord(
        PojoDescriptor.computeFingerprint("record", fields),
        fields.stream().<Class<?>>map(Field::getType).toList(),
        fields,
        requireConstructor(type, Reflection.findConstructor(type, fields)));
  }

  private static PojoDescriptor describeFields(
      Class<?> type, List<Field> fields, @Nullable Constructor<?> constructor)
      throws CodecException {
    return new PojoDescriptor.OfFields(
        PojoDescriptor.computeFingerprint("class", fields),
        requireAccessible(type, fields),
        requireConstructor(type, constructor),
        Reflection.isComparedByIdentity(type) ? Reflection.getConstantFields(type) : List.of(),
        SerialReflection.findReadResolve(type));
  }

  private static List<Field> requireAccessible(Class<?> type, List<Field> fields)
      throws CodecException {
    for (Field field : fields) {
      if (!Reflection.tryMakeAccessible(field)) {
        Class<?> owner = field.getDeclaringClass();
        throw createRejection(
            type,
            "has the field %s of %s, which Picket cannot read; %s"
                .formatted(
                    field.getName(),
                    owner.getName(),
                    Reflection.isJdk(owner)
                        ? "cache a class that does not extend it"
                        : "open its package, or make that class Serializable"));
      }
    }
    return fields;
  }

  private static Constructor<?> requireConstructor(
      Class<?> type, @Nullable Constructor<?> constructor) throws CodecException {
    if (constructor == null) {
      throw createRejection(
          type, "cannot be instantiated; open its package, or make it Serializable");
    }
    return constructor;
  }

  private static boolean hasFinalizer(Class<?> type) {
    return Reflection.streamHierarchy(type)
        .filter(owner -> owner != Object.class)
        .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()))
        .anyMatch(method -> method.getName().equals("finalize") && method.getParameterCount() == 0);
  }

  private static CodecException createRejection(Class<?> type, String reason) {
    return new CodecException(type.getTypeName() + " " + reason);
  }
}
