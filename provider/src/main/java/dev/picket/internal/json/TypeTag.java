package dev.picket.internal.json;

import org.jspecify.annotations.Nullable;

/** The first property of a JSON object that names a value's class. */
enum TypeTag {
  /** The value has the named class. */
  TYPE("@type"),

  /** The value has the cache's value type, which another application may name differently. */
  DECLARED("@declared");

  /** Follows the tag of a value that has no fields of its own, such as a number or a list. */
  static final String VALUE_PROPERTY = "@value";

  /** No field, and no map key that is written as a property, begins with this character. */
  static final String RESERVED_PREFIX = "@";

  final String property;

  TypeTag(String property) {
    this.property = property;
  }

  static @Nullable TypeTag find(String property) {
    if (property.equals(TYPE.property)) {
      return TYPE;
    }
    return property.equals(DECLARED.property) ? DECLARED : null;
  }
}
