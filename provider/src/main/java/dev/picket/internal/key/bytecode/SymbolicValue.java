package dev.picket.internal.key.bytecode;

import java.lang.constant.DirectMethodHandleDesc;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The abstract value of an operand or local variable in a {@link BytecodeInterpreter}.
 *
 * @param fields the names of the key's fields that the value depends on
 * @param roles the operands of {@code equals}, or related objects, that the value can be
 * @param lambdas the implementations of the lambdas that it is, or is composed of
 * @param constant its value, if it is the same {@code int} on every path
 */
record SymbolicValue(
    Set<String> fields,
    Set<Role> roles,
    Set<DirectMethodHandleDesc> lambdas,
    @Nullable Integer constant) {

  enum Role {
    THIS,
    OTHER,
    THIS_CLASS,
    OTHER_CLASS,
    NEW_ARRAY
  }

  static final SymbolicValue UNKNOWN = new SymbolicValue(Set.of(), Set.of(), Set.of(), null);

  static SymbolicValue ofConstant(int constant) {
    return new SymbolicValue(Set.of(), Set.of(), Set.of(), constant);
  }

  static SymbolicValue ofBoolean(boolean value) {
    return ofConstant(value ? 1 : 0);
  }

  static SymbolicValue ofRole(Role role) {
    return new SymbolicValue(Set.of(), Set.of(role), Set.of(), null);
  }

  static SymbolicValue ofFields(Set<String> fields) {
    return new SymbolicValue(fields, Set.of(), Set.of(), null);
  }

  static SymbolicValue ofLambda(DirectMethodHandleDesc implementation) {
    return new SymbolicValue(Set.of(), Set.of(), Set.of(implementation), null);
  }

  /** Returns a value that depends on all of {@code values} and is not constant. */
  static SymbolicValue mergeAll(Collection<SymbolicValue> values) {
    return values.stream().reduce(UNKNOWN, SymbolicValue::merge);
  }

  SymbolicValue merge(SymbolicValue other) {
    return equals(other)
        ? this
        : new SymbolicValue(
            union(fields, other.fields),
            union(roles, other.roles),
            union(lambdas, other.lambdas),
            null);
  }

  /** Whether it can be one of the two keys that are being compared. */
  boolean isKey() {
    return roles.contains(Role.THIS) || roles.contains(Role.OTHER);
  }

  boolean hasFields() {
    return !fields.isEmpty();
  }

  boolean isExactly(Role role) {
    return fields.isEmpty() && roles.equals(Set.of(role));
  }

  SymbolicValue withoutKeys() {
    var remaining = new LinkedHashSet<>(roles);
    remaining.retainAll(Set.of(Role.THIS_CLASS, Role.OTHER_CLASS));
    return new SymbolicValue(fields, remaining, lambdas, null);
  }

  SymbolicValue withoutLambdas() {
    return new SymbolicValue(fields, roles, Set.of(), null);
  }

  /** Keeps the order of insertion, so that an analysis takes the same steps in every JVM. */
  private static <T> Set<T> union(Set<T> first, Set<T> second) {
    if (first.containsAll(second)) {
      return first;
    }
    var union = new LinkedHashSet<>(first);
    union.addAll(second);
    return union;
  }
}
