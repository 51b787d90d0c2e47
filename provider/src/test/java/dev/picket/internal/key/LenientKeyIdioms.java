package dev.picket.internal.key;

import com.google.common.collect.ImmutableList;
import dev.picket.internal.util.Reflection;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.builder.EqualsBuilder;

/**
 * Ways to write {@code equals} for which the fields of a key do not determine the keys it equals.
 */
@SuppressWarnings({"EqualsGetClass", "OperatorPrecedence", "EqualsUnsafeCast"})
final class LenientKeyIdioms {
  private LenientKeyIdioms() {}

  record Edge(String from, String to) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Edge that
          && ((from.equals(that.from) && to.equals(that.to))
              || (from.equals(that.to) && to.equals(that.from)));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Joined(String first, String second) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Joined that && (first + second).equals(that.first + that.second);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Dotted(String first, String second) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Dotted that
          && (first + "." + second).equals(that.first + "." + that.second);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Phone(String number) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Phone that
          && number.replaceAll("[^0-9]", "").equals(that.number.replaceAll("[^0-9]", ""));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Month(LocalDate date) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Month that && date.getMonth() == that.date.getMonth();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Weekend(DayOfWeek day) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Weekend that && (day.getValue() > 5) == (that.day.getValue() > 5);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Distinct(ImmutableList<String> texts) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Distinct that && Set.copyOf(texts).equals(Set.copyOf(that.texts));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Columns(List<SampleKeys.Point> points) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Columns that
          && points.stream()
              .map(SampleKeys.Point::x)
              .toList()
              .equals(that.points.stream().map(SampleKeys.Point::x).toList());
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Person(Long id, String name) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Person that
          && (id != null && that.id != null ? id.equals(that.id) : name.equals(that.name));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Country(String code) {
    static final Map<String, String> CODES = Map.of("uk", "gb");

    @Override
    public boolean equals(Object other) {
      return other instanceof Country that
          && CODES.getOrDefault(code, code).equals(CODES.getOrDefault(that.code, that.code));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Language(String code) {
    String getCurrentCode() {
      return code.equals("iw") ? "he" : code;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Language that && getCurrentCode().equals(that.getCurrentCode());
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Contact(String mail, String phone) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Contact that && (mail.equals(that.mail) || phone.equals(that.phone));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Unsaved(Long id) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Unsaved that && id != null && id.equals(that.id);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static final class Identity {
    final String text;

    Identity(String text) {
      this.text = text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Identity that && Reflection.isSame(text, that.text);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  interface Named {
    String name();
  }

  record User(String name) implements Named {

    @Override
    public boolean equals(Object other) {
      return other instanceof Named that && name.equals(that.name());
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Group(String name) implements Named {

    @Override
    public boolean equals(Object other) {
      return other instanceof Named that && name.equals(that.name());
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  sealed interface Sized {
    int size();
  }

  record Box(int size) implements Sized {

    @Override
    public boolean equals(Object other) {
      return switch (other) {
        case Sized that -> size == that.size();
        case null, default -> false;
      };
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Bag(int size) implements Sized {

    @Override
    public boolean equals(Object other) {
      return other != null
          && (getClass() == other.getClass()
              ? size == ((Bag) other).size
              : other instanceof Sized that && size == that.size());
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static class Code {
    final long id;

    Code(long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return EqualsBuilder.reflectionEquals(this, other);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static List<KeyIdiom> listIdioms() {
    return List.of(
        new KeyIdiom("unordered pair", source -> new Edge(source.nextText(), source.nextText())),
        new KeyIdiom(
            "concatenation",
            source -> new Joined(source.pickOne("a", "ab"), source.pickOne("bc", "c"))),
        new KeyIdiom(
            "concatenation with a separator",
            source -> new Dotted(source.pickOne("a", "a.b"), source.pickOne("b.c", "c"))),
        new KeyIdiom("digits only", source -> new Phone(source.pickOne("12", "1-2", "(1)2", "13"))),
        new KeyIdiom(
            "month of a date",
            source -> new Month(LocalDate.of(2026, source.pickOne(1, 2), source.pickOne(1, 9)))),
        new KeyIdiom(
            "property of an enum", source -> new Weekend(source.pickOne(DayOfWeek.values()))),
        new KeyIdiom(
            "list as a set",
            source ->
                new Distinct(
                    ImmutableList.copyOf(source.nextList(each -> each.pickOne("a", "b"))))),
        new KeyIdiom(
            "part of each element",
            source ->
                new Columns(List.of(new SampleKeys.Point(source.nextInt(), source.nextText())))),
        new KeyIdiom(
            "id if both have one",
            source -> new Person(source.pickOne(1L, 2L), source.pickOne("a", "b"))),
        new KeyIdiom("table of aliases", source -> new Country(source.pickOne("uk", "gb", "fr"))),
        new KeyIdiom("alias in the code", source -> new Language(source.pickOne("iw", "he", "fr"))),
        new KeyIdiom("either field", source -> new Contact(source.nextText(), source.nextText())),
        new KeyIdiom("entity without an id", source -> new Unsaved(source.pickOne(null, 1L))),
        new KeyIdiom("identity of a field", source -> new Identity(source.nextText())),
        new KeyIdiom(
            "interface",
            source -> source.pickOne(new User(source.nextText()), new Group(source.nextText()))),
        new KeyIdiom(
            "sealed interface",
            source -> source.pickOne(new Box(source.nextInt()), new Bag(source.nextInt()))),
        new KeyIdiom(
            "subclasses that equal only their base class",
            source ->
                source.pickOne(
                    new Code(source.nextInt()),
                    new Code(source.nextInt()) {},
                    new Code(source.nextInt()) {})));
  }
}
