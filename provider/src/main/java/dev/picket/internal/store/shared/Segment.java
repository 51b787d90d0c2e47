package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.key.Digest;
import dev.picket.internal.memory.MemoryTier;
import dev.picket.internal.util.WeakValueMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** The contents of a {@link NearCache} until it is next emptied, which closes and replaces them. */
final class Segment {
  final LeaseState leaseState;
  final MemoryTier<NearCacheEntry> tier;
  final ConcurrentMap<Digest, IndexEntry> index = new ConcurrentHashMap<>();
  final WeakValueMap<Digest, Object> watches = new WeakValueMap<>();

  /** Once set, no entry of this segment is valid. */
  volatile boolean closed;

  Segment(LeaseState leaseState, MemoryTier<NearCacheEntry> tier) {
    this.leaseState = leaseState;
    this.tier = tier;
  }

  /** Frees the entries of a closed segment. A sweep finds any that are added meanwhile. */
  void removeEntries() {
    for (IndexEntry indexEntry : index.values()) {
      // An entry is in the index before it is in the tier.
      if (indexEntry instanceof NearCacheEntry entry && tier.isTierOf(entry)) {
        entry.removeFromIndex();
        tier.remove(entry.tierKey, entry);
      }
    }
  }
}
