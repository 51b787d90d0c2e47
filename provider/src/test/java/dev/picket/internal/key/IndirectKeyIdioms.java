package dev.picket.internal.key;

import com.google.common.collect.ComparisonChain;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.builder.EqualsBuilder;

/**
 * Common ways to compare fields through other code. Stored fixtures name these classes and fields.
 */
final class IndirectKeyIdioms {
  private IndirectKeyIdioms() {}

  static final class Built {
    final int number;
    final String text;

    Built(int number, String text) {
      this.number = number;
      this.text = text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Built that
          && new EqualsBuilder().append(number, that.number).append(text, that.text).isEquals();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static final class Reflected {
    final String first;
    final String second;
    final int ignored;

    Reflected(String first, String second, int ignored) {
      this.first = first;
      this.second = second;
      this.ignored = ignored;
    }

    @Override
    public boolean equals(Object other) {
      return EqualsBuilder.reflectionEquals(this, other, "ignored");
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Ranked(int rank) {
    static final Comparator<Ranked> ORDER = new RankOrder();

    Ranked {
      if (rank == 0) {
        throw new IllegalArgumentException("rank is 0");
      }
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Ranked that && ORDER.compare(this, that) == 0;
    }

    @Override
    public int hashCode() {
      return rank;
    }
  }

  static final class RankOrder implements Comparator<Ranked> {
    @Override
    public int compare(Ranked first, Ranked second) {
      return Integer.compare(first.rank, second.rank);
    }
  }

  record Subtracted(int major, int minor) implements Comparable<Subtracted> {
    @Override
    public int compareTo(Subtracted that) {
      return major != that.major ? major - that.major : minor - that.minor;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Subtracted that && compareTo(that) == 0;
    }

    @Override
    public int hashCode() {
      return major;
    }
  }

  record Chained(int number, String text) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Chained that
          && ComparisonChain.start().compare(number, that.number).compare(text, that.text).result()
              == 0;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Printed(String text, int number) {
    @Override
    public String toString() {
      return text + ':' + number;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Printed that && toString().equals(that.toString());
    }

    @Override
    public int hashCode() {
      return toString().hashCode();
    }
  }

  record Extracted(int number, String text) {
    static final List<Function<Extracted, Object>> GETTERS =
        List.of(Extracted::number, Extracted::text);

    @Override
    public boolean equals(Object other) {
      return other instanceof Extracted that
          && GETTERS.stream()
              .allMatch(getter -> Objects.equals(getter.apply(this), getter.apply(that)));
    }

    @Override
    public int hashCode() {
      return number;
    }
  }

  record Helped(int number, String text) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Helped that && haveSameFields(this, that);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static boolean haveSameFields(Helped first, Helped second) {
    return first.number == second.number && first.text.equals(second.text);
  }

  record Indexed(List<String> texts) {

    @Override
    public boolean equals(Object other) {
      return other instanceof Indexed that
          && texts.size() == that.texts.size()
          && IntStream.range(0, texts.size()).allMatch(i -> texts.get(i).equals(that.texts.get(i)));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record HashedThenBuilt(String first, String second) {
    @Override
    public boolean equals(Object other) {
      return other instanceof HashedThenBuilt that
          && hashCode() == that.hashCode()
          && ComparisonChain.start()
                  .compare(first, that.first)
                  .compare(second, that.second)
                  .result()
              == 0;
    }

    @Override
    public int hashCode() {
      return Objects.hash(first, second);
    }
  }

  /** The names of its accessors resemble those of many-to-one methods. */
  record Payment(String stripeId, String hash, int round, String description) {}

  record Receipt(Payment payment) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Receipt that
          && payment.stripeId().equals(that.payment.stripeId())
          && payment.hash().equals(that.payment.hash())
          && payment.round() == that.payment.round();
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static List<KeyIdiom> listIdioms() {
    return List.of(
        new KeyIdiom(
            "hash codes before a chain of comparisons",
            source -> new HashedThenBuilt(source.nextText(), source.nextText())),
        new KeyIdiom(
            "accessors named like many-to-one methods",
            source ->
                new Receipt(
                    new Payment(
                        source.pickOne("a", "A"),
                        source.pickOne("Aa", "BB"),
                        source.nextInt(),
                        source.nextText()))),
        new KeyIdiom(
            "EqualsBuilder", source -> new Built(source.nextInt(), source.nextTextOrNull())),
        new KeyIdiom(
            "reflectionEquals with an exclusion",
            source -> new Reflected(source.nextTextOrNull(), source.nextText(), source.nextInt())),
        new KeyIdiom("comparator class", source -> new Ranked(source.pickOne(1, 2, 3))),
        new KeyIdiom(
            "compareTo by subtraction",
            source -> new Subtracted(source.nextInt(), source.nextInt())),
        new KeyIdiom("ComparisonChain", source -> new Chained(source.nextInt(), source.nextText())),
        new KeyIdiom("toString", source -> new Printed(source.nextText(), source.nextInt())),
        new KeyIdiom(
            "list of getters", source -> new Extracted(source.nextInt(), source.nextTextOrNull())),
        new KeyIdiom("static helper", source -> new Helped(source.nextInt(), source.nextText())),
        new KeyIdiom(
            "loop in a lambda", source -> new Indexed(source.nextList(KeyIdiom.Source::nextText))));
  }
}
