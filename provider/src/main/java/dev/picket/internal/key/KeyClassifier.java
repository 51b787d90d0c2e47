package dev.picket.internal.key;

import dev.picket.KeyEncoder;
import dev.picket.internal.key.KeyKind.Builtin;
import dev.picket.internal.key.KeyKind.Encoded;
import dev.picket.internal.key.KeyKind.Opaque;
import dev.picket.internal.key.encoder.JdkKeyEncoders;
import dev.picket.internal.key.encoder.LibraryKeyEncoders;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.ClassCache;
import dev.picket.internal.util.Reflection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Determines the {@link KeyKind} of each class in keys: one instance, which callers compare. */
final class KeyClassifier {
  static final String ENCODER_HINT = "name a dev.picket.KeyEncoder for it in picket.key-encoders";

  private final List<Encoded> encoders;
  private final ClassCache<KeyKind> classKinds = new ClassCache<>(this::classifyClass);
  private final ClassCache<KeyKind> fieldKinds = new ClassCache<>(KeyClassifier::classifyByFields);
  private final Map<Class<?>, Encoded> libraryEncoders = new ConcurrentHashMap<>();

  KeyClassifier(List<KeyEncoder<?, ?>> configured) {
    encoders =
        Stream.concat(configured.stream(), JdkKeyEncoders.ALL.stream()).map(Encoded::of).toList();
  }

  static CodecException createRejection(Class<?> type, String reason) {
    return new CodecException("%s %s; %s".formatted(type.getTypeName(), reason, ENCODER_HINT));
  }

  KeyKind getKind(Object key) {
    Class<?> type = key.getClass();
    KeyKind kind = getClassKind(type);
    boolean violatesContract =
        kind instanceof ContainerKind container
            && !Reflection.isJdk(type)
            && !key.equals(container.createStandard(container.toArray(key)));
    boolean isWildcard =
        kind instanceof Encoded(var encoder) && LibraryKeyEncoders.isWildcardMimeType(encoder, key);
    return violatesContract || isWildcard ? getFieldKind(type) : kind;
  }

  /** Unlike {@link #getKind}, it calls no method of an instance. */
  KeyKind getClassKind(Class<?> type) {
    return classKinds.get(type);
  }

  /** Returns an {@link ObjectKind} or {@link Opaque}, ignoring encoders and interfaces. */
  KeyKind getFieldKind(Class<?> type) {
    return fieldKinds.get(type);
  }

  KeyEncoder<Object, Object> findEncoder(String className, ClassLoader loader)
      throws CodecException, ClassNotFoundException {
    for (Encoded encoded : encoders) {
      if (encoded.getTypeName().equals(className)) {
        return encoded.encoder();
      }
    }
    if (!LibraryKeyEncoders.supports(className)) {
      throw new CodecException("picket.key-encoders has no encoder for " + className);
    }
    return getLibraryEncoder(Class.forName(className, false, loader)).encoder();
  }

  private Encoded getLibraryEncoder(Class<?> type) {
    return libraryEncoders.computeIfAbsent(type, _ -> Encoded.of(LibraryKeyEncoders.create(type)));
  }

  private KeyKind classifyClass(Class<?> type) {
    for (Encoded encoded : encoders) {
      if (encoded.encoder().type().isAssignableFrom(type)) {
        return encoded;
      }
    }
    if (ProxyKind.of(type) instanceof ProxyKind proxy) {
      return proxy;
    }
    for (Class<?> ancestor = type; ancestor != null; ancestor = ancestor.getSuperclass()) {
      if (LibraryKeyEncoders.supports(ancestor.getName())) {
        return getLibraryEncoder(ancestor);
      }
    }
    if (type.isArray()) {
      return type.getComponentType().isPrimitive() ? Builtin.PRIMITIVE_ARRAY : Builtin.OBJECT_ARRAY;
    }
    if (Enum.class.isAssignableFrom(type)) {
      return Builtin.ENUM;
    }
    if (type == Class.class) {
      return Builtin.CLASS;
    }
    if (ScalarKind.of(type) instanceof ScalarKind scalar) {
      return scalar;
    }
    return ContainerKind.of(type) instanceof KeyKind container ? container : getFieldKind(type);
  }

  private static KeyKind classifyByFields(Class<?> type) {
    try {
      Class<?> equalsOwner = type.getMethod("equals", Object.class).getDeclaringClass();
      return equalsOwner == Object.class
          ? new Opaque(Opaque.IDENTITY_EQUALS, Reflection.getConstantFields(type))
          : new ObjectKind(type, equalsOwner);
    } catch (CodecException e) {
      return new Opaque(String.valueOf(e.getMessage()), List.of());
    } catch (ReflectiveOperationException | LinkageError e) {
      return new Opaque("cannot be inspected by reflection (" + e + ")", List.of());
    }
  }
}
