package dev.picket.internal.util;

import java.io.Externalizable;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wraps {@code sun.reflect.ReflectionFactory}, which the JDK exports for serialization libraries.
 * It is called reflectively because javac warns about it unconditionally.
 */
public final class SerialReflection {
  private SerialReflection() {}

  /** Returns the constructor that deserialization uses for {@code type}, or null. */
  public static @Nullable Constructor<?> findSerialConstructor(Class<?> type) {
    return (Constructor<?>) invokeFactory("newConstructorForSerialization", type);
  }

  /** Returns a constructor that allocates {@code type} and runs only {@code Object()}. */
  public static @Nullable Constructor<?> findAllocatingConstructor(Class<?> type) {
    return createConstructor(type, Object.class.getConstructors()[0]);
  }

  /** Returns an accessible constructor that allocates {@code type} and runs {@code constructor}. */
  public static @Nullable Constructor<?> createConstructor(
      Class<?> type, Constructor<?> constructor) {
    return (Constructor<?>) invokeFactory("newConstructorForSerialization", type, constructor);
  }

  /** Returns a handle that passes the serializable fields of {@code type} to {@code putFields}. */
  public static @Nullable MethodHandle findDefaultWriteObject(Class<?> type) {
    return (MethodHandle) invokeFactory("defaultWriteObjectForSerialization", type);
  }

  public static boolean hasWriteObject(Class<?> type) {
    return invokeFactory("writeObjectForSerialization", type) != null;
  }

  /** Whether {@code type} has a {@code writeReplace} or {@code readResolve} method. */
  public static boolean isReplaced(Class<?> type) {
    return hasWriteReplace(type) || findReadResolve(type) != null;
  }

  public static boolean hasWriteReplace(Class<?> type) {
    return invokeFactory("writeReplaceForSerialization", type) != null;
  }

  public static @Nullable MethodHandle findReadResolve(Class<?> type) {
    return (MethodHandle) invokeFactory("readResolveForSerialization", type);
  }

  /** Returns the serializable classes in the hierarchy of {@code type}, subclass first. */
  public static Stream<Class<?>> streamSerializableHierarchy(Class<?> type) {
    return Reflection.streamHierarchy(type).takeWhile(Serializable.class::isAssignableFrom);
  }

  /** Whether {@code type} or a serializable superclass customizes how its fields are stored. */
  public static boolean hasHooksInHierarchy(Class<?> type) {
    return Externalizable.class.isAssignableFrom(type)
        || streamSerializableHierarchy(type).anyMatch(SerialReflection::declaresHooks);
  }

  private static boolean declaresHooks(Class<?> type) {
    return hasWriteObject(type)
        || invokeFactory("readObjectForSerialization", type) != null
        || invokeFactory("serialPersistentFields", type) != null;
  }

  private static @Nullable Object invokeFactory(String method, Object... arguments) {
    try {
      Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
      Class<?>[] types = Arrays.stream(arguments).map(Object::getClass).toArray(Class<?>[]::new);
      return factory
          .getMethod(method, types)
          .invoke(factory.getMethod("getReflectionFactory").invoke(null), arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "ReflectionFactory.%s, of the module jdk.unsupported, failed".formatted(method), e);
    }
  }
}
