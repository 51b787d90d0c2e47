package dev.picket.internal.management;

import dev.picket.internal.stats.CallRecorder;

/** Observes a manager's caches. Registering it enables their statistics. */
public interface CacheLifecycleListener extends AutoCloseable {
  void onCacheOpened(String cache, StatisticsBean statistics, CallRecorder calls);

  void onCacheClosed(StatisticsBean statistics);

  /** Called after each maintenance sweep, a few times a second. */
  void onSweep();

  /** Called once the manager and its caches have closed. */
  @Override
  void close();
}
