package dev.picket.internal.stats;

import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.util.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One cache's statistics on this instance. Counts are exact, and durations are sampled. */
@SuppressWarnings("EnumOrdinal") // An array is the cheapest lookup for a counted hit.
public final class CacheStatistics {
  private static final long UNTIMED = Clock.PAST;

  // Two clock reads cost more than a hit, so after the initial calls only a sample is timed.
  private static final int INITIAL_TIMED_CALLS = 256;
  private static final int SAMPLING_INTERVAL = 64;

  /** Hits, misses, puts, fills and removals are counted only while statistics are enabled. */
  public enum Counter {
    MEMORY_HITS,
    ROW_HITS,
    HITS_PAST_SOFT_TTL,
    MISSES,
    PUTS,
    /** Loaded values that were stored. JCache does not count them as puts. */
    FILLS,
    REMOVALS,
    /** Entries that a local cache evicted for size. */
    EVICTIONS,
    /** Near cache entries that a shared cache evicted for size. Their rows remain. */
    NEAR_CACHE_EVICTIONS,
    LOADS,
    LOAD_FAILURES,
    REFRESHES,
    REFRESH_FAILURES,
    DECODE_MISSES,
    /** Operations of cached methods whose key or result the cache rejected. */
    UNCACHEABLE,
    /** Events of other instances that were not delivered to this instance's listeners. */
    LOST_EVENTS
  }

  /** The sampled duration of one kind of call. */
  public record Timer(LongAdder nanos, LongAdder keyCount) {
    public float getAverageMicros() {
      long count = keyCount.sum();
      return count == 0 ? 0 : nanos.sum() / 1000f / count;
    }
  }

  public final Timer getTime = new Timer(new LongAdder(), new LongAdder());
  public final Timer putTime = new Timer(new LongAdder(), new LongAdder());
  public final Timer removeTime = new Timer(new LongAdder(), new LongAdder());

  private final LongAdder[] counts = new LongAdder[Counter.values().length];
  private final Clock clock;
  private volatile boolean enabled;

  // A benign data race: it only has to reach INITIAL_TIMED_CALLS at some point.
  private int timedCallCount;

  public CacheStatistics(Clock clock) {
    this.clock = clock;
    Arrays.setAll(counts, _ -> new LongAdder());
  }

  public boolean isEnabled() {
    return enabled;
  }

  public void setEnabled(boolean enabled) {
    this.enabled = enabled;
  }

  public void add(Counter counter, long amount) {
    counts[counter.ordinal()].add(amount);
  }

  public long get(Counter counter) {
    return counts[counter.ordinal()].sum();
  }

  /** Returns the {@code start} argument of {@link #stopTimer} and {@link #recordWrites}. */
  public long startTimer() {
    if (!enabled) {
      return UNTIMED;
    }
    if (timedCallCount < INITIAL_TIMED_CALLS) {
      timedCallCount++;
    } else if (ThreadLocalRandom.current().nextInt(SAMPLING_INTERVAL) != 0) {
      return UNTIMED;
    }
    return clock.now();
  }

  public void stopTimer(Timer timer, long start, int keyCount) {
    if (start != UNTIMED && keyCount > 0) {
      timer.nanos.add(clock.now() - start);
      timer.keyCount.add(keyCount);
    }
  }

  /** Records a hit in {@code tier} or, if {@code entry} is null, a miss. */
  public void recordLookup(@Nullable MemoryEntry entry, Tier tier) {
    if (!enabled) {
      return;
    }
    if (entry == null) {
      add(Counter.MISSES, 1);
    } else {
      add(tier == Tier.MEMORY ? Counter.MEMORY_HITS : Counter.ROW_HITS, 1);
      if (entry.isRefreshDeferred()) {
        add(Counter.HITS_PAST_SOFT_TTL, 1);
      }
    }
  }

  public void recordWrites(int putCount, int removalCount, long start) {
    if (enabled && putCount > 0) {
      add(Counter.PUTS, putCount);
      stopTimer(putTime, start, putCount);
    }
    if (enabled && removalCount > 0) {
      add(Counter.REMOVALS, removalCount);
      stopTimer(removeTime, start, removalCount);
    }
  }

  public void clear() {
    Arrays.stream(counts).forEach(LongAdder::reset);
    for (Timer timer : List.of(getTime, putTime, removeTime)) {
      timer.nanos.reset();
      timer.keyCount.reset();
    }
    timedCallCount = 0;
  }
}
