package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The non-transient fields that a serializable class inherits from classes that are not
 * serializable. Java serialization omits them.
 *
 * @param fingerprint zero if there are no such fields
 * @param needsVerification whether the class's {@code writeReplace} or {@code readResolve} hides
 *     its objects from the stream, so that the fields can be verified but not restored
 */
record InheritedFields(List<Field> fields, long fingerprint, boolean needsVerification) {
  static final InheritedFields NONE = new InheritedFields(List.of(), 0, false);

  static InheritedFields of(Class<?> type) {
    if (!Serializable.class.isAssignableFrom(type) || type.isInterface()) {
      return NONE;
    }
    Class<?> root = SerialReflection.streamSerializableHierarchy(type).toList().getLast();
    if (Reflection.isJdk(root)) {
      return NONE;
    }
    List<Field> fields =
        PojoDescriptor.sortByName(Reflection.getInstanceFields(root.getSuperclass())).stream()
            .filter(field -> !Modifier.isTransient(field.getModifiers()) && !isMemoized(field))
            .toList();
    if (fields.isEmpty()) {
      return NONE;
    }
    boolean needsVerification =
        SerialReflection.hasWriteReplace(type)
            || (SerialReflection.isReplaced(type) && SerialReflection.hasHooksInHierarchy(type));
    return new InheritedFields(
        fields, PojoDescriptor.computeFingerprint("inherited", fields), needsVerification);
  }

  /** Protobuf's base classes cache a message's size and hash code in non-transient fields. */
  private static boolean isMemoized(Field field) {
    return field.getDeclaringClass().getPackageName().contains(".protobuf")
        && field.getName().startsWith("memoized");
  }

  /** Throws if a round trip changes an inherited field of an instance of one of {@code types}. */
  static void verifyReplaced(Object root, Set<Class<?>> types, PojoDescriptors pojoDescriptors)
      throws IOException, ClassNotFoundException {
    var instances = new ArrayList<Object>();
    pojoDescriptors.weigher.forEachObject(
        root,
        object -> {
          if (types.contains(object.getClass())) {
            instances.add(object);
          }
        });
    for (Object original : instances) {
      Class<?> type = original.getClass();
      Object copy = SerializedGraph.of(original, pojoDescriptors).read();
      for (Field field : pojoDescriptors.getInheritedFields(type).fields()) {
        if (field.getDeclaringClass().isInstance(copy)
            && !(Reflection.tryMakeAccessible(field)
                && isEquivalent(
                    Reflection.readField(field, original),
                    Reflection.readField(field, copy),
                    pojoDescriptors))) {
          throw new CodecException(
              ("the writeReplace or readResolve method of %s does not preserve the field %s of %s;"
                      + " preserve it there, make that class Serializable, or mark the field"
                      + " transient")
                  .formatted(type.getName(), field.getName(), field.getDeclaringClass().getName()));
        }
      }
    }
  }

  private static boolean isEquivalent(
      @Nullable Object original, @Nullable Object copy, PojoDescriptors pojoDescriptors) {
    if (original == null || copy == null) {
      return Reflection.isSame(original, copy);
    }
    try {
      return Objects.deepEquals(original, copy)
          || SerializedGraph.of(original, pojoDescriptors)
              .hasSameBytes(SerializedGraph.of(copy, pojoDescriptors));
    } catch (IOException _) {
      // An unserializable value, such as a lock, is preserved if the copy has a new one.
      return original.getClass().equals(copy.getClass());
    }
  }
}
