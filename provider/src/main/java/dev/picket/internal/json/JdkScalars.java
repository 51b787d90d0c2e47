package dev.picket.internal.json;

import dev.picket.internal.util.Reflection;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonToken;

/** The mappings of the JDK's classes that are written as one token. */
@SuppressWarnings("JavaUtilDate") // Users cache obsolete classes too.
final class JdkScalars {
  /** Parsing a {@code BigInteger} or {@code BigDecimal} takes quadratic time. */
  private static final int MAX_NUMBER_LENGTH = 10_000;

  private JdkScalars() {}

  static List<ScalarMapping<?>> createMappings() {
    var mappings =
        new ArrayList<ScalarMapping<?>>(
            List.of(
                new ScalarMapping<>(
                    Boolean.class,
                    JsonGenerator::writeBoolean,
                    in -> in.currentToken().isBoolean() ? in.getBooleanValue() : null),
                new ScalarMapping<>(
                    byte[].class,
                    JsonGenerator::writeBinary,
                    in -> in.hasToken(JsonToken.VALUE_STRING) ? in.getBinaryValue() : null),
                ScalarMapping.ofInteger(Byte.class, number -> (byte) number),
                ScalarMapping.ofInteger(Short.class, number -> (short) number),
                ScalarMapping.ofInteger(Integer.class, number -> (int) number),
                ScalarMapping.ofInteger(Long.class, number -> number),
                ScalarMapping.ofFloatingPoint(Float.class, JdkScalars::parseExactFloat),
                ScalarMapping.ofFloatingPoint(Double.class, Double::valueOf),
                mapBigNumber(BigInteger.class, BigInteger::new),
                mapBigNumber(BigDecimal.class, BigDecimal::new),
                mapText(String.class, text -> text),
                mapText(Character.class, text -> text.length() == 1 ? text.charAt(0) : null),
                mapText(UUID.class, UUID::fromString),
                mapText(Currency.class, Currency::getInstance),
                mapCheckedText(URI.class, URI::toString, URI::create),
                mapCheckedText(Locale.class, Locale::toLanguageTag, Locale::forLanguageTag),
                mapText(Instant.class, Instant::parse),
                mapText(Duration.class, Duration::parse),
                mapText(Period.class, Period::parse),
                mapText(LocalDate.class, LocalDate::parse),
                mapText(LocalTime.class, LocalTime::parse),
                mapText(LocalDateTime.class, LocalDateTime::parse),
                mapText(OffsetTime.class, OffsetTime::parse),
                mapText(OffsetDateTime.class, OffsetDateTime::parse),
                mapCheckedText(ZonedDateTime.class, Object::toString, ZonedDateTime::parse),
                mapText(Year.class, text -> Year.of(Integer.parseInt(text))),
                mapText(YearMonth.class, YearMonth::parse),
                mapText(MonthDay.class, MonthDay::parse),
                mapText(ZoneOffset.class, ZoneOffset::of),
                mapText(ZoneId.class, ZoneId::of),
                mapDate(Date.class, Date::new)));
    if (Reflection.findClass("java.sql.Date", JdkScalars.class.getClassLoader()) != null) {
      mappings.addAll(SqlDates.createMappings());
    }
    return mappings;
  }

  private static <T> ScalarMapping<T> mapText(Class<T> type, Function<String, @Nullable T> parser) {
    return ScalarMapping.ofText(type, Object::toString, parser);
  }

  /** For a class that has some objects whose text parses to an unequal object. */
  private static <T> ScalarMapping<T> mapCheckedText(
      Class<T> type, Function<T, String> formatter, Function<String, @Nullable T> parser) {
    return ScalarMapping.ofText(
        type,
        value -> {
          String text = formatter.apply(value);
          if (!value.equals(parser.apply(text))) {
            throw new IllegalArgumentException("if its text parses to an unequal object");
          }
          return text;
        },
        parser);
  }

  private static <T> ScalarMapping<T> mapBigNumber(Class<T> type, Function<String, T> parser) {
    return ScalarMapping.ofText(
        type,
        number -> {
          String text = number.toString();
          if (text.length() > MAX_NUMBER_LENGTH) {
            throw new IllegalArgumentException(
                "with more than %d characters".formatted(MAX_NUMBER_LENGTH));
          }
          return text;
        },
        text -> text.length() > MAX_NUMBER_LENGTH ? null : parser.apply(text));
  }

  private static <T extends Date> ScalarMapping<T> mapDate(Class<T> type, LongFunction<T> factory) {
    return ScalarMapping.ofText(
        type,
        date -> Instant.ofEpochMilli(date.getTime()).toString(),
        text -> factory.apply(Instant.parse(text).toEpochMilli()));
  }

  /** Returns null if another release wrote a {@code double} that a {@code float} would round. */
  private static @Nullable Float parseExactFloat(String text) {
    Float value = Float.valueOf(text);
    return value.toString().equals(text) ? value : null;
  }

  /** A separate class, because the module {@code java.sql} may be absent. */
  private static final class SqlDates {
    static List<ScalarMapping<?>> createMappings() {
      return List.of(
          mapDate(java.sql.Date.class, java.sql.Date::new),
          mapDate(Time.class, Time::new),
          mapCheckedText(
              Timestamp.class,
              timestamp -> timestamp.toInstant().toString(),
              text -> Timestamp.from(Instant.parse(text))));
    }
  }
}
