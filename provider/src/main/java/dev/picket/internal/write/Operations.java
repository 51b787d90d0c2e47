package dev.picket.internal.write;

import static dev.picket.internal.write.Change.Keep.UNTOUCHED;
import static dev.picket.internal.write.Change.Remove.BY_CALLER;
import static dev.picket.internal.write.Decision.Counting.COUNTED;
import static dev.picket.internal.write.Decision.Counting.UNCOUNTED;

import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.store.Value;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The write operations of {@code javax.cache.Cache}. */
public final class Operations {
  /** Also runs for an absent key, to call the writer and to supersede a load in progress. */
  public static final Operation<Boolean> REMOVE =
      new FunctionOperation<>(
          Intent.OVERWRITE, entry -> new Decision<>(BY_CALLER, UNCOUNTED, entry != null));

  private Operations() {}

  private record FunctionOperation<R extends @Nullable Object>(
      Intent intent, Function<@Nullable MemoryEntry, Decision<R>> function)
      implements Operation<R> {
    @Override
    public Decision<R> decide(@Nullable MemoryEntry entry) {
      return function.apply(entry);
    }
  }

  private record Insertion<R extends @Nullable Object>(
      Change put, Function<@Nullable MemoryEntry, R> toResult, R undecodableResult)
      implements Operation<R> {
    @Override
    public Intent intent() {
      return Intent.INSERT;
    }

    @Override
    public Decision<R> decide(@Nullable MemoryEntry entry) {
      return new Decision<>(entry == null ? put : UNTOUCHED, COUNTED, toResult.apply(entry));
    }

    /** The row counts as present: another release of the application may have inserted it. */
    @Override
    public Decision<R> decideUndecodable() {
      return new Decision<>(UNTOUCHED, UNCOUNTED, undecodableResult);
    }
  }

  public static Change put(Value value) {
    return put(value, EntryMetadata.NONE);
  }

  static Change put(Value value, EntryMetadata metadata) {
    return new Change.Put(value, Change.Origin.CALLER, metadata);
  }

  /** Returns a put that keeps the tags and the own deadlines of {@code entry}. */
  static Change update(@Nullable MemoryEntry entry, Value value) {
    return put(value, EntryMetadata.of(entry));
  }

  public static Operation<@Nullable Object> getAndPut(Value value) {
    Change put = put(value);
    return getAndApply(Intent.OVERWRITE, _ -> put);
  }

  public static Operation<@Nullable Object> getAndRemove() {
    return getAndApply(Intent.OVERWRITE, _ -> BY_CALLER);
  }

  public static Operation<@Nullable Object> getAndReplace(Value value) {
    return getAndApply(Intent.DECIDE, entry -> entry == null ? UNTOUCHED : update(entry, value));
  }

  public static Operation<Boolean> putIfAbsent(Value value) {
    return putIfAbsent(value, EntryMetadata.NONE);
  }

  static Operation<Boolean> putIfAbsent(Value value, EntryMetadata metadata) {
    return new Insertion<>(put(value, metadata), entry -> entry == null, false);
  }

  /** As {@link #putIfAbsent}, but returns the existing value, or null if it stored. */
  public static Operation<@Nullable Object> getOrPut(Value value, Object undecodableResult) {
    return new Insertion<@Nullable Object>(put(value), Operations::toUserValue, undecodableResult);
  }

  public static Operation<Boolean> remove(Object expected) {
    return applyIfEqual(expected, _ -> BY_CALLER);
  }

  public static Operation<Boolean> replace(Value value) {
    return new FunctionOperation<>(
        Intent.DECIDE,
        entry ->
            new Decision<>(
                entry == null ? UNTOUCHED : update(entry, value), COUNTED, entry != null));
  }

  public static Operation<Boolean> replace(Object expected, Value value) {
    return applyIfEqual(expected, entry -> update(entry, value));
  }

  private static Operation<@Nullable Object> getAndApply(
      Intent intent, Function<@Nullable MemoryEntry, Change> change) {
    return new FunctionOperation<@Nullable Object>(
        intent,
        entry -> new Decision<@Nullable Object>(change.apply(entry), COUNTED, toUserValue(entry)));
  }

  private static Operation<Boolean> applyIfEqual(
      Object expected, Function<@Nullable MemoryEntry, Change> change) {
    return new FunctionOperation<>(
        Intent.DECIDE,
        entry -> {
          boolean equal = entry != null && expected.equals(toUserValue(entry));
          return new Decision<>(equal ? change.apply(entry) : Change.Keep.ACCESSED, COUNTED, equal);
        });
  }

  private static @Nullable Object toUserValue(@Nullable MemoryEntry entry) {
    return entry == null ? null : ValueConverter.toUserValue(entry.getStoredValue());
  }

  /** Changes nothing. It waits for the key's lock and for its recovery, and throws in an outage. */
  public static Operation<Boolean> awaitLock() {
    return new FunctionOperation<>(Intent.INSERT, _ -> new Decision<>(UNTOUCHED, UNCOUNTED, true));
  }
}
