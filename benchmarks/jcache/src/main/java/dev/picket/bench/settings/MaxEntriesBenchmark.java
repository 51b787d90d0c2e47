package dev.picket.bench.settings;

import static java.util.Objects.requireNonNull;

import dev.picket.bench.workload.ValueKind;
import java.util.List;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Times one thread's calls on a local cache that is full. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls setUp.
public class MaxEntriesBenchmark {
  private static final int MAX_ENTRIES = 1 << 10;
  private static final int KEY_COUNT = 1 << 16;

  @Param public BoundedCache bound;

  private final List<String> keys =
      IntStream.range(0, KEY_COUNT).mapToObj(i -> "key-" + i).toList();
  private final Object value = ValueKind.STRING.createValue(0);
  private Cache<Object, Object> cache;
  private int callCount;

  @Setup
  public void setUp() {
    cache = bound.openCache(MAX_ENTRIES);
    keys.subList(0, MAX_ENTRIES).forEach(key -> cache.put(key, value));
  }

  @TearDown
  public void tearDown() {
    cache.getCacheManager().close();
  }

  @Benchmark
  public Object getHit() {
    return requireNonNull(cache.get(keys.get(callCount++ & (MAX_ENTRIES - 1))));
  }

  /** In a bounded cache, almost every call evicts an entry. */
  @Benchmark
  public void putEvicting() {
    cache.put(keys.get(callCount++ & (KEY_COUNT - 1)), value);
  }
}
