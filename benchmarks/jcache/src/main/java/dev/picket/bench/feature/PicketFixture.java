package dev.picket.bench.feature;

import static dev.picket.bench.feature.Calls.IN_FLIGHT_COUNT;
import static dev.picket.bench.feature.Calls.KEYS;
import static dev.picket.bench.feature.Calls.SMALL_VALUE;

import dev.picket.AsyncPicketCache;
import dev.picket.EntryOptions;
import dev.picket.PicketCache;
import dev.picket.bench.catalog.FeatureCase;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.feature.Calls.Pair;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Picket's calls. A hit returns a string, which is not copied, so that nothing hides an overhead.
 */
final class PicketFixture implements Fixture {
  private final CacheClient client;
  private final List<PicketCache<Object, Object>> caches = new ArrayList<>();

  PicketFixture(CacheClient client) {
    this.client = client;
  }

  @Override
  public Pair prepareCalls(FeatureCase feature) {
    return switch (feature) {
      case TAGGED_HIT -> prepareTaggedHits();
      case PUT_WITH_TTL -> preparePutsWithTtl();
      case BULK_LOAD, BULK_LOAD_BESIDE_PUT_ALL -> prepareBulkLoads(feature);
      case ASYNC_HIT -> prepareAsyncHits();
      case ASYNC_PUT -> prepareAsyncPuts(1);
      case CONCURRENT_ASYNC_PUT -> prepareAsyncPuts(IN_FLIGHT_COUNT);
      case ASYNC_COLD_GET -> prepareColdGets(1);
      case CONCURRENT_ASYNC_COLD_GET -> prepareColdGets(IN_FLIGHT_COUNT);
      case INVALIDATE_SMALL_TAG, INVALIDATE_LARGE_TAG ->
          throw new IllegalArgumentException(feature + " is an InvalidationScenario");
    };
  }

  private Pair prepareTaggedHits() {
    var tagged = openCache(CacheSpec.of(ValueKind.STRING));
    var untagged = openCache(CacheSpec.of(ValueKind.STRING));
    for (int index = 0; index < KEYS.size(); index++) {
      var options =
          EntryOptions.defaults().withTags("tenant:" + index % 10, "group:" + index % 101);
      tagged.put(KEYS.get(index), ValueKind.STRING.createValue(index), options);
      untagged.put(KEYS.get(index), ValueKind.STRING.createValue(index));
    }
    return new Pair(readAll(tagged), readAll(untagged));
  }

  /** Has its own loop, since a call through an interface would be a large part of a hit's time. */
  private static IntSupplier readAll(PicketCache<Object, Object> cache) {
    return () -> {
      for (String key : KEYS) {
        Calls.checkHit(cache.get(key));
      }
      return KEYS.size();
    };
  }

  private Pair prepareAsyncHits() {
    var cache = openCache(CacheSpec.of(ValueKind.STRING));
    cache.putAll(Calls.createStrings());
    AsyncPicketCache<Object, Object> async = cache.async();
    IntSupplier asyncHits =
        () -> {
          for (String key : KEYS) {
            Calls.checkHit(async.get(key).join());
          }
          return KEYS.size();
        };
    return new Pair(asyncHits, readAll(cache));
  }

  private Pair preparePutsWithTtl() {
    var withTtl = openCache(CacheSpec.of(ValueKind.SMALL));
    var plain = openCache(CacheSpec.of(ValueKind.SMALL));
    var options = EntryOptions.defaults().withHardTtl(Calls.ENTRY_TTL);
    return new Pair(
        Calls.callEach(key -> withTtl.put(key, SMALL_VALUE, options)),
        Calls.callEach(key -> plain.put(key, SMALL_VALUE)));
  }

  private Pair prepareBulkLoads(FeatureCase feature) {
    var cache = openCache(CacheSpec.of(ValueKind.SMALL));
    return new Pair(
        Calls.loadNewKeys(keys -> cache.getAll(keys, Calls::createSmallValues).size()),
        feature == FeatureCase.BULK_LOAD
            ? Calls.loadNewKeysSingly(key -> cache.get(key, _ -> SMALL_VALUE))
            : Calls.getAndPutNewKeys(cache::getAll, cache::putAll));
  }

  private Pair prepareAsyncPuts(int inFlightCount) {
    var cache = openCache(CacheSpec.of(ValueKind.SMALL));
    AsyncPicketCache<Object, Object> async = cache.async();
    return new Pair(
        Calls.callAsync(inFlightCount, key -> async.put(key, SMALL_VALUE), _ -> {}),
        Calls.callEach(key -> cache.put(key, SMALL_VALUE)));
  }

  private Pair prepareColdGets(int inFlightCount) {
    var cache = openCache(CacheSpec.of(ValueKind.SMALL).with(CacheSpec.Feature.COLD));
    cache.putAll(Calls.createSmallValues(KEYS));
    AsyncPicketCache<Object, Object> async = cache.async();
    return new Pair(
        Calls.callAsync(inFlightCount, async::get, Calls::checkHit),
        Calls.callEach(key -> Calls.checkHit(cache.get(key))));
  }

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  private PicketCache<Object, Object> openCache(CacheSpec spec) {
    caches.add(client.openCache(CacheClient.createCacheName(spec), spec).unwrap(PicketCache.class));
    return caches.getLast();
  }

  @Override
  public void close() {
    caches.forEach(client::destroyCache);
  }
}
