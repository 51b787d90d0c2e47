package dev.picket.internal.key;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ObjectUtils;

/**
 * Common ways to compare the fields of one class. Stored fixtures name these classes and fields.
 */
@SuppressWarnings({"EqualsGetClass", "JavaUtilDate", "UnusedVariable"})
final class ValueKeyIdioms {
  private ValueKeyIdioms() {}

  static final class Chain {
    final int number;
    final String text;

    Chain(int number, String text) {
      this.number = number;
      this.text = text;
    }

    @Override
    public boolean equals(Object other) {
      return other != null
          && getClass() == other.getClass()
          && number == ((Chain) other).number
          && Objects.equals(text, ((Chain) other).text);
    }

    @Override
    public int hashCode() {
      return Objects.hash(number, text);
    }
  }

  static final class DataClass {
    final String text;
    final double number;
    final long[] array;

    DataClass(String text, double number, long[] array) {
      this.text = text;
      this.number = number;
      this.array = array;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof DataClass that
          && ObjectUtils.nullSafeEquals(text, that.text)
          && Double.compare(number, that.number) == 0
          && Arrays.equals(array, that.array);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Version(int major, int minor, String note) {
    static final Comparator<Version> ORDER =
        Comparator.comparingInt(Version::major).thenComparingInt(version -> version.minor);

    Version {
      Objects.requireNonNull(note);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Version that && ORDER.compare(this, that) == 0;
    }

    @Override
    public int hashCode() {
      return major;
    }
  }

  static final class HashFirst {
    final String text;
    final int number;

    HashFirst(String text, int number) {
      this.text = text;
      this.number = number;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof HashFirst that
          && hashCode() == that.hashCode()
          && Arrays.asList(text, number).equals(Arrays.asList(that.text, that.number));
    }

    @Override
    public int hashCode() {
      return 31 * text.hashCode() + number;
    }
  }

  static final class CachedHash {
    final String text;
    int cached;

    CachedHash(String text) {
      this.text = text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof CachedHash that
          && (cached == 0 || that.cached == 0 || cached == that.cached)
          && text.equals(that.text);
    }

    @Override
    public int hashCode() {
      if (cached == 0) {
        cached = text.hashCode();
      }
      return cached;
    }
  }

  static final class Normalized {
    final String text;
    final String folded;

    Normalized(String text) {
      this.text = text;
      folded = text.toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Normalized that && folded.equals(that.folded);
    }

    @Override
    public int hashCode() {
      return folded.hashCode();
    }
  }

  record Flags(int bits) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Flags that
          && (bits & 1) == (that.bits & 1)
          && (bits & 2) == (that.bits & 2);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Switched(int number) {

    @Override
    public boolean equals(Object other) {
      return switch (other) {
        case Switched that -> number == that.number;
        case null, default -> false;
      };
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Amount(BigDecimal value, Date time) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Amount that
          && value.compareTo(that.value) == 0
          && time.getTime() == that.time.getTime();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Defaulted(String text) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Defaulted that
          && Objects.requireNonNullElse(text, "").equals(Objects.requireNonNullElse(that.text, ""));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Typed(int id, DayOfWeek day) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Typed that && id == that.id && day == that.day;
    }

    @Override
    public int hashCode() {
      return id;
    }
  }

  record Folded(String text) {
    Folded {
      text = text.toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Folded that && text.equalsIgnoreCase(that.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  static List<KeyIdiom> listIdioms() {
    return List.of(
        new KeyIdiom(
            "Objects.equals chain", source -> new Chain(source.nextInt(), source.nextTextOrNull())),
        new KeyIdiom(
            "data class",
            source ->
                new DataClass(
                    source.nextTextOrNull(),
                    source.pickOne(0.0, -0.0, Double.NaN),
                    new long[] {source.nextInt()})),
        new KeyIdiom(
            "static comparator",
            source -> new Version(source.nextInt(), source.nextInt(), source.nextText())),
        new KeyIdiom(
            "hash code first", source -> new HashFirst(source.nextText(), source.nextInt())),
        new KeyIdiom("cached hash", source -> new CachedHash(source.nextText())),
        new KeyIdiom(
            "field normalized by the constructor", source -> new Normalized(source.nextText())),
        new KeyIdiom("bit flags", source -> new Flags(source.pickOne(0, 1, 2, 3))),
        new KeyIdiom("pattern switch", source -> new Switched(source.nextInt())),
        new KeyIdiom(
            "BigDecimal.compareTo",
            source ->
                new Amount(
                    new BigDecimal(source.pickOne("1", "1.0", "10", "0.00")),
                    new Date(source.nextInt()))),
        new KeyIdiom(
            "Date.getTime",
            source ->
                new Amount(
                    BigDecimal.TWO,
                    source.pickOne(new Date(5), new Timestamp(5), new Timestamp(6)))),
        new KeyIdiom("null as empty", source -> new Defaulted(source.nextTextOrNull())),
        new KeyIdiom(
            "id as the hash code",
            source -> new Typed(source.nextInt(), source.pickOne(DayOfWeek.values()))),
        new KeyIdiom("record that folds case", source -> new Folded(source.nextText())),
        new KeyIdiom(
            "nested idioms",
            source ->
                new SimpleKey(
                    new Chain(source.pickOne(0, 1), "a"),
                    Optional.of(new Version(1, source.pickOne(0, 1), source.nextText())))));
  }
}
