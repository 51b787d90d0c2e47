package dev.picket.internal.store.shared;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.lock.FenceBatch;
import dev.picket.internal.key.Digest;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.EntryWithMetadata;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.KeyState;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.util.Clock;
import org.jspecify.annotations.Nullable;

/** A cached row, or a cached absence. */
final class NearCacheEntry extends EntryWithMetadata implements IndexEntry {
  private enum NoValue {
    ABSENT,
    UNDECODABLE
  }

  /** The key in the memory tier. */
  final Object tierKey;

  final Digest digest;

  /** The token of the write that last set the hard deadline, other than by extending it. */
  final long version;

  private final boolean expiredWhenRead;

  /** Set once, before the entry is installed. */
  @Nullable Segment segment;

  /** The fence under which the row was read. Set once, before the entry is installed. */
  @Nullable Fence fence;

  /**
   * The last directory generation in which this instance was registered as a sharer while the entry
   * was valid. A data race can only yield an earlier one, which is safe.
   */
  int generation = FenceBatch.UNREGISTERED;

  /** Whether {@link RegistrationRenewer} has the entry. A data race only repeats or delays that. */
  boolean renewalQueued;

  /** The revocation that invalidated this entry, if any. Set before the invalidation. */
  @Nullable Fence revokedAt;

  NearCacheEntry(
      SharedKey key,
      Object storedValue,
      int weight,
      long version,
      long softAt,
      long hardAt,
      EntryMetadata metadata,
      long now) {
    super(storedValue, weight, softAt, hardAt, metadata);
    this.version = version;
    tierKey = key.getMapKey();
    digest = key.getDigest();
    expiredWhenRead = now >= hardAt;
  }

  /** Its soft deadline has passed, which excludes it from the fast path. */
  static NearCacheEntry createAbsent(SharedKey key, int weight) {
    return new NearCacheEntry(
        key, NoValue.ABSENT, weight, 0, Clock.PAST, Clock.NEVER, EntryMetadata.NONE, Clock.PAST);
  }

  /** An absence for every operation but {@code putIfAbsent}, until {@code hardAt}. */
  static NearCacheEntry createUndecodable(
      SharedKey key, int weight, long hardAt, EntryMetadata metadata) {
    return new NearCacheEntry(
        key, NoValue.UNDECODABLE, weight, 0, Clock.PAST, hardAt, metadata, Clock.PAST);
  }

  void advanceGeneration(int registeredIn) {
    generation = Math.max(generation, registeredIn);
  }

  @Override
  public boolean hasValue() {
    return !(getStoredValue() instanceof NoValue);
  }

  /** Sets what a write knows of the key's row. */
  void copyTo(KeyState state) {
    state.current = toEntry();
    state.undecodable = getStoredValue() == NoValue.UNDECODABLE ? this : null;
  }

  /** Returns the user's key. */
  Object getKey() {
    return Key.ofMapKey(tierKey).getUserKey();
  }

  @Override
  public long getValidFrom() {
    return fence == null ? 0 : fence.position();
  }

  /** For an entry that has been installed. */
  Segment getSegment() {
    return requireNonNull(segment);
  }

  /** Whether neither its key nor its whole near cache has been revoked. */
  boolean isValid() {
    return !isInvalidated() && !getSegment().closed;
  }

  /** Whether it is valid, or was until {@code revocation}. */
  boolean wasValidUntil(Fence revocation) {
    return !getSegment().closed && (!isInvalidated() || revocation.equals(revokedAt));
  }

  /** Invalidates the entry. A later entry or a sweep removes it from the tier. */
  void removeFromIndex() {
    // In this order, a valid entry is always in the index.
    invalidate();
    getSegment().index.remove(digest, this);
  }

  /** Whether it was read from a row that had not expired. */
  boolean wasLiveWhenRead() {
    return !expiredWhenRead && getStoredValue() != NoValue.ABSENT;
  }

  /** False once it expires in memory, since another instance may have extended the row. */
  boolean isConsistentWithRow(Clock clock) {
    return expiredWhenRead || !isExpired(clock);
  }

  @Nullable MemoryEntry toEntry() {
    return getStoredValue() instanceof NoValue ? null : this;
  }

  ReadResult toReadResult() {
    return new ReadResult(toEntry(), requireNonNull(fence));
  }
}
