package dev.picket.internal.key;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import dev.picket.internal.key.bytecode.EqualsAnalysis;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A record or application class that overrides {@code equals}. Reads the fields of its instances,
 * and creates instances from field values. Every {@code index} refers to {@code fields}.
 */
final class ObjectKind implements KeyKind {
  final Class<?> type;
  final List<Field> fields;
  final EqualsAnalysis analysis;

  /** The superclasses outside the JDK that are not abstract, the most general first. */
  final List<Class<?>> concreteSuperclasses;

  /** The null or zero value of each field. Callers must not modify it. */
  final @Nullable Object[] defaults;

  /** The name of each field in the canonical form. */
  final List<String> labels;

  /** A hash of the names, types and order of the fields, which stored keys contain. */
  final int fingerprint;

  final List<Integer> indexesByLabel;
  final boolean areFieldsFinal;
  private final Constructor<?> constructor;
  private final List<Class<?>> boxedTypes;
  private final boolean hasFullConstructor;
  private final @Nullable Constructor<?>[] hashingConstructors;

  /** Throws if {@code type} is inaccessible, with a message that follows the name of the class. */
  ObjectKind(Class<?> type, Class<?> equalsOwner)
      throws ReflectiveOperationException, CodecException {
    this.type = type;
    fields = listStateFields(type);
    Constructor<?> fullConstructor = Reflection.findConstructor(type, fields);
    Constructor<?> found =
        type.isRecord() ? fullConstructor : SerialReflection.findAllocatingConstructor(type);
    if (found == null) {
      throw new CodecException("cannot be instantiated");
    }
    constructor = found;
    hasFullConstructor = fullConstructor != null;
    hashingConstructors =
        fields.stream().map(this::findHashingConstructor).toArray(Constructor<?>[]::new);
    analysis = new EqualsAnalysis(type, equalsOwner);
    concreteSuperclasses =
        Reflection.streamHierarchy(type.getSuperclass())
            .takeWhile(ancestor -> !Reflection.isJdk(ancestor))
            .filter(ancestor -> !Modifier.isAbstract(ancestor.getModifiers()))
            .toList()
            .reversed();
    boxedTypes =
        fields.stream()
            .<Class<?>>map(field -> MethodType.methodType(field.getType()).wrap().returnType())
            .toList();
    defaults =
        fields.stream().map(field -> Array.get(Array.newInstance(field.getType(), 1), 0)).toArray();
    labels = fields.stream().map(this::createLabel).toList();
    indexesByLabel =
        IntStream.range(0, fields.size()).boxed().sorted(comparing(labels::get)).toList();
    fingerprint =
        fields.stream()
            .map(field -> field.getName() + ':' + field.getType().getName())
            .collect(joining(" "))
            .hashCode();
    areFieldsFinal = fields.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
  }

  private static List<Field> listStateFields(Class<?> type)
      throws NoSuchFieldException, CodecException {
    var fields =
        new ArrayList<>(
            type.isRecord()
                ? Reflection.getComponentFields(type)
                : Reflection.getInstanceFields(type));
    fields.removeIf(Reflection::isSkeletalField);
    boolean isJdk = Reflection.isJdk(type);
    if (isJdk || type.isHidden() || !fields.stream().allMatch(Reflection::tryMakeAccessible)) {
      String reason = "has fields that Picket cannot read";
      throw new CodecException(
          isJdk || type.getModule().isOpen(type.getPackageName(), ObjectKind.class.getModule())
              ? reason
              : "%s unless %s opens %s to it"
                  .formatted(reason, type.getModule(), type.getPackageName()));
    }
    return List.copyOf(fields);
  }

  /** A field of the equality class has one label in all subclasses, even if one hides it. */
  private String createLabel(Field field) {
    Class<?> equalityClass = analysis.getEqualityClass().type();
    boolean isShared = field.getDeclaringClass().isAssignableFrom(equalityClass);
    long nameCount =
        fields.stream()
            .filter(other -> other.getName().equals(field.getName()))
            .filter(other -> !isShared || other.getDeclaringClass().isAssignableFrom(equalityClass))
            .count();
    return (nameCount > 1 ? field.getDeclaringClass().getName() + '.' : "") + field.getName();
  }

  /** Requires {@link #isNamedHash}: a constructor without an id parameter might generate an id. */
  private @Nullable Constructor<?> findHashingConstructor(Field hash) {
    return hash.getType() == int.class && isNamedHash(hash) && fields.size() > 1
        ? Reflection.findConstructor(type, fields.stream().filter(not(hash::equals)).toList())
        : null;
  }

  static boolean isNamedHash(Field field) {
    return field.getName().toLowerCase(Locale.ROOT).contains("hash");
  }

  /** Whether a field that {@code hashCode} returns is a caller's id rather than a cached hash. */
  boolean isConstructorArgument(int index) {
    return hasFullConstructor && !isNamedHash(fields.get(index));
  }

  /** Returns the name that all classes whose instances can equal one of {@code type} share. */
  String getEqualityClassName() throws CodecException {
    EqualsAnalysis.EqualityClass equalityClass = analysis.getEqualityClass();
    if (!equalityClass.isEstablished()) {
      throw KeyClassifier.createRejection(
          type,
          "has an equals that may accept other classes, as instances of "
              + equalityClass.type().getTypeName());
    }
    return equalityClass.type().getName();
  }

  boolean isAssignable(int index, @Nullable Object value) {
    return value == null ? defaults[index] == null : boxedTypes.get(index).isInstance(value);
  }

  @Nullable Object[] readFields(Object key) {
    return Reflection.readFields(fields, key);
  }

  /** Runs a record's canonical constructor, and no constructor of any other class. */
  Object newInstance(@Nullable Object[] values) throws ReflectiveOperationException {
    if (type.isRecord()) {
      return constructor.newInstance(values);
    }
    Object key = constructor.newInstance();
    for (int i = 0; i < values.length; i++) {
      fields.get(i).set(key, values[i]);
    }
    return key;
  }

  /** As {@link #newInstance}, but returns null if a field or the constructor rejects a value. */
  @Nullable Object tryCreate(@Nullable Object[] values) {
    try {
      return newInstance(values);
    } catch (ReflectiveOperationException | IllegalArgumentException _) {
      return null;
    }
  }

  /** As {@link #tryCreate}, with {@code value} substituted for {@code values[index]}. */
  @Nullable Object tryCreateWith(@Nullable Object[] values, int index, @Nullable Object value) {
    return tryCreate(ValuePerturbations.copyWith(values, index, value));
  }

  /** Runs the constructor that takes every field but {@code hashIndex}; null if there is none. */
  @Nullable Object newHashedInstance(@Nullable Object[] values, int hashIndex)
      throws ReflectiveOperationException {
    var arguments = new ArrayList<@Nullable Object>(Arrays.asList(values));
    arguments.remove(hashIndex);
    Constructor<?> hashing = hashingConstructors[hashIndex];
    return hashing == null ? null : hashing.newInstance(arguments.toArray());
  }
}
