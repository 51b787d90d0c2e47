package dev.picket.internal.store;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A user's key that a store has accepted. Arrays are equal by content. */
public class Key {
  private final Object userKey;

  /** Wraps a key that the caller can no longer change, unless the cache is by reference. */
  public Key(Object userKey) {
    this.userKey = userKey;
  }

  /** The inverse of {@link #getMapKey}. */
  public static Key ofMapKey(Object mapKey) {
    return mapKey instanceof Key key ? key : new Key(mapKey);
  }

  public final Object getUserKey() {
    return userKey;
  }

  /** Returns the key in memory: the user's key except for arrays, so a hit allocates nothing. */
  public final Object getMapKey() {
    return userKey.getClass().isArray() ? new Key(userKey) : userKey;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && Objects.deepEquals(userKey, key.userKey);
  }

  @Override
  public int hashCode() {
    return userKey.getClass().isArray()
        ? Arrays.deepHashCode(new Object[] {userKey})
        : userKey.hashCode();
  }
}
