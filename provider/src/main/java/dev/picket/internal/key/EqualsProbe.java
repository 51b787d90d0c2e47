package dev.picket.internal.key;

import static dev.picket.internal.key.KeyEquality.areMutuallyEqual;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Date;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Determines which fields of one key its {@code equals} reads, by calling it with modified copies.
 *
 * <p>Each field is reset to null or zero, and stays reset if the copy is still equal. The reduced
 * key equals the original, so two keys with the same reduced fields are equal: unequal keys cannot
 * collide. The converse fails if {@code equals} treats different values of a field as equal, which
 * {@link #checkExact} detects.
 */
final class EqualsProbe {
  static final int NONE = -1;

  /**
   * The object that references a nested object in a field. Its {@code equals} can compare less of
   * the nested object than that object's own does.
   *
   * @param accepts whether the key stays equal with a given object in that field
   * @param isFieldwise whether {@code EqualsAnalysis.isFieldwise} is true for all enclosing objects
   */
  record Owner(Predicate<Object> accepts, boolean isFieldwise) {}

  /** The index of a hash that equals compares, and that may not derive from the other fields. */
  int comparedHashIndex = NONE;

  private final ObjectKind kind;
  private final Object key;
  private final Predicate<Object> equalsKey;
  private final boolean comparesAll;
  private final boolean isFieldwise;
  private final boolean[] ignored;
  private @Nullable Object[] values;
  private int hashIndex = NONE;

  /** {@code owner} defines what is equivalent to {@code key}; if null, its own equals does. */
  EqualsProbe(ObjectKind kind, Object key, @Nullable Owner owner) {
    this.kind = kind;
    this.key = key;
    equalsKey = owner != null ? owner.accepts() : other -> key.equals(other) && other.equals(key);
    comparesAll = owner == null && kind.analysis.isGenerated();
    isFieldwise = kind.analysis.isFieldwise() && (owner == null || owner.isFieldwise());
    values = kind.readFields(key);
    ignored = new boolean[values.length];
  }

  void dropIgnoredFields() throws CodecException {
    if (comparesAll) {
      return;
    }
    if (!isEqualToKey(kind.tryCreate(values))) {
      throw KeyClassifier.createRejection(
          kind.type,
          "does not equal an exact copy of itself (as an entity without an id does not)");
    }
    // This reads the fields again: equals may have initialized lazy ones, as it does in equal keys.
    hashIndex = findHashIndex();
    for (int index = 0; index < values.length; index++) {
      if (isSignificant(index) && isIgnored(index)) {
        ignored[index] = true;
        if (isEqualWith(index, kind.defaults[index])) {
          values[index] = kind.defaults[index];
        }
      }
    }
    if (hashIndex != NONE && isSignificant(hashIndex)) {
      // Tested last, when a field that equals compares only through the hash has been dropped.
      // Hibernate hashes an id by its mapped type, so no constructor can recompute that hash.
      ignored[hashIndex] =
          kind.type.getName().startsWith("org.hibernate.")
              ? ObjectKind.isNamedHash(kind.fields.get(hashIndex))
              : isHashConstructed(hashIndex);
      comparedHashIndex =
          ignored[hashIndex] || kind.isConstructorArgument(hashIndex) ? NONE : hashIndex;
    }
  }

  /** Drops the scale of numbers, and the nanoseconds of timestamps, if equals ignores them. */
  @SuppressWarnings("JavaUtilDate")
  void normalizeFields() {
    for (int index = 0; !comparesAll && index < values.length; index++) {
      Object value = isSignificant(index) ? values[index] : null;
      if (value instanceof BigDecimal number
          && isEquivalentValue(index, number.setScale(number.scale() + 1))
          && isEqualWith(index, number.stripTrailingZeros())) {
        values[index] = number.stripTrailingZeros();
      } else if (value instanceof Date date
          && date.getClass().getName().equals("java.sql.Timestamp")
          && isEquivalentValue(index, new Date(date.getTime()))) {
        values[index] = new Date(date.getTime());
      }
    }
  }

  /** Rejects the key if an equal key can have other values after {@link #dropIgnoredFields}. */
  void checkExact(ValuePerturbations perturbations) throws CodecException {
    for (int index = 0; !comparesAll && index < values.length; index++) {
      if (ignored[index]) {
        checkTransitive(index);
        continue;
      }
      if (isSignificant(index)) {
        checkField(index, perturbations);
      }
      for (int other = 0; !isFieldwise && other < index; other++) {
        if (!ignored[other]) {
          checkPair(other, index);
        }
      }
    }
  }

  /** Whether the field is in the canonical form, which omits default values. */
  boolean isSignificant(int index) {
    return !ignored[index] && !Objects.equals(kind.defaults[index], values[index]);
  }

  @Nullable Object getValue(int index) {
    return values[index];
  }

  @Nullable Owner createOwner(int index) {
    return comparesAll ? null : new Owner(value -> isEqualWith(index, value), isFieldwise);
  }

  boolean isIgnored(int index) {
    return !comparesAll && (isEqualWith(index, kind.defaults[index]) || isUnread(index));
  }

  /** The bytecode decides only if a record's constructor does not allow the default value. */
  private boolean isUnread(int index) {
    return kind.analysis.isUnread(kind.fields.get(index).getName())
        && !hasValue(createCopy(index, kind.defaults[index]), index, kind.defaults[index])
        && ValuePerturbations.listBasic(values[index]).stream()
            .map(value -> createCopy(index, value))
            .allMatch(copy -> copy == null || isEqualToKey(copy));
  }

  /** Returns the field that {@code hashCode} returns, or NONE. Call it before dropping fields. */
  int findHashIndex() {
    if (comparesAll) {
      return NONE;
    }
    Integer hash = key.hashCode();
    // The call above has initialized a lazily computed hash.
    values = kind.readFields(key);
    int otherHash = hash == 1 ? 2 : 1;
    for (int index = 0; index < values.length; index++) {
      if (kind.fields.get(index).getType() == int.class
          && hash.equals(values[index])
          && hasHashCode(createCopy(index, otherHash), otherHash)) {
        return index;
      }
    }
    return NONE;
  }

  /** Whether a constructor computes the hash at {@code index} from the other fields. */
  boolean isHashConstructed(int index) {
    try {
      Object copy = index == NONE ? null : kind.newHashedInstance(values, index);
      return copy != null && copy.hashCode() == key.hashCode() && key.equals(copy);
    } catch (ReflectiveOperationException | RuntimeException _) {
      return false;
    }
  }

  /** Whether {@code hashCode} recomputes the hash at {@code index} when that field is zero. */
  boolean isHashLazy(int index) {
    return index != NONE && hasHashCode(createCopy(index, 0), key.hashCode());
  }

  private void checkField(int index, ValuePerturbations perturbations) throws CodecException {
    String field = "field " + kind.labels.get(index);
    String operation = kind.analysis.findLossyOperation(kind.fields.get(index).getName());
    if (operation != null) {
      throw createLenientRejection("%s (through %s)".formatted(field, operation));
    }
    Object value = values[index];
    var candidates =
        new ArrayList<>(
            isFieldwise ? ValuePerturbations.listBasic(value) : perturbations.listExtended(value));
    if (!isFieldwise) {
      // A constant in the code can be an alias of the value, or a bound that it is clamped to.
      candidates.addAll(kind.analysis.getConstants());
      candidates.remove(value);
    }
    for (Object changed : candidates) {
      boolean isRescaled =
          value instanceof BigDecimal number
              && changed instanceof BigDecimal other
              && number.compareTo(other) == 0;
      if (!isRescaled && isEquivalentValue(index, changed)) {
        throw createLenientRejection(field);
      }
    }
  }

  private void checkPair(int first, int second) throws CodecException {
    for (var pair : ValuePerturbations.listPairs(values[first], values[second])) {
      if (kind.isAssignable(first, pair.left()) && kind.isAssignable(second, pair.right())) {
        @Nullable Object[] changed = ValuePerturbations.copyWith(values, first, pair.left());
        Object copy = kind.tryCreateWith(changed, second, pair.right());
        if (isEqualToKey(copy)
            && hasValue(copy, first, pair.left())
            && hasValue(copy, second, pair.right())) {
          throw createLenientRejection(
              "fields %s and %s".formatted(kind.labels.get(first), kind.labels.get(second)));
        }
      }
    }
  }

  /** Rejects an ignored field that equals compares for some other key, unless it is a cache. */
  private void checkTransitive(int index) throws CodecException {
    Field field = kind.fields.get(index);
    if (index == hashIndex
        || ObjectKind.isNamedHash(field)
        || Modifier.isTransient(field.getModifiers())
        || !kind.analysis.isRead(field.getName())) {
      return;
    }
    Object reduced = kind.tryCreate(values);
    if (!areMutuallyEqual(reduced, key)) {
      return;
    }
    @Nullable Object[] restored =
        ValuePerturbations.copyWith(values, index, Reflection.readField(field, key));
    for (int other = 0; other < values.length; other++) {
      // A field that is not final may cache the other field, and would then be stale in the copy.
      if (other == index || (isSignificant(other) && Modifier.isFinal(field.getModifiers()))) {
        for (Object value : ValuePerturbations.listBasic(restored[other])) {
          Object copy = kind.tryCreateWith(restored, other, value);
          if (areMutuallyEqual(key, copy) != areMutuallyEqual(reduced, copy)) {
            throw KeyClassifier.createRejection(
                kind.type,
                "has an equals that is not transitive: it compares field %s for some keys only"
                    .formatted(kind.labels.get(index)));
          }
        }
      }
    }
  }

  private CodecException createLenientRejection(String fields) {
    return KeyClassifier.createRejection(
        kind.type, "has an equals that treats different values of its " + fields + " as equal");
  }

  private boolean isEquivalentValue(int index, Object value) {
    Object copy = kind.isAssignable(index, value) ? createCopy(index, value) : null;
    return isEqualToKey(copy) && hasValue(copy, index, value);
  }

  /** Returns false if a record's constructor has normalized {@code value}. */
  private boolean hasValue(@Nullable Object copy, int index, @Nullable Object value) {
    return copy != null
        && Objects.deepEquals(Reflection.readField(kind.fields.get(index), copy), value);
  }

  private static boolean hasHashCode(@Nullable Object copy, int hash) {
    return copy != null && copy.hashCode() == hash;
  }

  private boolean isEqualWith(int index, @Nullable Object value) {
    return isEqualToKey(createCopy(index, value));
  }

  /** Returns false if {@code equals} throws, since it has then read the modified field. */
  private boolean isEqualToKey(@Nullable Object copy) {
    try {
      return copy != null && equalsKey.test(copy);
    } catch (RuntimeException | AssertionError _) {
      return false;
    }
  }

  private @Nullable Object createCopy(int index, @Nullable Object value) {
    return kind.tryCreateWith(values, index, value);
  }
}
