package dev.picket.internal.key;

import dev.picket.internal.key.KeyKind.Builtin;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Compares two keys by their own {@code equals}, in both directions. There are four exceptions, at
 * any depth: arrays are compared by content, objects with a {@code KeyEncoder} by their surrogates,
 * a proxy as its target, and a cached hash code, which can come from another JVM, not at all.
 */
record KeyEquality(KeyClassifier classifier) {
  /** Returns false if either {@code equals} throws, as one that casts its argument does. */
  static boolean areMutuallyEqual(@Nullable Object object, @Nullable Object other) {
    try {
      return Objects.equals(object, other) && Objects.equals(other, object);
    } catch (RuntimeException | AssertionError _) {
      return false;
    }
  }

  /** {@code depth} is the nesting depth of the arguments, which is 1 for a whole key. */
  boolean areEqual(@Nullable Object object, @Nullable Object other, int depth)
      throws CodecException {
    if (object == null || other == null) {
      return Reflection.isSame(object, other);
    }
    if (areMutuallyEqual(object, other)) {
      return true;
    }
    if (depth > KeyCodec.MAX_DEPTH) {
      return false;
    }
    KeyKind kind = classifier.getKind(object);
    KeyKind otherKind = classifier.getKind(other);
    Object resolved = KeyResolver.resolveKey(classifier, object, kind);
    Object otherResolved = KeyResolver.resolveKey(classifier, other, otherKind);
    if (!Reflection.isSame(resolved, object) || !Reflection.isSame(otherResolved, other)) {
      return areEqual(resolved, otherResolved, depth + 1);
    }
    if (!kind.equals(otherKind)) {
      return false;
    }
    return switch (kind) {
      case Builtin.PRIMITIVE_ARRAY -> Objects.deepEquals(object, other);
      case Builtin.OBJECT_ARRAY -> areElementsEqual((Object[]) object, (Object[]) other, depth);
      case KeyKind.Encoded(var encoder) ->
          areEqual(encoder.encode(object), encoder.encode(other), depth + 1);
      case ContainerKind container ->
          areElementsEqual(sortElements(container, object), sortElements(container, other), depth);
      case ObjectKind objectKind -> areFieldsEqual(objectKind, object, other, depth);
      case Builtin _, ScalarKind _, ProxyKind _, KeyKind.Opaque _ -> false;
    };
  }

  private boolean areElementsEqual(
      @Nullable Object[] elements, @Nullable Object[] others, int depth) throws CodecException {
    boolean areEqual = elements.length == others.length;
    for (int i = 0; areEqual && i < elements.length; i++) {
      areEqual = areEqual(elements[i], others[i], depth + 1);
    }
    return areEqual;
  }

  /** Returns the elements, those of a set or map in the order of their canonical forms. */
  private @Nullable Object[] sortElements(ContainerKind kind, Object container)
      throws CodecException {
    @Nullable Object[] elements = kind.toArray(container);
    if (kind.isOrdered()) {
      return elements;
    }
    var groups = new ArrayList<Map.Entry<byte[], List<@Nullable Object>>>();
    for (int i = 0; i < elements.length; i += kind.getGroupSize()) {
      List<@Nullable Object> group = Arrays.asList(elements).subList(i, i + kind.getGroupSize());
      groups.add(Map.entry(CanonicalKeyWriter.writeUnchecked(group, classifier), group));
    }
    groups.sort(Map.Entry.comparingByKey(Arrays::compare));
    return groups.stream().flatMap(group -> group.getValue().stream()).toArray();
  }

  /**
   * Calls {@code equals} again, with a copy of {@code other} that shares with {@code object} the
   * field values that differ only by one of the four exceptions.
   */
  private boolean areFieldsEqual(ObjectKind kind, Object object, Object other, int depth)
      throws CodecException {
    if (kind.analysis.isGenerated()) {
      return areElementsEqual(kind.readFields(object), kind.readFields(other), depth);
    }
    var probe = new EqualsProbe(kind, object, null);
    int hashIndex = probe.findHashIndex();
    @Nullable Object[] values = kind.readFields(object);
    @Nullable Object[] aligned = kind.readFields(other);
    boolean isHashLazy = probe.isHashLazy(hashIndex);
    probe.dropIgnoredFields();
    for (int index = 0; index < values.length; index++) {
      // A zero is never significant, although hashCode may return a field that equals compares.
      if (index == hashIndex && object.hashCode() != 0 && !probe.isSignificant(index)) {
        aligned[index] = isHashLazy ? kind.defaults[index] : values[index];
      } else if (probe.isSignificant(index)
          && !areMutuallyEqual(values[index], aligned[index])
          && areEqual(values[index], aligned[index], depth + 1)) {
        aligned[index] = values[index];
      }
    }
    return areMutuallyEqual(object, kind.tryCreate(aligned));
  }
}
