package dev.picket.internal.memory;

import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.regex.Pattern;

/** Estimates of heap sizes in bytes, for a 64-bit JVM with compressed references. */
public final class HeapSizes {
  public static final int REFERENCE_BYTES = 4;

  private static final int OBJECT_HEADER_BYTES = 12;
  private static final int ARRAY_HEADER_BYTES = 16;

  private HeapSizes() {}

  public static int ofField(Class<?> type) {
    if (type == long.class || type == double.class) {
      return 8;
    }
    if (type == short.class || type == char.class) {
      return 2;
    }
    return type == byte.class || type == boolean.class ? 1 : REFERENCE_BYTES;
  }

  public static long ofInstance(Class<?> type) {
    var fieldTypes = Reflection.getInstanceFields(type).stream().map(Field::getType);
    return align(OBJECT_HEADER_BYTES + fieldTypes.mapToLong(HeapSizes::ofField).sum());
  }

  public static long ofArray(Class<?> element, int length) {
    return align(ARRAY_HEADER_BYTES + (long) length * ofField(element));
  }

  /** Assumes two bytes per character, because compact encoding is not visible in constant time. */
  public static long ofString(int length) {
    return 24 + align(ARRAY_HEADER_BYTES + 2L * length);
  }

  /** Returns the retained size of an instance of one of the {@link ImmutableTypes}. */
  static long ofImmutable(Object immutable) {
    if (immutable instanceof String text) {
      return ofString(text.length());
    }
    if (immutable instanceof Long || immutable instanceof Integer) {
      return 24;
    }
    return switch (immutable) {
      case Enum<?> _, Class<?> _, Boolean _ -> 0;
      case BigDecimal number ->
          40 + (number.precision() > 18 ? ofImmutable(number.unscaledValue()) : 0);
      case BigInteger number -> 64 + number.bitLength() / Byte.SIZE;
      case LocalDateTime _, OffsetDateTime _, ZonedDateTime _ -> 96;
      case URI uri -> 256 + 2 * ofString(uri.toString().length());
      case Pattern pattern -> 512 + 16 * ofString(pattern.pattern().length());
      default -> 32;
    };
  }

  public static int saturate(long bytes) {
    return Math.clamp(bytes, 0, Integer.MAX_VALUE);
  }

  private static long align(long bytes) {
    return (bytes + 7) & ~7L;
  }
}
