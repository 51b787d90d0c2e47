package dev.picket.internal.memory;

import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import dev.picket.internal.util.Throwables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Read-only access to reference fields, for measuring objects.
 *
 * <p>No public API reveals the capacity of an {@code ArrayList} or {@code ArrayDeque}, and {@code
 * sun.misc.Unsafe} prints a warning. So a field in a module that is not open is read through a
 * {@link Lookup} on its class, whose constructor {@code ReflectionFactory} makes accessible. The
 * JDK does not guarantee this, so callers must handle a null getter.
 */
final class FieldGetters {
  private static final MethodType GETTER_TYPE = MethodType.genericMethodType(1);
  private static final @Nullable Constructor<?> LOOKUP_CONSTRUCTOR = findLookupConstructor();

  private FieldGetters() {}

  private static @Nullable Constructor<?> findLookupConstructor() {
    try {
      return SerialReflection.createConstructor(
          Lookup.class, Lookup.class.getDeclaredConstructor(Class.class));
    } catch (NoSuchMethodException | RuntimeException _) {
      return null;
    }
  }

  /** Returns a getter of type {@code (Object) Object}, or null if {@code field} is inaccessible. */
  static @Nullable MethodHandle findGetter(Field field) {
    try {
      if (Reflection.tryMakeAccessible(field)) {
        return MethodHandles.lookup().unreflectGetter(field).asType(GETTER_TYPE);
      }
      return LOOKUP_CONSTRUCTOR == null
          ? null
          : ((Lookup) LOOKUP_CONSTRUCTOR.newInstance(field.getDeclaringClass()))
              .unreflectGetter(field)
              .asType(GETTER_TYPE);
    } catch (ReflectiveOperationException | RuntimeException _) {
      return null;
    }
  }

  static @Nullable Object readField(MethodHandle getter, Object owner) {
    try {
      return getter.invokeExact(owner);
    } catch (Throwable e) {
      throw Throwables.rethrow(e);
    }
  }
}
