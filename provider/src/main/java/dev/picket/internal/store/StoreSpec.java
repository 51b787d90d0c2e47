package dev.picket.internal.store;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.copy.ValueConverter.EncodedValue;
import dev.picket.internal.memory.MemoryBudget;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.memory.MemoryLimits;
import dev.picket.internal.memory.MemoryTier;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.util.Clock;
import java.util.function.Consumer;

/**
 * The configuration and collaborators of one cache's store.
 *
 * @param accessExpiry whether reads may move deadlines
 */
public record StoreSpec(
    String name,
    Class<?> keyType,
    Class<?> valueType,
    boolean accessExpiry,
    boolean storeByValue,
    Codecs codecs,
    MemoryBudget budget,
    MemoryLimits memoryLimits,
    Clock clock,
    MarkIssuer marks,
    TagStore tags,
    CacheStatistics statistics,
    CallRecorder calls) {

  /** Returns {@code key}, or throws if it is null or not of {@code keyType}. */
  public Object checkKey(Object key) {
    return checkType(key, keyType, "key");
  }

  /** Returns {@code value}, or throws if it is null or not of {@code valueType}. */
  public Object checkValue(Object value) {
    return checkType(value, valueType, "value");
  }

  private Object checkType(Object object, Class<?> type, String role) {
    if (!type.isInstance(requireNonNull(object, role))) {
      throw new ClassCastException(
          "Cache '%s' has the %s type %s, but got a %s"
              .formatted(name, role, type.getName(), object.getClass().getName()));
    }
    return object;
  }

  /** Returns a key that the cache may retain, or pass to user code. */
  public Object copyKey(Object key) {
    return storeByValue ? codecs.getKeyCodec().copyKey(key) : key;
  }

  /** The inverse of {@code ValueConverter.toUserValue}. */
  public Object toStoredForm(Object value) {
    return storeByValue ? codecs.getValueConverter().toStoredForm(value) : value;
  }

  /** As {@link #toStoredForm}, for a value that the cache's codec has just decoded. */
  public Object toStoredFormOfDecoded(Object value) {
    return storeByValue ? codecs.getValueConverter().toStoredFormOfDecoded(value) : value;
  }

  /** Returns the stored form of {@code value} and its bytes for a row. */
  public EncodedValue encodeValue(Object value) {
    ValueConverter values = codecs.getValueConverter();
    return storeByValue
        ? values.encodeAndCopy(value)
        : new EncodedValue(value, values.encode(value));
  }

  public <E extends MemoryEntry> MemoryTier<E> openTier(Consumer<? super E> onEviction) {
    return budget.openTier(name, memoryLimits, onEviction);
  }

  /** Estimates the heap bytes of an object or a stored value. */
  public int weigh(Object object) {
    return codecs.getValueConverter().weigh(object);
  }

  /** Estimates an entry's heap bytes. {@code otherBytes} covers its value and the overhead. */
  public int weigh(Key key, long otherBytes) {
    return Math.clamp(weigh(key.getUserKey()) + otherBytes, 0, Integer.MAX_VALUE);
  }
}
