package dev.picket.internal.key;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Month;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Ways for {@code equals} to compare a number that it computes from the fields of a key. */
@SuppressWarnings({"EqualsUsingHashCode"})
final class ComputedKeyIdioms {
  private ComputedKeyIdioms() {}

  record Fraction(int top, int bottom) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Fraction that && top * that.bottom == that.top * bottom;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Ratio(long top, long bottom) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Ratio that
          && ((top == that.top && bottom == that.bottom) || top * that.bottom == that.top * bottom);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Angle(int degrees) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Angle that
          && Math.floorMod(degrees, 360) == Math.floorMod(that.degrees, 360);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Slot(int number) {
    static final Comparator<Slot> ORDER = Comparator.comparingInt(slot -> slot.number % 1000);

    @Override
    public boolean equals(Object other) {
      return other instanceof Slot that && ORDER.compare(this, that) == 0;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Sum(int first, int second) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Sum that && first + second == that.first + that.second;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Timeout(long amount, TimeUnit unit) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Timeout that
          && unit.toMillis(amount) == that.unit.toMillis(that.amount);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Masked(int bits) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Masked that && (bits & 0xFF) == (that.bits & 0xFF);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Numeral(String text) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Numeral that && Integer.parseInt(text) == Integer.parseInt(that.text);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Hashed(String text) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Hashed that && text.hashCode() == that.text.hashCode();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Numeric(Number number) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Numeric that && number.longValue() == that.number.longValue();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Rounded(BigDecimal value) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Rounded that
          && value.setScale(0, RoundingMode.DOWN).equals(that.value.setScale(0, RoundingMode.DOWN));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Counted(List<String> texts) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Counted that && texts.size() == that.texts.size();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Textual(Object id) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Textual that && id.toString().equals(that.id.toString());
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Listed(Collection<String> names) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Listed that && List.copyOf(names).equals(List.copyOf(that.names));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static List<KeyIdiom> listIdioms() {
    var id = new UUID(1, 2);
    return List.of(
        new KeyIdiom(
            "text of an id of any class",
            source -> new Textual(source.<Object>pickOne(id, id.toString(), Month.MAY, "MAY"))),
        new KeyIdiom(
            "elements of any collection",
            source -> new Listed(source.pickOne(List.of("a"), Set.of("a")))),
        new KeyIdiom(
            "cross-multiplication",
            source -> new Fraction(source.nextInt(), source.pickOne(1, 2, 4))),
        new KeyIdiom(
            "cross-multiplication after a fast path",
            source -> new Ratio(source.nextInt(), source.pickOne(1, 2, 4))),
        new KeyIdiom("remainder", source -> new Angle(source.pickOne(10, 370, -350, 20))),
        new KeyIdiom("remainder in a comparator", source -> new Slot(source.pickOne(7, 1007, 8))),
        new KeyIdiom("sum", source -> new Sum(source.nextInt(), source.nextInt())),
        new KeyIdiom(
            "unit conversion",
            source ->
                new Timeout(
                    source.pickOne(1, 60), source.pickOne(TimeUnit.SECONDS, TimeUnit.MINUTES))),
        new KeyIdiom("mask", source -> new Masked(source.pickOne(5, 0x105, 0x205, 6))),
        new KeyIdiom("parsed text", source -> new Numeral(source.pickOne("7", "07", "+7", "8"))),
        new KeyIdiom("hash code only", source -> new Hashed(source.nextText())),
        new KeyIdiom("class of a number", source -> new Numeric(source.<Number>pickOne(1, 1L, 2))),
        new KeyIdiom(
            "rounding", source -> new Rounded(new BigDecimal(source.pickOne("1.1", "1.2", "2")))),
        new KeyIdiom(
            "size of a list", source -> new Counted(source.nextList(KeyIdiom.Source::nextText))));
  }
}
