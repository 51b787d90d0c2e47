package dev.picket.internal.event;

import dev.picket.internal.util.Unwrap;
import javax.cache.Cache;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** One listener's copy of an event. */
final class CacheEntryEventImpl extends CacheEntryEvent<Object, Object> {
  private static final long serialVersionUID = 1L;

  private final Object key;
  private final @Nullable Object value;
  private final @Nullable Object oldValue;

  CacheEntryEventImpl(
      Cache<?, ?> source,
      EventType type,
      Object key,
      @Nullable Object value,
      @Nullable Object oldValue) {
    super(source, type);
    this.key = key;
    // In JCache 1.1, the value of a removal or expiry event is the old value.
    this.value = value == null ? oldValue : value;
    this.oldValue = oldValue;
  }

  @Override
  public Object getKey() {
    return key;
  }

  @Override
  public @Nullable Object getValue() {
    return value;
  }

  @Override
  public @Nullable Object getOldValue() {
    return oldValue;
  }

  @Override
  public boolean isOldValueAvailable() {
    return oldValue != null;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrap.as(type, this);
  }
}
