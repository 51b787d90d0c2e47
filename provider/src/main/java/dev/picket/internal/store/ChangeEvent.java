package dev.picket.internal.store;

import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** A change to an entry, with its new and old values in stored form. */
public record ChangeEvent(
    EventType type, Key key, @Nullable Object storedValue, @Nullable Object oldStoredValue) {}
