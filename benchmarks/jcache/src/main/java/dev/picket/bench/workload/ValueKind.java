package dev.picket.bench.workload;

import java.io.Serializable;
import java.time.Instant;
import java.util.function.IntFunction;

/** The value types. {@link #createValue} returns a new object on each call. */
public enum ValueKind {
  STRING("string", "string", String.class, i -> "a value of 32 characters " + (1_000_000 + i)),
  SMALL("small", "small object", Order.class, i -> Order.of(i, 5)),
  RECORD("record", "record", Quote.class, i -> new Quote("q" + i, i, Instant.ofEpochSecond(i))),
  LARGE("large", "250 kB object", Order.class, i -> Order.of(i, 4620));

  record Quote(String symbol, long cents, Instant at) implements Serializable {}

  public final String id;
  public final String label;
  final Class<?> type;

  @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
  private final IntFunction<Object> factory;

  ValueKind(String id, String label, Class<?> type, IntFunction<Object> factory) {
    this.id = id;
    this.label = label;
    this.type = type;
    this.factory = factory;
  }

  public Object createValue(int index) {
    return factory.apply(index);
  }
}
