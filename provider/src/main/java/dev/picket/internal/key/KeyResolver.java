package dev.picket.internal.key;

import static dev.picket.internal.key.KeyEquality.areMutuallyEqual;

import dev.picket.internal.serial.CodecException;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a proxy, or an instance of a subclass, with the instance of a base class that it equals.
 * A memory hit finds either by {@code equals}, so both must have the same digest.
 */
final class KeyResolver {
  private KeyResolver() {}

  /** Returns {@code key} itself if it equals no instance of a base class. */
  static Object resolveKey(KeyClassifier classifier, Object key, KeyKind keyKind)
      throws CodecException {
    if (!(keyKind instanceof ObjectKind kind)) {
      return keyKind instanceof ProxyKind proxy ? proxy.getEntity(key, classifier) : key;
    }
    @Nullable Object[] values = kind.readFields(key);
    boolean hasProxy = false;
    for (int index = 0; index < values.length; index++) {
      if (values[index] instanceof Object value) {
        if (kind.concreteSuperclasses.contains(value.getClass()) && isDelegate(value, key)) {
          return value;
        }
        if (classifier.getClassKind(value.getClass()) instanceof ProxyKind proxy
            && proxy.isInitialized(value)) {
          values[index] = proxy.getEntity(value, classifier);
          hasProxy = true;
        }
      }
    }
    // If an entity's equals reads the fields of its argument, its proxy does not equal itself.
    if (hasProxy && kind.tryCreate(values) instanceof Object unproxied && key.equals(unproxied)) {
      return unproxied;
    }
    for (Class<?> superclass : kind.concreteSuperclasses) {
      if (classifier.getFieldKind(superclass) instanceof ObjectKind base
          && base.tryCreate(base.readFields(key)) instanceof Object projection
          && areMutuallyEqual(key, projection)) {
        checkTransitive(key, kind, base);
        return projection;
      }
    }
    return key;
  }

  /** Whether {@code key} forwards {@code equals} and {@code hashCode} to {@code value}. */
  private static boolean isDelegate(Object value, Object key) {
    try {
      return key.equals(value) && key.hashCode() == value.hashCode();
    } catch (RuntimeException _) {
      return false;
    }
  }

  /** Two keys that equal one instance of {@code base} get its digest, so they must be equal. */
  private static void checkTransitive(Object key, ObjectKind kind, ObjectKind base)
      throws CodecException {
    @Nullable Object[] inherited = kind.defaults.clone();
    System.arraycopy(base.readFields(key), 0, inherited, 0, base.fields.size());
    if (kind.analysis.testsSubtyping() || !areMutuallyEqual(key, kind.tryCreate(inherited))) {
      throw KeyClassifier.createRejection(
          kind.type,
          "has an equals that is not transitive: it accepts an instance of %s, but not all subclass instances which equal that one"
              .formatted(base.type.getTypeName()));
    }
  }
}
