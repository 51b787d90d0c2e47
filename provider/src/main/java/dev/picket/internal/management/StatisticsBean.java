package dev.picket.internal.management;

import dev.picket.PicketStatisticsMXBean;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.StoreReader;

/** A cache's statistics, for JMX. */
public record StatisticsBean(CacheStatistics statistics, StoreReader store, Class<?> keyType)
    implements PicketStatisticsMXBean {
  @Override
  public void clear() {
    statistics.clear();
  }

  @Override
  public long getCacheHits() {
    return getMemoryHits() + getScyllaHits();
  }

  @Override
  public float getCacheHitPercentage() {
    return toPercentOfGets(getCacheHits());
  }

  @Override
  public long getCacheMisses() {
    return statistics.get(Counter.MISSES);
  }

  @Override
  public float getCacheMissPercentage() {
    return toPercentOfGets(getCacheMisses());
  }

  @Override
  public long getCacheGets() {
    return getCacheHits() + getCacheMisses();
  }

  @Override
  public long getCachePuts() {
    return statistics.get(Counter.PUTS);
  }

  @Override
  public long getCacheRemovals() {
    return statistics.get(Counter.REMOVALS);
  }

  @Override
  public long getCacheEvictions() {
    return statistics.get(Counter.EVICTIONS);
  }

  @Override
  public float getAverageGetTime() {
    return statistics.getTime.getAverageMicros();
  }

  @Override
  public float getAveragePutTime() {
    return statistics.putTime.getAverageMicros();
  }

  @Override
  public float getAverageRemoveTime() {
    return statistics.removeTime.getAverageMicros();
  }

  @Override
  public long getDecodeMisses() {
    return statistics.get(Counter.DECODE_MISSES);
  }

  @Override
  public long getUncacheableCalls() {
    return statistics.get(Counter.UNCACHEABLE);
  }

  @Override
  public long getLostEvents() {
    return statistics.get(Counter.LOST_EVENTS);
  }

  @Override
  public long getMemoryHits() {
    return statistics.get(Counter.MEMORY_HITS);
  }

  @Override
  public long getScyllaHits() {
    return statistics.get(Counter.ROW_HITS);
  }

  @Override
  public long getHitsPastSoftTtl() {
    return statistics.get(Counter.HITS_PAST_SOFT_TTL);
  }

  @Override
  public long getLoads() {
    return statistics.get(Counter.LOADS);
  }

  @Override
  public long getLoadFailures() {
    return statistics.get(Counter.LOAD_FAILURES);
  }

  @Override
  public long getRefreshes() {
    return statistics.get(Counter.REFRESHES);
  }

  @Override
  public long getRefreshFailures() {
    return statistics.get(Counter.REFRESH_FAILURES);
  }

  @Override
  public long getMemoryUsed() {
    return store.getMemoryUsed();
  }

  @Override
  public String inspect(String key) {
    return KeyInspector.inspect(store, keyType, key);
  }

  private float toPercentOfGets(long count) {
    return count == 0 ? 0 : (float) (100.0 * count / getCacheGets());
  }
}
