package dev.picket.hibernate.internal.transaction;

import dev.picket.hibernate.internal.cache.AliasKey;
import dev.picket.hibernate.internal.cache.FailSafeCache;
import dev.picket.hibernate.internal.cache.FailSafeCache.OpenInvalidation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/** The keys that one transaction has written, and the fill blocks on them. */
public final class PendingInvalidations {
  /** If a transaction writes more keys of one cache, the whole cache is invalidated. */
  static final int MAX_KEYS = 1000;

  /** Half the time after which a fill block expires. */
  static final Duration RENEWAL_INTERVAL = Duration.ofMinutes(5);

  /** A sentinel key that matches every key of a cache. */
  public static final Object ALL_KEYS = new Object();

  private final LongSupplier nanoTime;
  private final Map<FailSafeCache, Set<Object>> writtenKeys = new LinkedHashMap<>();
  private final Map<FailSafeCache, Set<Object>> unblockedKeys = new LinkedHashMap<>();
  private final List<OpenInvalidation> fillBlocks = new ArrayList<>();
  private long blockStartNanos;

  PendingInvalidations(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  boolean contains(FailSafeCache cache, Object key) {
    Set<Object> keys = writtenKeys.getOrDefault(cache, Set.of());
    return keys.contains(ALL_KEYS) || keys.contains(AliasKey.getCanonical(key));
  }

  void add(FailSafeCache cache, Object key) {
    if (!contains(cache, key)) {
      Set<Object> keys = writtenKeys.computeIfAbsent(cache, _ -> new HashSet<>());
      Object added = keys.size() < MAX_KEYS ? key : ALL_KEYS;
      keys.add(AliasKey.getCanonical(added));
      unblockedKeys.computeIfAbsent(cache, _ -> new HashSet<>()).addAll(AliasKey.expand(added));
    }
  }

  /** Blocks fills of all added keys, with one invalidation for each cache. */
  void blockFills() {
    long now = nanoTime.getAsLong();
    if (fillBlocks.isEmpty()) {
      blockStartNanos = now;
    }
    if (now - blockStartNanos < RENEWAL_INTERVAL.toNanos()) {
      beginInvalidations(unblockedKeys);
    } else {
      // Begin the new blocks before ending the previous ones, so that fills stay blocked
      // throughout.
      List<OpenInvalidation> previousBlocks = List.copyOf(fillBlocks);
      fillBlocks.clear();
      blockStartNanos = now;
      beginInvalidations(writtenKeys);
      endInvalidations(previousBlocks);
    }
    unblockedKeys.clear();
  }

  private void beginInvalidations(Map<FailSafeCache, Set<Object>> keysByCache) {
    keysByCache.forEach((cache, keys) ->
        fillBlocks.add(
            keys.contains(ALL_KEYS)
                ? cache.beginInvalidation()
                : cache.beginInvalidation(Set.copyOf(keys))));
  }

  /**
   * Removes the entries. Also required after a rollback: the database may have committed
   * implicitly.
   */
  void complete() {
    beginInvalidations(unblockedKeys);
    endInvalidations(fillBlocks);
  }

  /** Starts every removal before it waits for any, so that the waits of an outage overlap. */
  private static void endInvalidations(List<OpenInvalidation> invalidations) {
    invalidations.stream().map(OpenInvalidation::end).toList().forEach(Runnable::run);
  }
}
