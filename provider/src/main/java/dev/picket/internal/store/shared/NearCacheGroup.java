package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.memory.MemoryTier;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.store.StoreSpec;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * One cache's {@link NearCache}s, one for each partition. They share a memory tier, so that a hit
 * needs no digest to find its partition.
 */
final class NearCacheGroup implements AutoCloseable {
  private final StoreSpec spec;
  private final Executor executor;
  private final List<NearCache> members = new CopyOnWriteArrayList<>();
  private volatile MemoryTier<NearCacheEntry> tier;
  private boolean closed;

  NearCacheGroup(StoreSpec spec, Executor executor) {
    this.spec = spec;
    this.executor = executor;
    tier = openTier(spec);
  }

  private static MemoryTier<NearCacheEntry> openTier(StoreSpec spec) {
    return spec.openTier(evicted -> {
      evicted.removeFromIndex();
      if (evicted.hasValue()) {
        spec.statistics().add(CacheStatistics.Counter.NEAR_CACHE_EVICTIONS, 1);
      }
    });
  }

  /** Returns the current tier, which may contain invalidated entries. */
  MemoryTier<NearCacheEntry> getTier() {
    return tier;
  }

  /** Adds the near cache of the partition that has {@code leaseState}. */
  synchronized NearCache addNearCache(LeaseState leaseState) {
    members.add(new NearCache(this, new Segment(leaseState, tier)));
    return members.getLast();
  }

  /** Invalidates all entries and placeholders of {@code nearCache}, in constant time. */
  synchronized void clearNearCache(NearCache nearCache) {
    if (closed) {
      return;
    }
    if (members.stream().allMatch(other -> other.equals(nearCache) || other.getEntryCount() == 0)) {
      // Frees the memory at once. An entry that another partition adds meanwhile becomes a miss.
      tier.close();
      tier = openTier(spec);
      members.forEach(member -> member.replaceSegment(tier));
    } else {
      Segment previous = nearCache.replaceSegment(tier);
      if (!previous.index.isEmpty()) {
        executor.execute(previous::removeEntries);
      }
    }
  }

  /** Frees invalidated entries, and passes the others to {@code visitor}. */
  void sweepEntries(Consumer<NearCacheEntry> visitor) {
    MemoryTier<NearCacheEntry> current = tier;
    current.forEach((key, entry) -> {
      if (entry.isValid()) {
        visitor.accept(entry);
      }
      if (!entry.isValid()) {
        entry.removeFromIndex();
        current.remove(key, entry);
      }
    });
  }

  /** A closed near cache receives no revocations, so it has no valid entries. */
  @Override
  public synchronized void close() {
    closed = true;
    tier.close();
    tier = openTier(spec);
    tier.close();
    members.forEach(member -> member.close(tier));
  }
}
