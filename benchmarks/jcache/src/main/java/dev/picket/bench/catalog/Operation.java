package dev.picket.bench.catalog;

import dev.picket.bench.workload.CacheSpec.Feature;
import java.util.Locale;

/** One timed call, or a pair where the second undoes the first. */
public enum Operation {
  HIT("get", "hit"),
  COLD_GET("get", "cold `get`", Feature.COLD),
  MIX("mix", "99:1 mix"),
  PUT("put", "`put`"),
  INVOKE("invoke", "`invoke`"),
  GET_ALL("getAll", "`getAll` of 100 hits"),
  COLD_GET_ALL("getAll", "cold `getAll` of 100", Feature.COLD),
  PUT_ALL("putAll", "`putAll` of 100"),
  REMOVE_PRESENT("removePresent", "`remove`"),
  CLOCK("clock", "`System.nanoTime()`"),

  MISS("miss", "`get` of an absent key"),
  CONTAINS_KEY("containsKey", "`containsKey`"),
  RESIZE("resize", "`put` of a longer value + `put`"),
  GET_AND_PUT("getAndPut", "`getAndPut`"),
  PUT_IF_ABSENT_PRESENT("putIfAbsentPresent", "`putIfAbsent` of a present key"),
  REPLACE("replace", "`replace(k, v)`"),
  REPLACE_IF_EQUAL("replaceIfEqual", "`replace(k, old, new)`"),
  GET_AND_REPLACE("getAndReplace", "`getAndReplace`"),
  REMOVE("remove", "`remove(k)` + `putIfAbsent`"),
  REMOVE_IF_EQUAL("removeIfEqual", "`remove(k, v)` + `put`"),
  GET_AND_REMOVE("getAndRemove", "`getAndRemove` + `put`"),
  REMOVE_KEYS("removeKeys", "`putAll` + `removeAll(keys)` of 100"),
  REMOVE_ALL("removeAll", "`putAll` of 100 + `removeAll()`"),
  CLEAR("clear", "`putAll` of 100 + `clear`"),
  INVOKE_ALL("invokeAll", "`invokeAll` of 100"),
  ITERATE("iterate", "`iterator` over 1,000"),
  READ_THROUGH("readThrough", "`remove` + read-through `get`", Feature.LOADER),
  LOAD_ALL("loadAll", "`loadAll` of 100", Feature.LOADER),
  PUT_WITH_LISTENER("put", "`put` with a synchronous listener", Feature.LISTENER),
  REGISTER("register", "register + deregister a listener", Feature.REGISTRATIONS),
  DESCRIBE("describe", "`getName` + `getCacheManager` + `getConfiguration` + `isClosed`"),
  CREATE("create", "`createCache` + `close`"),

  LOADER_HIT("loaderHit", "`get(k, loader)` hit"),
  UNWRAP("unwrap", "`unwrap(PicketCache.class)`"),
  LOADER_MISS("loaderMiss", "`remove` + `get(k, loader)`"),
  LOOKUP_HIT("lookupHit", "`lookup` hit"),
  LOOKUP_FILL("lookupFill", "`remove` + `lookup` + `fill`"),
  UNCHANGED_SINCE("unchangedSince", "`mark` + `isUnchangedSince`"),
  FILL_SINCE("fillSince", "`mark` + `fill`"),
  INSPECT("inspect", "`inspect`"),
  INVALIDATE_KEY("invalidateKey", "`beginInvalidation(key)` + `close`"),
  INVALIDATE_CACHE("invalidateCache", "`beginInvalidation()` + `close`");

  /** The name of the JMH method in the provider's benchmark class. */
  public final String method;

  final String label;
  final Feature requiredFeature;

  Operation(String method, String label) {
    this(method, label, Feature.NONE);
  }

  Operation(String method, String label, Feature requiredFeature) {
    this.method = method;
    this.label = label;
    this.requiredFeature = requiredFeature;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean isPicketOnly() {
    return compareTo(LOADER_HIT) >= 0;
  }
}
