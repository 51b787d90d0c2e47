package dev.picket.internal.key;

import dev.picket.KeyEncoder;
import dev.picket.internal.key.encoder.BuiltinKeyEncoder;
import java.lang.reflect.Field;
import java.util.List;

/** The rule by which instances of one class are equal, as a key or nested in one. */
sealed interface KeyKind
    permits ScalarKind,
        ContainerKind,
        ObjectKind,
        ProxyKind,
        KeyKind.Builtin,
        KeyKind.Encoded,
        KeyKind.Opaque {

  enum Builtin implements KeyKind {
    ENUM,
    CLASS,
    OBJECT_ARRAY,
    PRIMITIVE_ARRAY
  }

  /** Instances are equal if the surrogates that {@code encoder} returns are equal. */
  record Encoded(KeyEncoder<Object, Object> encoder) implements KeyKind {
    @SuppressWarnings("unchecked") // An encoder is only given instances of its type.
    static Encoded of(KeyEncoder<?, ?> encoder) {
      return new Encoded((KeyEncoder<Object, Object>) encoder);
    }

    String getTypeName() {
      return encoder.type().getName();
    }

    /** Returns the argument for the encoder's {@code decode}. */
    Object encodeForStorage(Object key) {
      return (Object) encoder instanceof BuiltinKeyEncoder<?, ?> builtin
          ? builtin.encodeForStorage(key)
          : encoder.encode(key);
    }
  }

  /**
   * The rule is unknown, for the given {@code reason}. Only the values of {@code constants}, such
   * as a singleton's {@code INSTANCE}, are valid keys: the field name identifies them in every JVM.
   */
  record Opaque(String reason, List<Field> constants) implements KeyKind {
    static final String IDENTITY_EQUALS =
        "has no equals method of its own (add one, with hashCode), so no object in another JVM can equal it";
  }
}
