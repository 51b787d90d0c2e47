package dev.picket.internal.jcache;

import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CacheStatistics.Counter;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;

/** Counts the method keys and results that one cache rejects, with one warning per class. */
final class RejectionLog {
  private static final System.Logger LOG = System.getLogger(RejectionLog.class.getName());

  private final String cacheName;
  private final CacheStatistics statistics;
  private final Set<String> reportedClasses = ConcurrentHashMap.newKeySet();

  RejectionLog(String cacheName, CacheStatistics statistics) {
    this.cacheName = cacheName;
    this.statistics = statistics;
  }

  void recordKey(Object key, CacheException rejection) {
    recordRejection(key, rejection, "Or build the key from strings, numbers and records");
  }

  void recordResult(Object result, CacheException rejection) {
    recordRejection(
        result,
        rejection,
        "Or return a copy of the data: a record, or List.copyOf, Set.copyOf or Map.copyOf");
  }

  private void recordRejection(Object rejected, CacheException rejection, String remedy) {
    statistics.add(Counter.UNCACHEABLE, 1);
    if (reportedClasses.add(rejected.getClass().getName())) {
      LOG.log(
          Level.WARNING,
          "A method of cache '%s' runs uncached. %s. %s"
              .formatted(cacheName, rejection.getMessage(), remedy));
    }
  }
}
