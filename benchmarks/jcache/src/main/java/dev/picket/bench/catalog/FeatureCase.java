package dev.picket.bench.catalog;

import dev.picket.bench.client.Provider;
import java.util.List;
import java.util.stream.Stream;

/** A call of one of Picket's extensions, and the baseline call that it is timed beside. */
public enum FeatureCase {
  TAGGED_HIT("tagged-hit", "hit with two tags", "hit with none", Providers.PICKET),
  INVALIDATE_SMALL_TAG(
      "invalidate-tag/1000", "`invalidateTag`, 1,000 entries", "`evictIf`", Providers.PICKET),
  INVALIDATE_LARGE_TAG(
      "invalidate-tag/100000", "`invalidateTag`, 100,000 entries", "`evictIf`", Providers.PICKET),
  PUT_WITH_TTL("put-with-ttl", "`put` with a TTL", "`put`", Providers.ALL),
  BULK_LOAD(
      "bulk-load/each",
      "`getAll(keys, loader)`, 100 misses",
      "100 of `get(key, loader)`",
      Providers.REDIS),
  BULK_LOAD_BESIDE_PUT_ALL(
      "bulk-load/put-all",
      "`getAll(keys, loader)`, 100 misses",
      "`getAll` and `putAll`",
      Providers.REDIS),
  ASYNC_HIT("async-hit", "asynchronous hit", "blocking hit", Providers.ALL),
  ASYNC_PUT("async-put/1", "asynchronous `put`", "blocking `put`", Providers.ALL),
  CONCURRENT_ASYNC_PUT(
      "async-put/50", "asynchronous `put`, 50 in flight", "blocking `put`", Providers.REDIS),
  ASYNC_COLD_GET(
      "async-cold-get/1", "asynchronous cold `get`", "blocking cold `get`", Providers.REDIS),
  CONCURRENT_ASYNC_COLD_GET(
      "async-cold-get/50",
      "asynchronous cold `get`, 50 in flight",
      "blocking cold `get`",
      Providers.REDIS);

  private static final class Providers {
    static final List<Provider> PICKET = List.of(Provider.PICKET, Provider.PICKET_REDIS);
    static final List<Provider> REDIS = Provider.REDIS_JCACHE;
    static final List<Provider> ALL =
        List.of(Provider.PICKET, Provider.PICKET_REDIS, Provider.REDISSON);
  }

  final String id;
  final String title;
  public final String baselineTitle;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<Provider> providers;

  FeatureCase(String id, String title, String baselineTitle, List<Provider> providers) {
    this.id = id;
    this.title = title;
    this.baselineTitle = baselineTitle;
    this.providers = providers;
  }

  static List<BenchmarkCase> createCases() {
    return Stream.of(values())
        .map(each ->
            new BenchmarkCase(
                CaseGroup.FEATURES, new MeasurementSpec.Feature(each), each.providers))
        .toList();
  }
}
