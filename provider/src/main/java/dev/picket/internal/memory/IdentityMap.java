package dev.picket.internal.memory;

import dev.picket.internal.util.Reflection;
import java.util.Arrays;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The objects that one graph traversal has visited. The first {@code LINEAR_CAPACITY} keys are
 * searched linearly, because computing a new object's identity hash costs more than comparing it
 * with a few dozen others. An {@link IdentityHashMap} alone slows the {@code put} of a small object
 * by more than half.
 */
public final class IdentityMap {
  /** The size from which an immutable object is weighed once however often it is referenced. */
  public static final int LARGE_OBJECT_BYTES = 512;

  private static final int LINEAR_CAPACITY = 32;

  /** Keys at even indexes, each followed by its value. Unused once {@code table} is set. */
  private @Nullable Object[] entries = new Object[LINEAR_CAPACITY];

  private int length;
  private @Nullable IdentityHashMap<@Nullable Object, @Nullable Object> table;

  public @Nullable Object get(Object key) {
    if (table != null) {
      return table.get(key);
    }
    int index = indexOf(key);
    return index < 0 ? null : entries[index + 1];
  }

  /** Switches to {@code table} unless {@code count} more keys fit in {@code entries}. */
  public void reserve(int count) {
    if (table == null && count > LINEAR_CAPACITY - length / 2) {
      table = new IdentityHashMap<>(count + 2 * LINEAR_CAPACITY);
      for (int i = 0; i < length; i += 2) {
        table.put(entries[i], entries[i + 1]);
      }
    }
  }

  /** Adds {@code key}, which must be absent. */
  public void add(Object key, Object value) {
    reserve(1);
    if (table != null) {
      table.put(key, value);
      return;
    }
    if (length == entries.length) {
      entries = Arrays.copyOf(entries, 2 * length);
    }
    entries[length++] = key;
    entries[length++] = value;
  }

  /** Replaces the value of {@code key}, which must be present. */
  public void replace(Object key, Object value) {
    if (table != null) {
      table.put(key, value);
    } else {
      entries[indexOf(key) + 1] = value;
    }
  }

  /** Returns the size of {@code immutable}, or zero if it is large and was weighed before. */
  public long weighImmutable(Object immutable) {
    long size = HeapSizes.ofImmutable(immutable);
    if (size >= LARGE_OBJECT_BYTES) {
      if (get(immutable) != null) {
        return 0;
      }
      add(immutable, immutable);
    }
    return size;
  }

  private int indexOf(Object key) {
    int index = length - 2;
    while (index >= 0 && !Reflection.isSame(entries[index], key)) {
      index -= 2;
    }
    return index;
  }
}
