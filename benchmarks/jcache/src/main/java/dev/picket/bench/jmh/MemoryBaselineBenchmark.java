package dev.picket.bench.jmh;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.DataSet;
import dev.picket.bench.workload.Preconditions;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A bounded Caffeine cache with no expiry and no JCache, and the clock that expiry has to read. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class MemoryBaselineBenchmark {
  @Param("")
  public String id;

  private final Cache<Object, Object> cache =
      Caffeine.newBuilder().maximumSize(CacheClient.MAX_ENTRIES).build();
  private Object[] keys;

  @Setup
  public void setUp() {
    CacheSpec spec = JmhRunner.getCacheSpec(id);
    DataSet.generateBatches(spec, 0, spec.entryCount()).forEach(cache::putAll);
    keys = new DataSet(spec).keys;
  }

  @Benchmark
  public Object get(KeyCursor cursor) {
    return Preconditions.requireHit(cache.getIfPresent(keys[cursor.nextIndex()]));
  }

  @Benchmark
  public long clock() {
    return System.nanoTime();
  }
}
