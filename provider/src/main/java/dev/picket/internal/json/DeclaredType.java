package dev.picket.internal.json;

import dev.picket.internal.util.Reflection;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A type without variables or wildcards. A raw type has no {@code arguments}. */
record DeclaredType(Class<?> rawClass, List<DeclaredType> arguments) {
  static final DeclaredType OBJECT = of(Object.class);

  static DeclaredType of(Class<?> rawClass) {
    return new DeclaredType(rawClass, List.of());
  }

  /** Replaces a variable by its entry in {@code variables}, or else by its erasure. */
  static DeclaredType resolve(Type type, Map<Type, DeclaredType> variables) {
    return switch (type) {
      case ParameterizedType generic ->
          new DeclaredType(
              erase(generic),
              Arrays.stream(generic.getActualTypeArguments())
                  .map(argument -> resolve(argument, variables))
                  .toList());
      case WildcardType wildcard -> resolve(wildcard.getUpperBounds()[0], variables);
      default -> variables.getOrDefault(type, of(erase(type)));
    };
  }

  /** Returns the type argument at {@code index} of a JDK container that has {@code count}. */
  DeclaredType getArgument(int index, int count) {
    return arguments.size() == count ? arguments.get(index) : OBJECT;
  }

  /** Returns what this type implies for the type variables in the fields of {@code subclass}. */
  Map<Type, DeclaredType> bindVariables(Class<?> subclass) {
    var variables = new HashMap<Type, DeclaredType>();
    if (subclass == rawClass) {
      putArguments(subclass.getTypeParameters(), variables);
    }
    Stream.concat(
            Stream.ofNullable(subclass.getGenericSuperclass()),
            Arrays.stream(subclass.getGenericInterfaces()))
        .forEach(supertype -> {
          if (supertype instanceof ParameterizedType generic && erase(generic) == rawClass) {
            putArguments(generic.getActualTypeArguments(), variables);
          }
        });
    for (Class<?> owner : Reflection.streamHierarchy(subclass).toList()) {
      if (owner.getGenericSuperclass() instanceof ParameterizedType generic) {
        resolve(generic, variables).putArguments(erase(generic).getTypeParameters(), variables);
      }
    }
    return variables;
  }

  private void putArguments(Type[] parameters, Map<Type, DeclaredType> variables) {
    for (int i = 0; i < arguments.size(); i++) {
      if (parameters[i] instanceof TypeVariable<?>) {
        variables.put(parameters[i], arguments.get(i));
      }
    }
  }

  private static Class<?> erase(Type type) {
    return switch (type) {
      case ParameterizedType generic -> erase(generic.getRawType());
      case GenericArrayType array -> erase(array.getGenericComponentType()).arrayType();
      case TypeVariable<?> variable -> erase(variable.getBounds()[0]);
      default -> (Class<?>) type;
    };
  }
}
