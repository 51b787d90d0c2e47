package dev.picket.internal.codec;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The values in {@code formats/values-*.txt}. The fixtures contain the names of these classes, so
 * neither the values, the classes nor this package may change.
 */
@SuppressWarnings("UnusedVariable") // Fields are read by reflection.
public final class StoredSamples {
  record Line(String product, int quantity) implements Serializable {}

  record Pojo(String name, Object content) {}

  static final class Bean {
    static final Bean CONSTANT = new Bean();
    long id = 1;
    transient String note = "note";
    Object link;
  }

  static class Base {
    String owner;
  }

  static final class Inheriting extends Base implements Serializable {
    private static final long serialVersionUID = 1L;
    transient String note = "note";
  }

  static final class WithHook extends Base implements Serializable {
    private static final long serialVersionUID = 1L;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
    }
  }

  static final class Replaced extends Base implements Serializable {
    private static final long serialVersionUID = 1L;

    private Object writeReplace() {
      return new ReplacedForm();
    }
  }

  record ReplacedForm() implements Serializable {
    private Object readResolve() {
      return new Replaced();
    }
  }

  static class TransientBase {
    transient String note = "note";
  }

  static final class InheritingTransient extends TransientBase implements Serializable {
    private static final long serialVersionUID = 1L;
    int count = 3;
  }

  static final class WithLock {
    final Object lock = new Object();
    int count = 3;
  }

  private StoredSamples() {}

  public static Map<String, Object> createSamples() {
    var parent = new Bean();
    parent.link = new ArrayList<>(List.of(new Pojo("child", parent)));
    return Map.of(
        "string",
        "välue",
        "serializable",
        new ArrayList<>(List.of(new Line("tea", 2))),
        "record",
        new Pojo("name", Optional.of(Map.entry("key", new Line("tea", 2)))),
        "cycle",
        parent,
        "constant",
        new Pojo("name", Bean.CONSTANT),
        "inheriting",
        setOwner(new Inheriting()),
        "inheritingTransient",
        new InheritingTransient(),
        "withHook",
        setOwner(new WithHook()),
        "replaced",
        setOwner(new Replaced()));
  }

  private static Base setOwner(Base value) {
    value.owner = "owner";
    return value;
  }
}
