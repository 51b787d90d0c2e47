package dev.picket.hibernate;

import static java.util.Objects.requireNonNull;

import dev.picket.hibernate.internal.cache.AliasKey;
import dev.picket.hibernate.internal.mapping.CanonicalIds;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.type.BasicType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** Creates {@link DomainKey}s from Hibernate's ids. All releases must create equal keys. */
final class DomainKeyFactory {
  private DomainKeyFactory() {}

  static DomainKey createKey(String role, @Nullable String tenant, Object disassembledId) {
    return new DomainKey(role, tenant, requireNonNull(normalize(disassembledId)));
  }

  /** Returns the key of a row: a canonical {@code DomainKey}, or else an {@link AliasKey}. */
  static Object createRowKey(
      String role,
      @Nullable String tenant,
      Object id,
      Type type,
      SessionFactoryImplementor factory) {
    Object coerced =
        type instanceof BasicType<?> basic ? basic.getJavaTypeDescriptor().coerce(id) : id;
    DomainKey exact = createKey(role, tenant, requireNonNull(type.disassemble(coerced, factory)));
    var canonical =
        new DomainKey(
            role, null, requireNonNull(CanonicalIds.canonicalize(exact.id(), type, factory)));
    // Both directions: equals is asymmetric between Date and Timestamp.
    return canonical.equals(exact) || exact.equals(canonical)
        ? canonical
        : new AliasKey(exact, canonical);
  }

  /** Returns the id in a key from {@link #createRowKey}. */
  static Object getId(Object rowKey) {
    return ((DomainKey) (rowKey instanceof AliasKey alias ? alias.exact() : rowKey)).id();
  }

  /**
   * Gives equal ids one representation, also if a release widens an {@code int} to {@code long}.
   */
  private static @Nullable Object normalize(@Nullable Object value) {
    return switch (value) {
      case Integer number -> number.longValue();
      case Short number -> number.longValue();
      case BigDecimal number -> number.stripTrailingZeros();
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case char[] chars -> new String(chars);
      case Object[] parts -> Arrays.stream(parts).map(DomainKeyFactory::normalize).toList();
      case null, default -> value;
    };
  }
}
