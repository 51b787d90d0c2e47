package dev.picket.internal.key;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.copy.JdkNodes;
import dev.picket.internal.key.KeyKind.Builtin;
import dev.picket.internal.key.KeyKind.Opaque;
import dev.picket.internal.key.encoder.LibraryKeyEncoders;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.SerializedGraph;
import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Copies the mutable objects in a key that its {@code equals} reads. An object that no copy would
 * equal is shared instead, because a lookup could never find the copy.
 */
record KeyCopier(KeyClassifier classifier) {
  private static final Set<Class<?>> IMMUTABLE_CONTAINERS =
      Set.of(
          List.of().getClass(),
          List.of(1).getClass(),
          Set.of().getClass(),
          Set.of(1).getClass(),
          Map.of().getClass(),
          Map.of(1, 1).getClass());

  Object copyKey(Object key) {
    try {
      return requireNonNull(copyObject(key, Object.class, 1));
    } catch (CodecException | RuntimeException _) {
      // An equals or hashCode that throws must not make a local cache reject the key here.
      return copyBySerialization(key);
    }
  }

  private @Nullable Object copyObject(@Nullable Object object, Class<?> declaredType, int depth)
      throws CodecException {
    if (object == null || isImmutable(object)) {
      return object;
    }
    KeyCodec.checkDepth(depth);
    return switch (classifier.getKind(object)) {
      case ObjectKind kind ->
          LibraryKeyEncoders.isProtobufMessage(kind.type)
              ? object
              : copyFields(kind, object, depth);
      case ProxyKind proxy ->
          selectCopy(
              copyObject(proxy.getEntity(object, classifier), declaredType, depth + 1), object);
      case ScalarKind _ -> copyScalar(object);
      case ContainerKind kind -> copyContainer(kind, object, declaredType, depth);
      case Builtin.ENUM, Builtin.CLASS -> object;
      case Builtin.PRIMITIVE_ARRAY -> JdkNodes.PrimitiveArray.copy(object);
      case Builtin.OBJECT_ARRAY -> copyArray((Object[]) object, depth);
      case KeyKind.Encoded encoded -> copyEncoded(encoded, object, depth);
      case Opaque opaque ->
          opaque.reason().equals(Opaque.IDENTITY_EQUALS) ? object : copyBySerialization(object);
    };
  }

  private static boolean isImmutable(Object object) {
    return ImmutableTypes.isCommon(object) || ImmutableTypes.contains(object.getClass());
  }

  @SuppressWarnings("JavaUtilDate")
  private static Object copyScalar(Object object) {
    return switch (object) {
      case Date date -> date.clone();
      case Calendar calendar -> calendar.clone();
      case TimeZone zone -> zone.clone();
      case BitSet bits -> bits.clone();
      default -> object;
    };
  }

  private Object copyFields(ObjectKind kind, Object object, int depth) throws CodecException {
    @Nullable Object[] values = kind.readFields(object);
    EqualsProbe probe = null;
    boolean isChanged = false;
    for (int index = 0; index < values.length; index++) {
      if (values[index] instanceof Object value && !isImmutable(value)) {
        probe = probe == null ? new EqualsProbe(kind, object, null) : probe;
        if (mayCompareAsNull(value) || !probe.isIgnored(index)) {
          values[index] = copyObject(value, kind.fields.get(index).getType(), depth + 1);
          isChanged |= !Reflection.isSame(values[index], value);
        }
      }
    }
    try {
      return kind.areFieldsFinal && !isChanged
          ? object
          : selectCopy(kind.newInstance(values), object);
    } catch (ReflectiveOperationException | IllegalArgumentException _) {
      return copyBySerialization(object);
    }
  }

  /** An {@code equals} may treat {@code value} as null now, but read it after it is modified. */
  private static boolean mayCompareAsNull(Object value) {
    return switch (value) {
      case Collection<?> collection -> Reflection.isJdkContainer(value) && collection.isEmpty();
      case Map<?, ?> map -> Reflection.isJdkContainer(value) && map.isEmpty();
      default -> value instanceof Date;
    };
  }

  private Object copyArray(Object[] array, int depth) throws CodecException {
    Object[] copy = array.clone();
    try {
      copyElements(copy, depth);
    } catch (ArrayStoreException _) {
      // The copy of a container has another class. The remaining elements stay shared.
    }
    return copy;
  }

  /** Replaces each element with its copy, and returns whether {@code elements} has changed. */
  private boolean copyElements(@Nullable Object[] elements, int depth) throws CodecException {
    boolean isChanged = false;
    for (int i = 0; i < elements.length; i++) {
      Object copy = copyObject(elements[i], elements.getClass().getComponentType(), depth + 1);
      isChanged |= !Reflection.isSame(copy, elements[i]);
      elements[i] = copy;
    }
    return isChanged;
  }

  private Object copyContainer(ContainerKind kind, Object object, Class<?> declaredType, int depth)
      throws CodecException {
    if (object instanceof EnumSet<?> set) {
      return set.clone();
    }
    Class<?> type = object.getClass();
    @Nullable Object[] elements = kind.toArray(object);
    if (!copyElements(elements, depth) && IMMUTABLE_CONTAINERS.contains(type)) {
      return object;
    }
    Object standard = selectCopy(kind.createStandard(elements), object);
    boolean allowsStandard = kind.isStandardAssignableTo(declaredType);
    if (allowsStandard && ContainerKind.isReplaceable(object)) {
      return standard;
    }
    Object copy = copyBySerialization(object);
    if (!Reflection.isSame(copy, object)) {
      return copy;
    }
    var factory = ContainerFactory.forCopy(kind, elements, object);
    if (factory.createClosest(type, declaredType) instanceof Object created) {
      return selectCopy(created, object);
    }
    if (!allowsStandard && classifier.getFieldKind(type) instanceof ObjectKind objectKind) {
      return copyFields(objectKind, object, depth);
    }
    return allowsStandard ? standard : object;
  }

  /** Prefers a copy of the fields, which preserves the state that the surrogate omits. */
  private Object copyEncoded(KeyKind.Encoded encoded, Object object, int depth)
      throws CodecException {
    if (classifier.getFieldKind(object.getClass()) instanceof ObjectKind kind) {
      return copyFields(kind, object, depth);
    }
    try {
      Object surrogate = copyObject(encoded.encodeForStorage(object), Object.class, depth + 1);
      return selectCopy(encoded.encoder().decode(requireNonNull(surrogate)), object);
    } catch (RuntimeException _) {
      return object;
    }
  }

  /** Returns {@code object} itself if serialization does not produce an equal copy. */
  private static Object copyBySerialization(Object object) {
    try {
      return object instanceof Serializable
          ? selectCopy(SerializedGraph.of(object).read(), object)
          : object;
    } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError _) {
      return object;
    }
  }

  /** Returns {@code copy} if a hash table would find it by {@code original}; else the original. */
  private static Object selectCopy(@Nullable Object copy, Object original) {
    return copy != null && original.equals(copy) && original.hashCode() == copy.hashCode()
        ? copy
        : original;
  }
}
