package dev.picket.internal.util;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reflection helpers for copying, serializing and weighing objects. */
public final class Reflection {
  private Reflection() {}

  /** Returns {@code type} and its superclasses, in that order. */
  public static Stream<Class<?>> streamHierarchy(Class<?> type) {
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass);
  }

  /** Returns all instance fields of {@code type}, those of superclasses first. */
  public static List<Field> getInstanceFields(Class<?> type) {
    return streamHierarchy(type).toList().reversed().stream()
        .flatMap(owner -> Arrays.stream(owner.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .toList();
  }

  /** Whether {@code field} is a modification count or cached view of a skeletal JDK collection. */
  public static boolean isSkeletalField(Field field) {
    return List.of(AbstractList.class, AbstractMap.class).contains(field.getDeclaringClass());
  }

  public static List<Field> getAccessibleFields(Class<?> type) {
    return getInstanceFields(type).stream().filter(Reflection::tryMakeAccessible).toList();
  }

  /** Returns the static final fields of {@code type} that can refer to an instance of it. */
  public static List<Field> getConstantFields(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> Modifier.isStatic(field.getModifiers()))
        .filter(field -> Modifier.isFinal(field.getModifiers()))
        .filter(field -> field.getType().isAssignableFrom(type) && tryMakeAccessible(field))
        .toList();
  }

  /** Returns the first of {@code constants} that refers to {@code object}, or null. */
  public static @Nullable Field findConstant(List<Field> constants, Object object) {
    for (Field constant : constants) {
      if (isSame(readField(constant, null), object)) {
        return constant;
      }
    }
    return null;
  }

  /** Returns false for a field of a JDK class, even if its package is open. */
  public static boolean tryMakeAccessible(Field field) {
    return !isJdk(field.getDeclaringClass()) && field.trySetAccessible();
  }

  public static @Nullable Object readField(Field field, @Nullable Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Field is not accessible: " + field, e);
    }
  }

  public static @Nullable Object[] readFields(List<Field> fields, Object owner) {
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = readField(fields.get(i), owner);
    }
    return values;
  }

  /** Returns the fields of {@code record} in the order of its canonical constructor. */
  public static List<Field> getComponentFields(Class<?> record) throws NoSuchFieldException {
    var fields = new ArrayList<Field>();
    for (RecordComponent component : record.getRecordComponents()) {
      fields.add(record.getDeclaredField(component.getName()));
    }
    return fields;
  }

  /** Returns the accessible constructor with the types of {@code fields} as parameters, or null. */
  public static @Nullable Constructor<?> findConstructor(Class<?> type, List<Field> fields) {
    try {
      var constructor =
          type.getDeclaredConstructor(fields.stream().map(Field::getType).toArray(Class<?>[]::new));
      return constructor.trySetAccessible() ? constructor : null;
    } catch (NoSuchMethodException _) {
      return null;
    }
  }

  /** Loads a class without initializing it. Returns null if it is absent or cannot be linked. */
  public static @Nullable Class<?> findClass(String name, @Nullable ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException | LinkageError _) {
      return null;
    }
  }

  /** Whether the class {@code type} inherits {@code Object.equals}. */
  public static boolean isComparedByIdentity(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() == Object.class;
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type.getName() + " has no equals method", e);
    }
  }

  public static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || isSame(loader, ClassLoader.getPlatformClassLoader());
  }

  /** Whether {@code object} is or extends a JDK collection or map, so iteration loads nothing. */
  public static boolean isJdkContainer(Object object) {
    if (!(object instanceof Collection || object instanceof Map)) {
      return false;
    }
    Class<?> current = object.getClass();
    while (!isJdk(current)) {
      current = current.getSuperclass();
    }
    return !Modifier.isAbstract(current.getModifiers())
        && (Collection.class.isAssignableFrom(current) || Map.class.isAssignableFrom(current));
  }

  @SuppressWarnings("ReferenceEquality")
  public static boolean isSame(@Nullable Object a, @Nullable Object b) {
    return a == b;
  }
}
