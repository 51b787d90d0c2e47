package dev.picket.internal.tag;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Clock;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A version that is an entry of the shared tag cache. It refers to its near cache entry. */
final class SharedTagVersion extends TagVersion {
  /** The assumed remaining time of an entry that never expires, from its last use. */
  private static final long IDLE_NANOS = TimeUnit.DAYS.toNanos(30);

  /** Covers the load or the transaction between a version's creation and its entry's. */
  private static final long MARGIN_NANOS = FillBlock.MAX_DURATION.toNanos();

  /** How often a hot version is looked up, which tells the eviction policy that it is in use. */
  private static final long LOOKUP_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final DistributedStore store;
  private final Clock clock;

  /**
   * The last near cache entry of this version that was read. It may have been revoked or evicted
   * since.
   */
  private volatile @Nullable MemoryEntry entry;

  private volatile long nextLookupAt = Clock.PAST;

  SharedTagVersion(String tag, UUID id, DistributedStore store, StoreSpec spec) {
    super(tag, id, spec.marks().getLastNumber());
    this.store = store;
    clock = spec.clock();
  }

  /**
   * Returns the TTL of a version whose entry expires at {@code hardAt}. It is about twice what that
   * entry needs, so that the later entries of a tag rarely extend it.
   */
  static long computeTtlNanos(long hardAt, long now) {
    long neededNanos = computeNeededNanos(hardAt, now);
    return Clock.addSaturated(neededNanos, Math.min(neededNanos, IDLE_NANOS) + MARGIN_NANOS);
  }

  private static long computeNeededNanos(long hardAt, long now) {
    return hardAt == Clock.NEVER ? IDLE_NANOS : Math.max(0, hardAt - now);
  }

  /** Returns whether {@code current}, which was just read for the tag, holds this version. */
  boolean tryBind(@Nullable MemoryEntry current) {
    if (!getId().equals(VersionStore.toVersion(current))) {
      return false;
    }
    entry = current;
    return true;
  }

  @Override
  public boolean isFresh(long now, long hardAt) {
    return (now < nextLookupAt
            && entry instanceof MemoryEntry known
            && store.isStillFresh(known, now))
        || lookUp(hardAt);
  }

  private boolean lookUp(long hardAt) {
    Clock time = clock.toFixedClock();
    if (!tryBind(store.getIfFresh(getTag(), time))) {
      return false;
    }
    nextLookupAt = time.now() + LOOKUP_INTERVAL_NANOS;
    retainUntil(hardAt, time.now());
    return true;
  }

  @Override
  public boolean isKnownOutdated() {
    return false;
  }

  @Override
  public void retainUntil(long hardAt) {
    retainUntil(hardAt, clock.now());
  }

  private void retainUntil(long hardAt, long now) {
    if (entry instanceof MemoryEntry known
        && known.getHardDeadline() - now - MARGIN_NANOS / 2 < computeNeededNanos(hardAt, now)) {
      // False if another thread has extended it further.
      var _ = store.tryRecordAccess(known, now, computeTtlNanos(hardAt, now));
    }
  }
}
