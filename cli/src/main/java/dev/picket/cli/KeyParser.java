package dev.picket.cli;

import dev.picket.internal.util.Reflection;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts an argument to a key of a given type. */
final class KeyParser {
  private static final Map<String, Class<?>> TYPES_BY_ALIAS =
      Map.of(
          "string",
          String.class,
          "int",
          Integer.class,
          "integer",
          Integer.class,
          "long",
          Long.class,
          "short",
          Short.class,
          "byte",
          Byte.class,
          "double",
          Double.class,
          "float",
          Float.class,
          "uuid",
          UUID.class,
          "bigdecimal",
          BigDecimal.class);
  private static final List<String> FACTORY_NAMES = List.of("valueOf", "parse", "fromString", "of");

  private KeyParser() {}

  static Class<?> findType(String name, ClassLoader loader) {
    Class<?> type = TYPES_BY_ALIAS.get(name.toLowerCase(Locale.ROOT));
    type = type == null ? Reflection.findClass(name, loader) : type;
    if (type == null) {
      throw new CommandException(
          ExitCode.USAGE,
          "--type '%s' is neither one of %s nor a class on --class-path"
              .formatted(name, new TreeSet<>(TYPES_BY_ALIAS.keySet())));
    }
    return type;
  }

  /** Whether {@link #parseKey} can create every key of {@code type}, so that no scan is needed. */
  static boolean isScalar(Class<?> type) {
    return TYPES_BY_ALIAS.containsValue(type);
  }

  /**
   * Returns the result of {@code type}'s static factory method for text, or else of its constructor
   * with one scalar parameter. Returns null if there is none that accepts {@code text}.
   */
  static @Nullable Object parseKey(Class<?> type, String text) {
    if (type == String.class) {
      return text;
    }
    Executable factory = findFactory(type);
    if (factory == null || !factory.trySetAccessible()) {
      return null;
    }
    Class<?> parameterType =
        MethodType.methodType(factory.getParameterTypes()[0]).wrap().returnType();
    Object argument = parameterType.isInstance(text) ? text : parseKey(parameterType, text);
    try {
      return argument == null
          ? null
          : switch (factory) {
            case Method method -> method.invoke(null, argument);
            case Constructor<?> constructor -> constructor.newInstance(argument);
          };
    } catch (ReflectiveOperationException _) {
      return null;
    }
  }

  private static @Nullable Executable findFactory(Class<?> type) {
    Stream<Executable> methods =
        Stream.of(type.getDeclaredMethods())
            .filter(method ->
                Modifier.isStatic(method.getModifiers())
                    && FACTORY_NAMES.contains(method.getName())
                    && type.isAssignableFrom(method.getReturnType()))
            .map(Executable.class::cast);
    return Stream.concat(methods, Stream.of(type.getDeclaredConstructors()))
        .filter(candidate ->
            candidate.getParameterCount() == 1 && !Modifier.isPrivate(candidate.getModifiers()))
        .filter(
            candidate -> acceptsText(candidate) || (!isScalar(type) && acceptsScalar(candidate)))
        .min(Comparator.comparing(candidate -> !acceptsText(candidate)))
        .orElse(null);
  }

  private static boolean acceptsText(Executable factory) {
    Class<?> parameterType = factory.getParameterTypes()[0];
    return parameterType == String.class || parameterType == CharSequence.class;
  }

  private static boolean acceptsScalar(Executable factory) {
    return isScalar(MethodType.methodType(factory.getParameterTypes()[0]).wrap().returnType());
  }
}
