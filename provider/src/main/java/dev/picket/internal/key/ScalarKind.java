package dev.picket.internal.key;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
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
import java.util.BitSet;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JDK value class. Two scalars are equal if and only if their {@code typeId} and formatted text
 * are. Both are digest input, so changing either makes stored entries unreachable.
 *
 * @param parser the inverse of {@code formatter}; null if that is lossy, and rows use serialization
 */
@SuppressWarnings("JavaUtilDate")
record ScalarKind(
    String typeId, Function<Object, String> formatter, @Nullable Function<String, Object> parser)
    implements KeyKind {

  private static final Pattern ESCAPE = Pattern.compile("%..");
  private static final HexFormat HEX = HexFormat.of();
  private static final String ZONE_INFO = "sun.util.calendar.ZoneInfo";
  private static final Map<String, ScalarKind> BY_CLASS_NAME = new HashMap<>();
  private static final Map<String, Function<String, Object>> PARSERS = new HashMap<>();

  static {
    addParsed(String.class, "s", text -> text, text -> text);
    addParsed(Long.class, "j", Object::toString, Long::valueOf);
    addParsed(Integer.class, "i", Object::toString, Integer::valueOf);
    addParsed(Short.class, "h", Object::toString, Short::valueOf);
    addParsed(Byte.class, "b", Object::toString, Byte::valueOf);
    addParsed(Boolean.class, "z", Object::toString, Boolean::valueOf);
    addParsed(Character.class, "c", Object::toString, text -> text.charAt(0));
    addParsed(
        Double.class,
        "d",
        number -> Long.toString(Double.doubleToLongBits(number)),
        text -> Double.longBitsToDouble(Long.parseLong(text)));
    addParsed(
        Float.class,
        "f",
        number -> Integer.toString(Float.floatToIntBits(number)),
        text -> Float.intBitsToFloat(Integer.parseInt(text)));
    addParsed(BigInteger.class, "integer", ScalarKind::formatHex, ScalarKind::parseHex);
    addParsed(
        BigDecimal.class,
        "decimal",
        number -> formatHex(number.unscaledValue()) + ' ' + number.scale(),
        ScalarKind::parseDecimal);
    addParsed(UUID.class, "uuid", Object::toString, UUID::fromString);
    addParsed(Instant.class, "instant", Object::toString, Instant::parse);
    addParsed(LocalDate.class, "day", Object::toString, LocalDate::parse);
    addParsed(LocalTime.class, "time", Object::toString, LocalTime::parse);
    addParsed(LocalDateTime.class, "day-time", Object::toString, LocalDateTime::parse);

    addSerialized(OffsetTime.class, "offset-time", Object::toString);
    addSerialized(OffsetDateTime.class, "offset-day-time", Object::toString);
    addSerialized(ZonedDateTime.class, "zoned-day-time", Object::toString);
    addSerialized(Year.class, "year", Object::toString);
    addSerialized(YearMonth.class, "year-month", Object::toString);
    addSerialized(MonthDay.class, "month-day", Object::toString);
    addSerialized(Duration.class, "duration", Object::toString);
    addSerialized(Period.class, "period", Object::toString);
    addSerialized(ZoneOffset.class, "zone", ZoneId::getId);
    addSerialized("java.time.ZoneRegion", "zone", ZoneId::getId);
    addSerialized(ZONE_INFO, "time-zone", ScalarKind::formatTimeZone);
    addSerialized(GregorianCalendar.class, "calendar", ScalarKind::formatCalendar);
    // These three equal one another. A Timestamp equals none of them.
    for (String name : new String[] {"java.util.Date", "java.sql.Date", "java.sql.Time"}) {
      addSerialized(name, "date", (Date date) -> Long.toString(date.getTime()));
    }
    addSerialized("java.sql.Timestamp", "timestamp", (Date date) -> date.toInstant().toString());
    addSerialized(Locale.class, "locale", ScalarKind::formatLocale);
    addSerialized(Currency.class, "currency", Currency::getCurrencyCode);
    addSerialized(URI.class, "uri", ScalarKind::formatUri);
    addSerialized(File.class, "file", File::getPath);
    addSerialized(BitSet.class, "bits", bits -> HEX.formatHex(bits.toByteArray()));
    addSerialized(Inet4Address.class, "address", ScalarKind::formatAddress);
    addSerialized(Inet6Address.class, "address", ScalarKind::formatAddress);
  }

  static @Nullable ScalarKind of(Class<?> type) {
    return BY_CLASS_NAME.get(type.getName());
  }

  static @Nullable Function<String, Object> findParser(String typeId) {
    return PARSERS.get(typeId);
  }

  private static <T> void addParsed(
      Class<T> type,
      String typeId,
      Function<T, String> formatter,
      Function<String, Object> parser) {
    BY_CLASS_NAME.put(
        type.getName(), new ScalarKind(typeId, formatter.compose(type::cast), parser));
    PARSERS.put(typeId, parser);
  }

  private static <T> void addSerialized(
      Class<T> type, String typeId, Function<T, String> formatter) {
    addSerialized(type.getName(), typeId, formatter);
  }

  /** Takes a name, for classes that are not public or whose module may be absent. */
  @SuppressWarnings("unchecked")
  private static <T> void addSerialized(
      String className, String typeId, Function<T, String> formatter) {
    BY_CLASS_NAME.put(
        className, new ScalarKind(typeId, (Function<Object, String>) formatter, null));
  }

  /** Takes linear time, unlike a conversion to decimal. */
  private static String formatHex(BigInteger number) {
    return HEX.formatHex(number.toByteArray());
  }

  private static BigInteger parseHex(String text) {
    return new BigInteger(HEX.parseHex(text));
  }

  private static BigDecimal parseDecimal(String text) {
    int space = text.indexOf(' ');
    return new BigDecimal(
        parseHex(text.substring(0, space)), Integer.parseInt(text.substring(space + 1)));
  }

  private static String formatAddress(InetAddress address) {
    return HEX.formatHex(address.getAddress());
  }

  private static String formatTimeZone(TimeZone zone) {
    if (!zone.getClass().getName().equals(ZONE_INFO)) {
      throw new IllegalArgumentException("unsupported TimeZone " + zone.getClass());
    }
    return join(zone.getID(), zone.getRawOffset());
  }

  private static String formatCalendar(GregorianCalendar calendar) {
    return join(
        calendar.getTimeInMillis(),
        calendar.isLenient(),
        calendar.getFirstDayOfWeek(),
        calendar.getMinimalDaysInFirstWeek(),
        formatTimeZone(calendar.getTimeZone()),
        calendar.getGregorianChange().getTime());
  }

  /** Avoids {@code toLanguageTag}, which drops or rewrites ill-formed fields. */
  private static String formatLocale(Locale locale) {
    return join(locale.getLanguage(), locale.getScript(), locale.getCountry(), locale.getVariant())
        + locale.getExtensionKeys().stream()
            .sorted()
            .map(key -> join(key, locale.getExtension(key)))
            .collect(joining());
  }

  /** URI.equals ignores the case of the scheme, of the host and of escapes. */
  private static String formatUri(URI uri) {
    String body;
    if (uri.isOpaque()) {
      body = join(foldEscapes(uri.getRawSchemeSpecificPart()));
    } else {
      String authority =
          uri.getHost() == null
              ? join(foldEscapes(uri.getRawAuthority()))
              : join(foldEscapes(uri.getRawUserInfo()), foldCase(uri.getHost()), uri.getPort());
      body = join(authority, foldEscapes(uri.getRawPath()), foldEscapes(uri.getRawQuery()));
    }
    return join(foldCase(uri.getScheme()), body, foldEscapes(uri.getRawFragment()));
  }

  private static @Nullable String foldEscapes(@Nullable String raw) {
    return raw == null
        ? null
        : ESCAPE.matcher(raw).replaceAll(escape -> escape.group().toLowerCase(Locale.ROOT));
  }

  private static @Nullable String foldCase(@Nullable String text) {
    return text == null ? null : text.toLowerCase(Locale.ROOT);
  }

  /** Prefixes each field with its length, so the result is unambiguous. */
  private static String join(@Nullable Object... fields) {
    var text = new StringBuilder();
    for (Object field : fields) {
      text.append(field == null ? "-" : field.toString().length() + ":" + field);
    }
    return text.toString();
  }
}
