package dev.picket.bench.workload;

import java.io.Serializable;

/** The key types. {@link #createKey} allocates, so no cache can match a key by identity. */
public enum KeyKind {
  STRING(String.class),
  NUMBER(Long.class),
  COMPOSITE(TenantKey.class);

  record TenantKey(String tenant, long id) implements Serializable {}

  private static final String STRING_PREFIX = "order:";
  private static final long FIRST_ID = 1_000_000;

  final Class<?> type;

  KeyKind(Class<?> type) {
    this.type = type;
  }

  /** Returns the index from which {@link #STRING} created {@code key}. */
  public static int parseIndex(String key) {
    return Math.toIntExact(
        Long.parseLong(key, STRING_PREFIX.length(), key.length(), 10) - FIRST_ID);
  }

  public Object createKey(int index) {
    long id = FIRST_ID + index;
    return switch (this) {
      case STRING -> STRING_PREFIX + id;
      case NUMBER -> Long.valueOf(id);
      case COMPOSITE -> new TenantKey("tenant-" + index % 10, id);
    };
  }
}
