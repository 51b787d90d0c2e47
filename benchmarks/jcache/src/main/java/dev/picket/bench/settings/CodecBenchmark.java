package dev.picket.bench.settings;

import static java.util.Objects.requireNonNull;

import dev.picket.bench.client.CacheClient;
import dev.picket.bench.workload.CacheSpec;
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

/**
 * Times one thread's calls on Redis alone. Redisson has no near cache, so its hit is a cold get.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls setUp.
public class CodecBenchmark {
  static final int KEY_COUNT = 32;

  @Param public CodecClient codec;

  @Param({"SMALL", "LARGE"})
  public ValueKind valueKind;

  private final List<String> keys =
      IntStream.range(0, KEY_COUNT).mapToObj(i -> "key-" + i).toList();
  private CacheClient client;
  private Cache<Object, Object> warmCache;
  private Cache<Object, Object> coldCache;
  private Object value;
  private int callCount;

  @Setup
  public void setUp() {
    client = codec.connect();
    CacheSpec spec = CacheSpec.of(valueKind);
    warmCache = client.openCache(CacheClient.createCacheName(spec), spec);
    coldCache = client.openCache(CacheClient.COLD_CACHE_NAME, spec);
    value = valueKind.createValue(0);
    for (String key : keys) {
      warmCache.put(key, value);
      coldCache.put(key, value);
    }
  }

  @TearDown
  public void tearDown() {
    client.destroyCache(warmCache);
    client.destroyCache(coldCache);
    client.close();
  }

  @Benchmark
  public Object getHit() {
    return requireNonNull(warmCache.get(nextKey()));
  }

  @Benchmark
  public Object getCold() {
    return requireNonNull(coldCache.get(nextKey()));
  }

  @Benchmark
  public void put() {
    warmCache.put(nextKey(), value);
  }

  private String nextKey() {
    return keys.get(callCount++ & (KEY_COUNT - 1));
  }
}
