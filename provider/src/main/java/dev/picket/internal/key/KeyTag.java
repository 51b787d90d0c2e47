package dev.picket.internal.key;

import org.jspecify.annotations.Nullable;

/** The first byte of each object in an encoded key. The codes are stored, so they never change. */
enum KeyTag {
  NULL('0'),
  SCALAR('s'),
  ENUM('e'),
  CLASS('c'),
  CONSTANT('k'),
  OBJECT_ARRAY('a'),
  PRIMITIVE_ARRAY('p'),
  LIST('l'),
  SET('t'),
  MAP('m'),
  ENTRY('n'),
  ENCODED('x'),
  FIELDS('f'),
  CONSTRUCTED('r'),
  SERIALIZED('z'),
  TYPED_CONTAINER('y');

  private static final KeyTag[] ALL = values();

  final char code;

  KeyTag(char code) {
    this.code = code;
  }

  static @Nullable KeyTag of(int code) {
    for (KeyTag tag : ALL) {
      if (tag.code == code) {
        return tag;
      }
    }
    return null;
  }
}
