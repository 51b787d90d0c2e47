package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.Fence;
import dev.picket.internal.key.Digest;
import dev.picket.internal.memory.MemoryTier;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.util.SingleFlight;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One cache's rows of one partition in memory, indexed by key for hits and by digest for
 * revocations. It has no put: an entry only replaces a placeholder that no revocation has removed.
 */
final class NearCache {
  private final NearCacheGroup group;
  private volatile Segment segment;
  private @Nullable Fence lastCleared;

  /**
   * Keys whose rows may change at any moment without a revocation, so readers must not cache them.
   */
  final Set<Digest> committingDigests = ConcurrentHashMap.newKeySet();

  NearCache(NearCacheGroup group, Segment segment) {
    this.group = group;
    this.segment = segment;
  }

  /** Returns the key's valid entry. */
  @Nullable NearCacheEntry findEntry(SharedKey key) {
    return segment.tier.get(key.getMapKey()) instanceof NearCacheEntry entry && entry.isValid()
        ? entry
        : null;
  }

  int getEntryCount() {
    return segment.index.size();
  }

  /** Creates a reader's placeholder, which is not yet in the index. */
  Placeholder createReadPlaceholder(SharedKey key) {
    return new Placeholder(segment, key, 0, SingleFlight.nextSequenceNumber());
  }

  /**
   * Returns a condition that is true until {@code key} is revoked, for a row that is kept outside
   * the near cache. The watch is weakly referenced, so an abandoned iterator leaks nothing.
   */
  @SuppressWarnings("ReferenceEquality") // A watch has only an identity.
  BooleanSupplier watchKey(SharedKey key) {
    Object watch = segment.watches.getOrCreate(key.getDigest(), Object::new);
    return () -> segment.watches.get(key.getDigest()) == watch && !segment.closed;
  }

  /** Installs a writer's placeholder, which only revocations after {@code revokedAt} remove. */
  Placeholder installWritePlaceholder(SharedKey key, long revokedAt) {
    var placeholder = new Placeholder(segment, key, revokedAt, Placeholder.NO_SEQUENCE_NUMBER);
    while (placeholder.tryInstall() instanceof IndexEntry other) {
      if (other instanceof NearCacheEntry entry) {
        entry.invalidate();
      }
      placeholder.segment.index.remove(key.getDigest(), other);
    }
    return placeholder;
  }

  /** Removes a key's entry or placeholder, unless it follows a non-null {@code revocation}. */
  void revokeKey(Digest digest, @Nullable Fence revocation) {
    long position = revocation == null ? Long.MAX_VALUE : revocation.position();
    segment.watches.remove(digest);
    ConcurrentMap<Digest, IndexEntry> index = segment.index;
    // A placeholder may be replaced by its entry between get() and remove().
    while (index.get(digest) instanceof IndexEntry indexEntry
        && indexEntry.getValidFrom() < position) {
      if (indexEntry instanceof NearCacheEntry entry) {
        entry.revokedAt = revocation;
        entry.invalidate();
      }
      if (index.remove(digest, indexEntry)) {
        return;
      }
    }
  }

  /** Removes everything, unless {@code revocation} repeats the last: its writer also applies it. */
  synchronized void revokeAll(@Nullable Fence revocation) {
    if (revocation == null || !revocation.equals(lastCleared)) {
      lastCleared = revocation;
      group.clearNearCache(this);
    }
  }

  /** Starts an empty segment in {@code tier}, and returns the previous one. For {@code group}. */
  Segment replaceSegment(MemoryTier<NearCacheEntry> tier) {
    Segment previous = segment;
    // In this order: a revocation that finds the new segment has no valid entry to miss.
    previous.closed = true;
    segment = new Segment(previous.leaseState, tier);
    return previous;
  }

  /** Makes every entry invalid, also one that is installed later. For {@code group}. */
  void close(MemoryTier<NearCacheEntry> closedTier) {
    replaceSegment(closedTier);
    segment.closed = true;
  }

  /** Reserves a key's index slot while its row is read or written. */
  static final class Placeholder extends SingleFlight<ReadResult> implements IndexEntry {
    private static final long NO_SEQUENCE_NUMBER = 0;

    final SharedKey key;
    private final Segment segment;
    private final Digest digest;
    private final long validFrom;

    private Placeholder(Segment segment, SharedKey key, long validFrom, long sequenceNumber) {
      super(segment.index, key.getDigest(), sequenceNumber);
      this.segment = segment;
      this.key = key;
      digest = key.getDigest();
      this.validFrom = validFrom;
    }

    @Override
    public long getValidFrom() {
      return validFrom;
    }

    boolean isForWrite() {
      return !startedAfter(NO_SEQUENCE_NUMBER);
    }

    /** Adds this to the index, or returns the existing index entry. */
    @Nullable IndexEntry tryInstall() {
      return segment.index.putIfAbsent(digest, this);
    }

    /** Replaces {@code entry}. Success shows that it has not been revoked since it was found. */
    boolean tryReplace(NearCacheEntry entry) {
      entry.invalidate();
      return segment.index.replace(digest, entry, this);
    }

    /** Caches {@code entry} if this placeholder is still in the index. */
    void installEntry(NearCacheEntry entry, Fence fence, int generation) {
      entry.segment = segment;
      entry.fence = fence;
      entry.generation = generation;
      // An entry of a closed segment would displace a valid one from the tier.
      if (!segment.closed
          && segment.index.replace(digest, this, entry)
          && segment.tier.put(entry.tierKey, entry) instanceof NearCacheEntry displaced) {
        displaced.removeFromIndex();
      }
    }
  }
}
