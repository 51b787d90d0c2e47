package dev.picket.internal.serial;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Describes how to decompose and recreate the objects of a class that standard Java serialization
 * would reject or write incompletely.
 */
public sealed interface PojoDescriptor {

  /** A hash of the names, types and order of the fields. */
  long fingerprint();

  /** A class that is constructed from all its components, so none of them can reference it. */
  sealed interface Constructed extends PojoDescriptor {
    /** The declared type of each component. */
    List<Class<?>> types();

    @Nullable Object[] getComponents(Object object);

    Object construct(@Nullable Object[] components)
        throws ReflectiveOperationException, CodecException;
  }

  /**
   * A class whose objects are allocated by {@code constructor} before their fields are set.
   *
   * @param constants the static fields whose objects no copy would equal, which are stored by name
   */
  record OfFields(
      long fingerprint,
      List<Field> fields,
      Constructor<?> constructor,
      List<Field> constants,
      @Nullable MethodHandle readResolve)
      implements PojoDescriptor {

    /** Returns the name of the constant that is {@code object}, or an empty string. */
    String findConstantName(Object object) {
      return Reflection.findConstant(constants, object) instanceof Field own ? own.getName() : "";
    }

    Object getConstant(Class<?> type, String name) throws CodecException {
      return constants.stream()
          .filter(field -> field.getName().equals(name))
          .findFirst()
          .map(field -> Reflection.readField(field, null))
          .orElseThrow(() -> ClassResolver.createMismatchException(type));
    }

    Object applyReadResolve(Object object) throws InvocationTargetException {
      try {
        return readResolve == null ? object : readResolve.invoke(object);
      } catch (Error e) {
        throw e;
      } catch (Throwable e) {
        throw new InvocationTargetException(e, "readResolve threw " + e);
      }
    }
  }

  /** A class with serialization hooks, whose {@link InheritedFields} are set after those run. */
  record OfInheritedFields(long fingerprint, List<Field> fields) implements PojoDescriptor {}

  record OfRecord(
      long fingerprint, List<Class<?>> types, List<Field> fields, Constructor<?> canonical)
      implements Constructed {
    @Override
    public @Nullable Object[] getComponents(Object object) {
      return Reflection.readFields(fields, object);
    }

    @Override
    public Object construct(@Nullable Object[] components)
        throws ReflectiveOperationException, CodecException {
      String name = canonical.getName();
      Object record;
      try {
        record = canonical.newInstance(components);
      } catch (InvocationTargetException e) {
        throw new CodecException(
            "the constructor of %s rejects its own components: %s".formatted(name, e.getCause()));
      }
      if (!Arrays.deepEquals(components, getComponents(record))) {
        throw new CodecException(
            "the constructor of %s changes components when it is given them again".formatted(name)
                + "; move that step to a factory method");
      }
      return record;
    }
  }

  /** A non-serializable JDK wrapper: an {@code Optional} of any kind, or {@code Map.entry}. */
  record OfJdk(Class<?> type) implements Constructed {
    private static final Class<?> ENTRY_TYPE = Map.entry(1, 1).getClass();
    private static final Set<Class<?>> TYPES =
        Set.of(
            Optional.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            ENTRY_TYPE);

    public static boolean supports(Class<?> type) {
      return TYPES.contains(type);
    }

    @Override
    public long fingerprint() {
      return 0;
    }

    @Override
    public List<Class<?>> types() {
      return Collections.nCopies(type == ENTRY_TYPE ? 2 : 1, Object.class);
    }

    @Override
    public @Nullable Object[] getComponents(Object object) {
      return switch (object) {
        case Map.Entry<?, ?> entry -> new Object[] {entry.getKey(), entry.getValue()};
        case Optional<?> o when o.isPresent() -> new Object[] {o.get()};
        case OptionalInt o when o.isPresent() -> new Object[] {o.getAsInt()};
        case OptionalLong o when o.isPresent() -> new Object[] {o.getAsLong()};
        case OptionalDouble o when o.isPresent() -> new Object[] {o.getAsDouble()};
        default -> new Object[1];
      };
    }

    @Override
    public Object construct(@Nullable Object[] components) {
      Object first = components[0];
      if (type == Optional.class) {
        return Optional.ofNullable(first);
      } else if (type == OptionalInt.class) {
        return first == null ? OptionalInt.empty() : OptionalInt.of((Integer) first);
      } else if (type == OptionalLong.class) {
        return first == null ? OptionalLong.empty() : OptionalLong.of((Long) first);
      } else if (type == OptionalDouble.class) {
        return first == null ? OptionalDouble.empty() : OptionalDouble.of((Double) first);
      }
      return Map.entry(Objects.requireNonNull(first), Objects.requireNonNull(components[1]));
    }
  }

  /**
   * Whether a {@link LegacyPojoProxy} can represent {@code type}. The result is part of the class's
   * stored fingerprint, so it must never change.
   */
  static boolean isLegacyProxyType(Class<?> type) {
    if (!Serializable.class.isAssignableFrom(type)) {
      return true;
    }
    if (Reflection.isJdk(type) || Enum.class.isAssignableFrom(type)) {
      return false;
    }
    return Reflection.getInstanceFields(type).stream()
            .map(Field::getDeclaringClass)
            .anyMatch(c -> !Serializable.class.isAssignableFrom(c) && !Reflection.isJdk(c))
        && !SerialReflection.hasHooksInHierarchy(type)
        && !SerialReflection.isReplaced(type);
  }

  /** Sorts by name, so that reordering the declarations does not change a fingerprint. */
  static List<Field> sortByName(List<Field> fields) {
    return fields.stream().sorted(comparing(Field::getName)).toList();
  }

  static long computeFingerprint(String kind, List<Field> fields) {
    String form =
        fields.stream()
            .map(field ->
                "%s.%s:%s"
                    .formatted(
                        field.getDeclaringClass().getName(),
                        field.getName(),
                        field.getGenericType().getTypeName()))
            .collect(joining(" ", kind + " ", ""));
    return ClassResolver.hashDescription(form);
  }
}
