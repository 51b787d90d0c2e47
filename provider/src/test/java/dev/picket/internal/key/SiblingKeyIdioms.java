package dev.picket.internal.key;

import java.util.List;
import org.apache.commons.lang3.builder.EqualsBuilder;
import org.hibernate.Hibernate;

/**
 * Ways for an inherited {@code equals} to distinguish subclasses. Stored fixtures name these
 * classes and fields.
 */
@SuppressWarnings({"UnusedVariable"})
final class SiblingKeyIdioms {
  private SiblingKeyIdioms() {}

  abstract static class ValueObject {
    final long id;

    ValueObject(long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return EqualsBuilder.reflectionEquals(this, other);
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class CustomerId extends ValueObject {

    CustomerId(long id) {
      super(id);
    }
  }

  static final class SupplierId extends ValueObject {

    SupplierId(long id) {
      super(id);
    }
  }

  static final class Types {
    static boolean haveSameType(Object first, Object second) {
      return second != null && first.getClass() == second.getClass();
    }
  }

  abstract static class BaseEntity {
    final long id;

    BaseEntity(long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return Types.haveSameType(this, other) && id == ((BaseEntity) other).id;
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class Customer extends BaseEntity {

    Customer(long id) {
      super(id);
    }
  }

  static final class Supplier extends BaseEntity {

    Supplier(long id) {
      super(id);
    }
  }

  abstract static class JpaEntity {
    final Long id;

    JpaEntity(Long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other != null
          && Hibernate.getClass(this) == Hibernate.getClass(other)
          && id != null
          && id.equals(((JpaEntity) other).id);
    }

    @Override
    public int hashCode() {
      return 1;
    }
  }

  static final class Order extends JpaEntity {
    final Object state;

    Order(Long id, Object state) {
      super(id);
      this.state = state;
    }
  }

  static final class Invoice extends JpaEntity {

    Invoice(Long id) {
      super(id);
    }
  }

  abstract static class Part {
    final long id;

    Part(long id) {
      this.id = id;
    }

    abstract boolean canEqual(Object other);

    @Override
    public boolean equals(Object other) {
      return other instanceof Part that && that.canEqual(this) && id == that.id;
    }

    @Override
    public int hashCode() {
      return (int) id;
    }
  }

  static final class Bolt extends Part {

    Bolt(long id) {
      super(id);
    }

    @Override
    boolean canEqual(Object other) {
      return other instanceof Bolt;
    }
  }

  static final class Nut extends Part {

    Nut(long id) {
      super(id);
    }

    @Override
    boolean canEqual(Object other) {
      return other instanceof Nut;
    }
  }

  static List<KeyIdiom> listIdioms() {
    return List.of(
        new KeyIdiom(
            "inherited reflectionEquals",
            source ->
                source.pickOne(new CustomerId(source.nextInt()), new SupplierId(source.nextInt()))),
        new KeyIdiom(
            "class comparison in a helper",
            source ->
                source.pickOne(new Customer(source.nextInt()), new Supplier(source.nextInt()))),
        new KeyIdiom(
            "Hibernate.getClass",
            source ->
                source.pickOne(
                    new Order((long) source.nextInt(), new Object()),
                    new Invoice((long) source.nextInt()))),
        new KeyIdiom(
            "abstract canEqual",
            source -> source.pickOne(new Bolt(source.nextInt()), new Nut(source.nextInt()))));
  }
}
