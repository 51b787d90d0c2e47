package dev.picket.bench.feature;

import static dev.picket.bench.feature.Calls.IN_FLIGHT_COUNT;
import static dev.picket.bench.feature.Calls.KEYS;
import static dev.picket.bench.feature.Calls.SMALL_VALUE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.picket.bench.catalog.FeatureCase;
import dev.picket.bench.feature.Calls.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RMap;
import org.redisson.api.RMapCache;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.MapLoader;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.api.options.MapOptions;

/**
 * Redisson's calls: {@code RMapCache} for a TTL, {@code RLocalCachedMap} for hits, else {@code
 * RMap}.
 */
final class RedissonFixture implements Fixture {
  private static final class SmallValueLoader implements MapLoader<Object, Object> {
    @Override
    public Object load(Object key) {
      return SMALL_VALUE;
    }

    @Override
    public Iterable<Object> loadAllKeys() {
      return List.of();
    }
  }

  private final RedissonClient redisson;
  private final List<RMap<Object, Object>> maps = new ArrayList<>();

  RedissonFixture(RedissonClient redisson) {
    this.redisson = redisson;
  }

  @Override
  public Pair prepareCalls(FeatureCase feature) {
    return switch (feature) {
      case PUT_WITH_TTL -> preparePutsWithTtl();
      case BULK_LOAD, BULK_LOAD_BESIDE_PUT_ALL -> prepareBulkLoads(feature);
      case ASYNC_HIT -> prepareHits();
      case ASYNC_PUT -> prepareAsyncPuts(1);
      case CONCURRENT_ASYNC_PUT -> prepareAsyncPuts(IN_FLIGHT_COUNT);
      case ASYNC_COLD_GET -> prepareColdGets(1);
      case CONCURRENT_ASYNC_COLD_GET -> prepareColdGets(IN_FLIGHT_COUNT);
      case TAGGED_HIT, INVALIDATE_SMALL_TAG, INVALIDATE_LARGE_TAG ->
          throw new IllegalArgumentException("Redisson has no tags for " + feature);
    };
  }

  private Pair preparePutsWithTtl() {
    RMapCache<Object, Object> withTtl = openMap(redisson::getMapCache);
    RMap<Object, Object> plain = openMap(redisson::getMap);
    long ttlMillis = Calls.ENTRY_TTL.toMillis();
    return new Pair(
        Calls.callEach(key -> withTtl.fastPut(key, SMALL_VALUE, ttlMillis, MILLISECONDS)),
        Calls.callEach(key -> plain.fastPut(key, SMALL_VALUE)));
  }

  private Pair prepareBulkLoads(FeatureCase feature) {
    RMap<Object, Object> loading =
        openMap(name -> redisson.getMap(MapOptions.name(name).loader(new SmallValueLoader())));
    RMap<Object, Object> plain = openMap(redisson::getMap);
    return new Pair(
        Calls.loadNewKeys(keys -> loading.getAll(keys).size()),
        feature == FeatureCase.BULK_LOAD
            ? Calls.loadNewKeysSingly(loading::get)
            : Calls.getAndPutNewKeys(plain::getAll, plain::putAll));
  }

  private Pair prepareHits() {
    RMap<Object, Object> map =
        openMap(name -> redisson.getLocalCachedMap(LocalCachedMapOptions.name(name)));
    map.putAll(Calls.createStrings());
    return new Pair(
        readAll(key -> map.getAsync(key).toCompletableFuture().join()), readAll(map::get));
  }

  private static IntSupplier readAll(Function<Object, @Nullable Object> read) {
    return () -> {
      KEYS.forEach(key -> Calls.checkHit(read.apply(key)));
      return KEYS.size();
    };
  }

  private Pair prepareAsyncPuts(int inFlightCount) {
    RMap<Object, Object> map = openMap(redisson::getMap);
    return new Pair(
        Calls.callAsync(inFlightCount, key -> map.fastPutAsync(key, SMALL_VALUE), _ -> {}),
        Calls.callEach(key -> map.fastPut(key, SMALL_VALUE)));
  }

  private Pair prepareColdGets(int inFlightCount) {
    RMap<Object, Object> map = openMap(redisson::getMap);
    map.putAll(Calls.createSmallValues(KEYS));
    return new Pair(
        Calls.callAsync(inFlightCount, map::getAsync, Calls::checkHit),
        Calls.callEach(key -> Calls.checkHit(map.get(key))));
  }

  private <M extends RMap<Object, Object>> M openMap(Function<String, M> factory) {
    M map = factory.apply("feature-" + UUID.randomUUID());
    maps.add(map);
    return map;
  }

  @Override
  public void close() {
    maps.forEach(RMap::delete);
  }
}
