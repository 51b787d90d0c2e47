package dev.picket.bench.jmh;

import dev.picket.Lookup;
import dev.picket.PicketCache;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.Callbacks;
import dev.picket.bench.workload.DataSet;
import dev.picket.bench.workload.Order;
import dev.picket.bench.workload.Preconditions;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.configuration.Configuration;
import javax.cache.integration.CompletionListenerFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Every operation, through {@code javax.cache}, on a new cache that holds the case's entries. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class CacheBenchmark {
  private static final Callbacks.RewriteProcessor REWRITE = new Callbacks.RewriteProcessor();
  private static final String LONGER_VALUE = "x".repeat(200);

  /** A client serves all cases of its JVM, as it would serve all caches of an application. */
  private static final Map<Provider, CacheClient> CLIENTS = new EnumMap<>(Provider.class);

  @Param("")
  public String id;

  @Param("")
  public String provider;

  private CacheClient client;
  private CacheSpec spec;
  private Cache<Object, Object> cache;
  private PicketCache<Object, Object> picket;
  private Function<Object, Object> loader;
  private DataSet data;
  private Object[] keys;
  private Object[] values;

  @Setup
  @SuppressWarnings("unchecked")
  public void setUp() {
    Provider selected = Provider.valueOf(provider);
    synchronized (CLIENTS) {
      client = CLIENTS.computeIfAbsent(selected, CacheClient::of);
    }
    spec = JmhRunner.getCacheSpec(id);
    cache = client.openCache(CacheClient.createCacheName(spec), spec);
    populateCache(cache, spec, 0, spec.entryCount());
    if (spec.feature() == CacheSpec.Feature.LISTENER) {
      cache.registerCacheEntryListener(Callbacks.Listener.createSynchronousConfiguration());
    }
    if (selected.isPicket()) {
      picket = cache.unwrap(PicketCache.class);
    }
    data = new DataSet(spec);
    keys = data.keys;
    values = data.values;
    loader = _ -> values[0];
    if (selected.isStoreByValue() && values[0] instanceof Order order) {
      requireCopies(order);
    }
  }

  /**
   * Checks store-by-value: a provider that skipped the copy would get an invalid, faster result.
   */
  private void requireCopies(Order order) {
    long stored = order.id;
    cache.put(keys[0], order);
    order.id++;
    for (int read = 0; read < 3; read++) {
      Preconditions.checkOutcome(
          ((Order) Preconditions.requireHit(cache.get(keys[0]))).id++ == stored);
    }
  }

  /** Stores the entries with indexes in [from, to), and reads them to populate any near cache. */
  public static void populateCache(Cache<Object, Object> cache, CacheSpec spec, int from, int to) {
    for (Map<Object, Object> batch : DataSet.generateBatches(spec, from, to)) {
      cache.putAll(batch);
      if (spec.expiry() == CacheSpec.Expiry.ACCESS) {
        // Redisson's getAll fails under access expiry: it writes from a read-only script.
        batch.keySet().forEach(key -> Preconditions.requireHit(cache.get(key)));
      } else if (spec.feature() != CacheSpec.Feature.COLD) {
        Preconditions.checkOutcome(cache.getAll(batch.keySet()).size() == batch.size());
      }
    }
  }

  public static void closeClients() {
    synchronized (CLIENTS) {
      CLIENTS.values().forEach(CacheClient::close);
      CLIENTS.clear();
    }
  }

  @TearDown
  public void tearDown() {
    client.destroyCache(cache);
  }

  @Benchmark
  public Object get(KeyCursor cursor) {
    return Preconditions.requireHit(cache.get(keys[cursor.nextIndex()]));
  }

  @Benchmark
  public void put(KeyCursor cursor) {
    int i = cursor.nextIndex();
    cache.put(keys[i], values[i]);
  }

  @Benchmark
  public void mix(KeyCursor cursor, Blackhole blackhole) {
    if (cursor.isWrite()) {
      put(cursor);
    } else {
      blackhole.consume(get(cursor));
    }
  }

  @Benchmark
  public Object invoke(KeyCursor cursor) {
    return Preconditions.requireHit(cache.invoke(keys[cursor.nextIndex()], REWRITE));
  }

  /** Reads each value, because a provider may copy lazily. */
  @Benchmark
  public void getAll(KeyCursor cursor, Blackhole blackhole) {
    int count = 0;
    for (var entry : cache.getAll(data.keySets.get(cursor.nextBatchIndex())).entrySet()) {
      blackhole.consume(entry.getValue());
      count++;
    }
    Preconditions.checkOutcome(count == DataSet.BATCH_SIZE);
  }

  @Benchmark
  public void putAll(KeyCursor cursor) {
    cache.putAll(data.batches.get(cursor.nextBatchIndex()));
  }

  @Benchmark
  public void miss(KeyCursor cursor) {
    Preconditions.checkOutcome(cache.get(data.absentKeys[cursor.nextIndex()]) == null);
  }

  @Benchmark
  public void containsKey(KeyCursor cursor) {
    Preconditions.checkOutcome(cache.containsKey(keys[cursor.nextIndex()]));
  }

  @Benchmark
  public void resize(KeyCursor cursor) {
    int i = cursor.nextIndex();
    cache.put(keys[i], LONGER_VALUE);
    cache.put(keys[i], values[i]);
  }

  @Benchmark
  public Object getAndPut(KeyCursor cursor) {
    int i = cursor.nextIndex();
    return Preconditions.requireHit(cache.getAndPut(keys[i], values[i]));
  }

  @Benchmark
  public void putIfAbsentPresent(KeyCursor cursor) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(!cache.putIfAbsent(keys[i], values[i]));
  }

  @Benchmark
  public void replace(KeyCursor cursor) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(cache.replace(keys[i], values[i]));
  }

  @Benchmark
  public void replaceIfEqual(KeyCursor cursor) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(cache.replace(keys[i], values[i], values[i]));
  }

  @Benchmark
  public Object getAndReplace(KeyCursor cursor) {
    int i = cursor.nextIndex();
    return Preconditions.requireHit(cache.getAndReplace(keys[i], values[i]));
  }

  @Benchmark
  public void remove(KeyCursor cursor) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(cache.remove(keys[i]) && cache.putIfAbsent(keys[i], values[i]));
  }

  @Benchmark
  public void removePresent(KeyCursor cursor, UntimedCall untimed) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(cache.remove(keys[i]));
    untimed.call = () -> cache.put(keys[i], values[i]);
  }

  @Benchmark
  public void removeIfEqual(KeyCursor cursor) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(cache.remove(keys[i], values[i]));
    cache.put(keys[i], values[i]);
  }

  @Benchmark
  public void getAndRemove(KeyCursor cursor, Blackhole blackhole) {
    int i = cursor.nextIndex();
    blackhole.consume(Preconditions.requireHit(cache.getAndRemove(keys[i])));
    cache.put(keys[i], values[i]);
  }

  @Benchmark
  public void removeKeys(KeyCursor cursor) {
    int batch = cursor.nextBatchIndex();
    cache.putAll(data.batches.get(batch));
    cache.removeAll(data.keySets.get(batch));
  }

  @Benchmark
  public void removeAll(KeyCursor cursor) {
    putAll(cursor);
    cache.removeAll();
  }

  @Benchmark
  public void clear(KeyCursor cursor) {
    putAll(cursor);
    cache.clear();
  }

  @Benchmark
  public void invokeAll(KeyCursor cursor) {
    var results = cache.invokeAll(data.keySets.get(cursor.nextBatchIndex()), REWRITE);
    Preconditions.checkOutcome(results.size() == DataSet.BATCH_SIZE);
    results.values().forEach(result -> Preconditions.checkOutcome(result.get()));
  }

  @Benchmark
  public void iterate(Blackhole blackhole) {
    int count = 0;
    for (Cache.Entry<Object, Object> entry : cache) {
      blackhole.consume(entry.getKey());
      blackhole.consume(entry.getValue());
      count++;
    }
    Preconditions.checkOutcome(count == keys.length);
  }

  @Benchmark
  public Object readThrough(KeyCursor cursor) {
    return Preconditions.requireHit(cache.get(removeNextKey(cursor)));
  }

  @Benchmark
  public void loadAll(KeyCursor cursor)
      throws ExecutionException, InterruptedException, TimeoutException {
    var done = new CompletionListenerFuture();
    cache.loadAll(data.keySets.get(cursor.nextBatchIndex()), true, done);
    done.get(1, TimeUnit.MINUTES);
  }

  @Benchmark
  public void register() {
    var listener = Callbacks.Listener.createSynchronousConfiguration();
    cache.registerCacheEntryListener(listener);
    cache.deregisterCacheEntryListener(listener);
  }

  @Benchmark
  @SuppressWarnings("unchecked")
  public void describe(Blackhole blackhole) {
    blackhole.consume(cache.getName());
    blackhole.consume(cache.getCacheManager());
    blackhole.consume(cache.getConfiguration(Configuration.class));
    blackhole.consume(cache.isClosed());
  }

  @Benchmark
  public Object unwrap() {
    return cache.unwrap(PicketCache.class);
  }

  @Benchmark
  public void create() {
    client.openCache(CacheClient.createCacheName(spec), spec).close();
  }

  @Benchmark
  public Object loaderHit(KeyCursor cursor) {
    return Preconditions.requireHit(picket.get(keys[cursor.nextIndex()], loader));
  }

  @Benchmark
  public Object loaderMiss(KeyCursor cursor) {
    return Preconditions.requireHit(picket.get(removeNextKey(cursor), loader));
  }

  @Benchmark
  public Object lookupHit(KeyCursor cursor) {
    return Preconditions.requireHit(picket.lookup(keys[cursor.nextIndex()]).value());
  }

  @Benchmark
  public void lookupFill(KeyCursor cursor) {
    Lookup<Object> lookup = picket.lookup(removeNextKey(cursor));
    Preconditions.checkOutcome(lookup.fill(values[0]));
  }

  @Benchmark
  public void unchangedSince(KeyCursor cursor) {
    Preconditions.checkOutcome(picket.isUnchangedSince(keys[cursor.nextIndex()], picket.mark()));
  }

  @Benchmark
  public void fillSince(KeyCursor cursor) {
    int i = cursor.nextIndex();
    Preconditions.checkOutcome(picket.fill(keys[i], values[i], picket.mark()));
  }

  @Benchmark
  public Object inspect(KeyCursor cursor) {
    return picket.inspect(keys[cursor.nextIndex()]);
  }

  @Benchmark
  public void invalidateKey(KeyCursor cursor) {
    picket.beginInvalidation(Set.of(keys[cursor.nextIndex()])).close();
  }

  @Benchmark
  public void invalidateCache() {
    picket.beginInvalidation().close();
  }

  private Object removeNextKey(KeyCursor cursor) {
    Object key = keys[cursor.nextIndex()];
    Preconditions.checkOutcome(cache.remove(key));
    return key;
  }
}
