package dev.picket.internal.key;

import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Common ways for {@code equals} to treat subclasses. Stored fixtures name these classes and
 * fields.
 */
@SuppressWarnings({"EqualsGetClass", "UnusedVariable", "AutoValueSubclassLeaked"})
final class InheritedKeyIdioms {
  private InheritedKeyIdioms() {}

  static class Account {
    final long id;

    Account(long id) {
      this.id = id;
    }

    long getId() {
      return id;
    }

    boolean canEqual(Object other) {
      return other instanceof Account;
    }

    @Override
    public boolean equals(Object other) {
      if (!(other instanceof Account that) || !that.canEqual(this)) {
        return false;
      }
      return getId() == that.getId();
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class Savings extends Account {
    final String text;

    Savings(long id, String text) {
      super(id);
      this.text = text;
    }

    @Override
    boolean canEqual(Object other) {
      return other instanceof Savings;
    }

    @Override
    public boolean equals(Object other) {
      if (!(other instanceof Savings that) || !that.canEqual(this) || !super.equals(other)) {
        return false;
      }
      return Objects.equals(text, that.text);
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class Labelled extends Account {
    final String label;

    Labelled(long id, String label) {
      super(id);
      this.label = label;
    }
  }

  static class Item {
    final long id;

    Item(long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Item that && id == that.id;
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class SpecialItem extends Item {
    final String note;

    SpecialItem(long id, String note) {
      super(id);
      this.note = note;
    }

    @Override
    public boolean equals(Object other) {
      return super.equals(other);
    }

    @Override
    public int hashCode() {
      return super.hashCode();
    }
  }

  abstract static class Node {
    final long id;

    Node(long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Node that && id == that.id;
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class Leaf extends Node {

    Leaf(long id) {
      super(id);
    }

    @Override
    public boolean equals(Object other) {
      return super.equals(other);
    }

    @Override
    public int hashCode() {
      return super.hashCode();
    }
  }

  static final class Branch extends Node {
    final String note;

    Branch(long id, String note) {
      super(id);
      this.note = note;
    }
  }

  abstract static class Animal {
    abstract String name();
  }

  static final class AutoValue_Animal extends Animal {
    final String name;

    AutoValue_Animal(String name) {
      this.name = name;
    }

    @Override
    String name() {
      return name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Animal that && name.equals(that.name());
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }
  }

  sealed interface Token {
    int getNumber();
  }

  record OnlyToken(int number) implements Token {
    @Override
    public int getNumber() {
      return number;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Token that && number == that.getNumber();
    }

    @Override
    public int hashCode() {
      return number;
    }
  }

  static class Product {
    final long id;

    Product(long id) {
      this.id = id;
    }

    long getId() {
      return id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Product that && getId() == that.getId();
    }

    @Override
    public int hashCode() {
      return (int) getId();
    }
  }

  static final class ProductProxy extends Product {
    final Product target;

    ProductProxy(Product target) {
      super(0);
      this.target = target;
    }

    @Override
    long getId() {
      return target.getId();
    }

    @Override
    public boolean equals(Object other) {
      return target.equals(other);
    }

    @Override
    public int hashCode() {
      return target.hashCode();
    }
  }

  sealed interface Limit {
    int getCount();
  }

  enum Unlimited implements Limit {
    INSTANCE;

    @Override
    public int getCount() {
      return -1;
    }
  }

  record Limited(int count) implements Limit {
    @Override
    public int getCount() {
      return count;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Limit that && count == that.getCount();
    }

    @Override
    public int hashCode() {
      return count;
    }
  }

  record Fluent(int number) {

    @Override
    public boolean equals(Object other) {
      return Optional.ofNullable(other)
          .filter(Fluent.class::isInstance)
          .map(Fluent.class::cast)
          .filter(that -> number() == that.number())
          .isPresent();
    }

    @Override
    public int hashCode() {
      return number;
    }
  }

  static List<KeyIdiom> listIdioms() {
    return List.of(
        new KeyIdiom(
            "canEqual",
            source ->
                source.pickOne(
                    new Account(source.nextInt()),
                    new Savings(source.nextInt(), source.nextTextOrNull()),
                    new Labelled(source.nextInt(), source.nextText()))),
        new KeyIdiom(
            "super.equals",
            source ->
                source.pickOne(
                    new Item(source.nextInt()),
                    new SpecialItem(source.nextInt(), source.nextText()),
                    new Item(source.nextInt()) {})),
        new KeyIdiom(
            "super.equals of an abstract class",
            source ->
                source.pickOne(
                    new Leaf(source.nextInt()), new Branch(source.nextInt(), source.nextText()))),
        new KeyIdiom("AutoValue", source -> new AutoValue_Animal(source.nextText())),
        new KeyIdiom("sealed interface with one record", source -> new OnlyToken(source.nextInt())),
        new KeyIdiom(
            "sealed interface with an enum",
            source -> source.pickOne(new Limited(source.pickOne(1, 2)), Unlimited.INSTANCE)),
        new KeyIdiom("Optional chain", source -> new Fluent(source.nextInt())),
        new KeyIdiom(
            "forwarding subclass",
            source ->
                source.pickOne(
                    new Product(source.nextInt()),
                    new ProductProxy(new Product(source.nextInt())))),
        new KeyIdiom(
            "subclass in a field",
            source ->
                new SampleKeys.Point(
                    1,
                    source.pickOne(
                        new Item(source.nextInt()),
                        new SpecialItem(source.nextInt(), source.nextText())))));
  }
}
