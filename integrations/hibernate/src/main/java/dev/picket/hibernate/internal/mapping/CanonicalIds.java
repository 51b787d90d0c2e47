package dev.picket.hibernate.internal.mapping;

import static java.time.temporal.ChronoUnit.MILLIS;

import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.EntityType;
import org.hibernate.type.Type;
import org.hibernate.type.descriptor.converter.spi.BasicValueConverter;
import org.jspecify.annotations.Nullable;

/**
 * Maps ids that a database may treat as equal to one canonical id. Merging the ids of different
 * rows only causes extra invalidations. The results are in key digests, so they must be the same in
 * all releases.
 */
public final class CanonicalIds {
  /** Half a microsecond, which drivers round up, and then half a millisecond. */
  private static final long ROUNDING_NANOS = 500_500;

  private static final char KATAKANA_OFFSET = 'ア' - 'あ';

  private CanonicalIds() {}

  /**
   * Returns the canonical form of a disassembled id. It equals {@code id} for most ids.
   *
   * @param type the type that {@code id} was disassembled from, or null if that is unknown
   */
  public static @Nullable Object canonicalize(
      @Nullable Object id, @Nullable Type type, SessionFactoryImplementor factory) {
    if (id == null || id instanceof Long || id instanceof UUID || id instanceof Enum) {
      return id;
    }
    if (type instanceof EntityType association) {
      var target =
          factory.getMappingMetamodel().getEntityDescriptor(association.getAssociatedEntityName());
      return canonicalize(id, target.getIdentifierType(), factory);
    }
    if (id instanceof List<?> parts) {
      Type[] types =
          type instanceof CompositeType composite ? composite.getSubtypes() : new Type[0];
      return IntStream.range(0, parts.size())
          .mapToObj(i -> canonicalize(parts.get(i), i < types.length ? types[i] : null, factory))
          .toList();
    }
    if (!(type instanceof BasicType<?> basic)) {
      return foldScalar(id, Types.OTHER) instanceof Object folded ? folded : id;
    }
    Object column = toColumnValue(id, basic.getValueConverter());
    return foldScalar(column, basic.getJdbcType().getDdlTypeCode()) instanceof Object folded
        ? folded
        : id;
  }

  private static <T> @Nullable Object toColumnValue(
      Object id, @Nullable BasicValueConverter<T, ?> converter) {
    return converter != null && converter.getDomainJavaType().isInstance(id)
        ? converter.toRelationalValue(converter.getDomainJavaType().getJavaTypeClass().cast(id))
        : id;
  }

  /** Returns null if a database compares values of this class as {@code equals} does. */
  static @Nullable Object foldScalar(@Nullable Object value, int sqlType) {
    try {
      return foldScalarInRange(value, sqlType);
    } catch (DateTimeException | ArithmeticException | IllegalArgumentException _) {
      // A minimum or maximum time, which represents infinity, overflows when it is rounded.
      return null;
    }
  }

  @SuppressWarnings("JavaUtilDate") // Applications map ids to it.
  private static @Nullable Object foldScalarInRange(@Nullable Object value, int sqlType) {
    return switch (value) {
      case String text -> foldText(text);
      case Character letter -> {
        String folded = foldText(letter.toString());
        yield folded.length() == 1 ? folded.charAt(0) : folded;
      }
      case BigDecimal number -> number.stripTrailingZeros();
      // Adding zero turns -0.0 into 0.0.
      case Double number -> number + 0.0;
      case Float number -> number + 0.0f;
      case Instant time -> roundInstant(time);
      case LocalDateTime time -> time.plusNanos(ROUNDING_NANOS).truncatedTo(MILLIS);
      case LocalTime time -> time.plusNanos(ROUNDING_NANOS).truncatedTo(MILLIS);
      case OffsetTime time ->
          time.withOffsetSameInstant(ZoneOffset.UTC).plusNanos(ROUNDING_NANOS).truncatedTo(MILLIS);
      case OffsetDateTime time -> roundInstant(time.toInstant()).atOffset(ZoneOffset.UTC);
      case ZonedDateTime time -> roundInstant(time.toInstant()).atZone(ZoneOffset.UTC);
      case Calendar calendar -> foldScalar(calendar.getTime(), sqlType);
      case Date date when sqlType == Types.DATE || date instanceof java.sql.Date ->
          java.sql.Date.valueOf(new java.sql.Date(date.getTime()).toLocalDate());
      case Date date when sqlType == Types.TIME || date instanceof Time ->
          Time.valueOf(new Time(date.getTime()).toLocalTime());
      case Date date -> Timestamp.from(roundInstant(date.toInstant()));
      case null, default -> null;
    };
  }

  private static Instant roundInstant(Instant time) {
    return time.plusNanos(ROUNDING_NANOS).truncatedTo(MILLIS);
  }

  /**
   * Removes what collations ignore: case, accents, width, kana type, control characters and
   * trailing spaces.
   */
  static String foldText(String text) {
    if (isPrintableAscii(text)) {
      return text.toLowerCase(Locale.ROOT).stripTrailing();
    }
    var folded = new StringBuilder(text.length());
    // Converts via upper case, so that ß becomes ss and ı becomes i.
    Normalizer.normalize(text, Normalizer.Form.NFKD)
        .toLowerCase(Locale.ROOT)
        .toUpperCase(Locale.ROOT)
        .codePoints()
        .map(Character::toLowerCase)
        .forEach(codePoint -> appendBaseLetter(codePoint, folded));
    return folded.toString().stripTrailing();
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  private static void appendBaseLetter(int codePoint, StringBuilder folded) {
    int category = Character.getType(codePoint);
    // Collations older than Unicode 9 give all supplementary characters one weight, or none.
    if (category == Character.NON_SPACING_MARK
        || category == Character.ENCLOSING_MARK
        || category == Character.FORMAT
        || category == Character.CONTROL
        || !Character.isBmpCodePoint(codePoint)) {
      return;
    }
    char letter = (char) codePoint;
    // Unicode decomposes none of these.
    switch (letter) {
      case 'æ' -> folded.append("ae");
      case 'œ' -> folded.append("oe");
      case 'đ', 'ð' -> folded.append('d');
      case 'ħ' -> folded.append('h');
      case 'ł' -> folded.append('l');
      case 'ø' -> folded.append('o');
      default ->
          folded.append(
              letter >= 'ァ' && letter <= 'ヶ' ? (char) (letter - KATAKANA_OFFSET) : letter);
    }
  }
}
