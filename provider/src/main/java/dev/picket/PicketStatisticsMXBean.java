package dev.picket;

import javax.cache.management.CacheStatisticsMXBean;

/** A cache's statistics MBean: JCache's attributes and Picket's, for this instance. */
public interface PicketStatisticsMXBean extends CacheStatisticsMXBean {
  /** Returns the hits that were served from memory. */
  long getMemoryHits();

  /** Returns the hits that read a row, from Scylla or from Redis. */
  long getScyllaHits();

  /** Returns the hits on entries past their soft TTL. */
  long getHitsPastSoftTtl();

  /** Returns the number of keys passed to a loader, refreshes and failures included. */
  long getLoads();

  long getLoadFailures();

  long getRefreshes();

  long getRefreshFailures();

  /** Returns how many rows were misses because they were corrupt, rejected or incompatible. */
  long getDecodeMisses();

  /** Returns how often a cached method ran uncached because its key or result was rejected. */
  long getUncacheableCalls();

  /** Returns an estimate of the events of other instances that local listeners missed. */
  long getLostEvents();

  /** Returns the estimated bytes of the cache's entries in memory. */
  long getMemoryUsed();

  /** Describes the keys whose string form is {@code key}, as {@link PicketCache#inspect} does. */
  String inspect(String key);
}
