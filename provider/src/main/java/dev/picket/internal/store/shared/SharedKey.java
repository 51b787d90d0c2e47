package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.Target;
import dev.picket.internal.key.Digest;
import dev.picket.internal.key.KeyCodec;
import dev.picket.internal.row.EntryStore.StoredRow;
import dev.picket.internal.store.Key;
import org.jspecify.annotations.Nullable;

/** A key with its digest and its encoded form, both computed lazily. */
final class SharedKey extends Key {
  private final KeyCodec keys;
  private @Nullable Digest digest;
  private volatile byte @Nullable [] encoded;

  SharedKey(Object value, KeyCodec keys) {
    super(value);
    this.keys = keys;
  }

  static SharedKey of(Key key) {
    return (SharedKey) key;
  }

  /** Also compares the user keys, so that a digest collision never returns another key's value. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SharedKey key
        && getDigest().equals(key.getDigest())
        && isEqualTo(key.getUserKey());
  }

  @Override
  public int hashCode() {
    return getDigest().hashCode();
  }

  boolean isEqualTo(Object otherValue) {
    return keys.areEqual(getUserKey(), otherValue);
  }

  boolean isStoredIn(StoredRow row) {
    return keys.isStoredKeyOf(row.key(), getUserKey());
  }

  Target toTarget(String cache) {
    return new Target(cache, getDigest());
  }

  Digest getDigest() {
    Digest cached = digest;
    if (cached == null) {
      cached = keys.computeDigest(getUserKey());
      digest = cached;
    }
    return cached;
  }

  byte[] getEncoded() {
    byte[] cached = encoded;
    if (cached == null) {
      cached = keys.encode(getUserKey());
      encoded = cached;
    }
    return cached;
  }
}
