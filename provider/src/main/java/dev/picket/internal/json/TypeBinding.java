package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * Decides which classes a value of one declared type may have, and which of them need a type tag.
 * Reading and writing both go through {@link #bindClass}, so they allow the same classes.
 */
final class TypeBinding {
  /** How a class is written. {@code tag} is null if a reader can infer the class. */
  record BoundClass(String name, Mapping mapping, @Nullable TypeTag tag) {}

  /** Without an {@code implicitClass}, a value that has no tag gets its class from its token. */
  private static final Map<JsonToken, Class<?>> CLASSES_BY_TOKEN =
      Map.of(
          JsonToken.VALUE_STRING, String.class,
          JsonToken.VALUE_TRUE, Boolean.class,
          JsonToken.VALUE_FALSE, Boolean.class,
          JsonToken.VALUE_NUMBER_INT, Integer.class,
          JsonToken.START_ARRAY, ArrayList.class);

  private final DeclaredType declared;
  private final Class<?> boxedClass;
  private final TypeBindings bindings;

  /** The class of a value that has no tag. */
  private final @Nullable Class<?> implicitClass;

  /** The class of a value that has the tag {@link TypeTag#DECLARED}. */
  private final @Nullable Class<?> rootClass;

  private final Map<Class<?>, BoundClass> boundClasses = new ConcurrentHashMap<>();
  private final Map<String, Mapping> mappingsByName = new ConcurrentHashMap<>();

  private TypeBinding(
      DeclaredType declared,
      @Nullable Class<?> implicitClass,
      @Nullable Class<?> rootClass,
      TypeBindings bindings) {
    this.declared = declared;
    this.implicitClass = implicitClass;
    this.rootClass = rootClass;
    this.bindings = bindings;
    boxedClass = box(declared.rawClass());
  }

  /**
   * Creates the binding of a cache's values. It has no implicit class, because another instance may
   * declare the same cache with another value type, such as {@code Object}.
   */
  static TypeBinding ofRoot(Class<?> valueType, TypeBindings bindings) {
    Class<?> rootClass = isConcreteApplicationClass(valueType) ? valueType : null;
    return new TypeBinding(DeclaredType.of(valueType), null, rootClass, bindings);
  }

  /** Creates the binding of a field or of a container's elements. */
  static TypeBinding ofMember(DeclaredType declared, TypeBindings bindings) {
    Class<?> type = box(declared.rawClass());
    Class<?> implicitClass =
        type.isArray() || type.isEnum() || isConcreteApplicationClass(type)
            ? type
            : JdkTypes.findImplementation(type);
    return new TypeBinding(declared, implicitClass, null, bindings);
  }

  boolean isNullable() {
    return !declared.rawClass().isPrimitive();
  }

  /** Throws unless a value of the declared type may have the class {@code type}. */
  BoundClass bindClass(Class<?> type) throws CodecException {
    BoundClass bound = boundClasses.get(type);
    if (bound == null) {
      bound = createBoundClass(type);
      boundClasses.putIfAbsent(type, bound);
    }
    return bound;
  }

  Mapping getImplicitMapping(JsonToken first) throws CodecException {
    Class<?> type = implicitClass != null ? implicitClass : CLASSES_BY_TOKEN.get(first);
    if (type == null) {
      throw new CodecException(
          "its JSON has %s without a tag where a %s is expected"
              .formatted(first, boxedClass.getTypeName()));
    }
    return bindClass(type).mapping();
  }

  Mapping getTaggedMapping(TypeTag tag, String name) throws CodecException {
    if (tag == TypeTag.DECLARED && rootClass != null) {
      return bindClass(rootClass).mapping();
    }
    Mapping mapping = mappingsByName.get(name);
    if (mapping == null) {
      mapping = bindClass(resolveClass(name)).mapping();
      mappingsByName.putIfAbsent(name, mapping);
    }
    return mapping;
  }

  private BoundClass createBoundClass(Class<?> type) throws CodecException {
    if (!boxedClass.isAssignableFrom(type)) {
      throw new CodecException(
          "it has a %s where a %s is declared"
              .formatted(type.getTypeName(), boxedClass.getTypeName()));
    }
    String name = JdkTypes.getName(type);
    // In this order, because creating a mapping initializes its class.
    checkAllowed(type);
    Mapping mapping = bindings.createMapping(type, declared);
    if (JdkTypes.findByClass(type) == null && resolveClass(name) != type) {
      throw new CodecException(
          "the cache manager's class loader finds another class named " + type.getTypeName());
    }
    boolean isImplicit =
        implicitClass == null
            ? CLASSES_BY_TOKEN.containsValue(type)
            : name.equals(JdkTypes.getName(implicitClass));
    TypeTag tag = type == rootClass ? TypeTag.DECLARED : TypeTag.TYPE;
    return new BoundClass(name, mapping, isImplicit ? null : tag);
  }

  private void checkAllowed(Class<?> type) throws CodecException {
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    // Of the JDK's classes, only enums and JdkTypes have a mapping.
    if (!Reflection.isJdk(element)
        && streamDeclaredClasses(boxedClass).noneMatch(type::equals)
        && !bindings.classes.isAllowlisted(element)) {
      String packageName = element.getPackageName();
      throw new CodecException(
          ("the json codec does not allow %s where a %s is declared; add the class to"
                  + " picket.serial-filter, as in \"%s\"")
              .formatted(
                  element.getName(),
                  boxedClass.getTypeName(),
                  packageName.isEmpty() ? element.getName() : packageName + ".**"));
    }
  }

  /** Loads the class that a tag names, without initializing it. */
  private Class<?> resolveClass(String name) throws CodecException {
    if (JdkTypes.findByName(name) instanceof JdkTypes.JdkType jdkType) {
      return jdkType.classes().getFirst();
    }
    var declaredClass =
        streamDeclaredClasses(boxedClass).filter(type -> type.getName().equals(name)).findFirst();
    return declaredClass.isPresent() ? declaredClass.get() : bindings.classes.resolveClass(name);
  }

  /** Returns {@code type} and, if it is sealed, all the subclasses that it permits. */
  private static Stream<Class<?>> streamDeclaredClasses(Class<?> type) {
    return type.isSealed()
        ? Stream.concat(
            Stream.of(type),
            Arrays.stream(type.getPermittedSubclasses())
                .flatMap(TypeBinding::streamDeclaredClasses))
        : Stream.of(type);
  }

  private static boolean isConcreteApplicationClass(Class<?> type) {
    return !Reflection.isJdk(type) && !type.isEnum() && !Modifier.isAbstract(type.getModifiers());
  }

  private static Class<?> box(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }
}
