package dev.picket.bench.client;

import java.util.List;

/** A JCache provider in one mode, a Redis client with a near cache, or a baseline. */
public enum Provider {
  PICKET("picket", "Picket local"),
  CAFFEINE("caffeine", "Caffeine JCache"),
  CACHE2K("cache2k", "cache2k"),
  EHCACHE("ehcache", "Ehcache"),
  MEMORY_BASELINE("baseline", "baseline"),
  // These run before Cassandra starts, so that its compactions take no CPU from them.
  HAZELCAST("hazelcast", "Hazelcast", WorkerEnvironment.HAZELCAST),
  REDISSON("redisson", "Redisson", WorkerEnvironment.REDIS),
  LOCAL_CACHED_MAP("redisson-map", "RLocalCachedMap", WorkerEnvironment.REDIS),
  JEDIS("jedis", "Jedis client-side cache", WorkerEnvironment.REDIS),
  PICKET_REDIS("picket-redis", "Picket on Redis alone", WorkerEnvironment.REDIS),
  REDIS_BASELINE("baseline-redis", "baseline on Redis alone", WorkerEnvironment.REDIS),
  PICKET_SHARED("picket", "Picket shared", WorkerEnvironment.REDIS, WorkerEnvironment.CQL),
  PICKET_ROW_CACHE(
      "picket-row-cache",
      "Picket shared, with the row cache",
      WorkerEnvironment.REDIS,
      WorkerEnvironment.CQL),
  NETWORK_BASELINE("baseline", "baseline", WorkerEnvironment.REDIS, WorkerEnvironment.CQL),
  ROW_CACHE_BASELINE(
      "baseline-row-cache",
      "baseline, with a row cache",
      WorkerEnvironment.REDIS,
      WorkerEnvironment.CQL);

  public static final List<Provider> LOCAL_PEERS = List.of(CAFFEINE, CACHE2K, EHCACHE);
  public static final List<Provider> SHARED_PEERS = List.of(HAZELCAST, REDISSON);
  public static final List<Provider> LOCAL = List.of(PICKET, CAFFEINE, CACHE2K, EHCACHE);
  public static final List<Provider> SHARED = List.of(PICKET_SHARED, HAZELCAST, REDISSON);

  public static final List<Provider> REDIS_JCACHE = List.of(PICKET_REDIS, REDISSON);
  public static final List<Provider> REDIS =
      List.of(PICKET_REDIS, REDISSON, LOCAL_CACHED_MAP, JEDIS);

  /** The name on the command line. */
  public final String id;

  public final String label;

  /** The servers that the provider connects to. They determine Picket's mode. */
  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  public final List<WorkerEnvironment> servers;

  Provider(String id, String label, WorkerEnvironment... servers) {
    this.id = id;
    this.label = label;
    this.servers = List.of(servers);
  }

  public boolean isPicket() {
    return id.startsWith(PICKET.id);
  }

  public boolean isBaseline() {
    return id.startsWith(MEMORY_BASELINE.id);
  }

  /** Whether a hit returns a copy. {@code RLocalCachedMap} returns the instance that it caches. */
  public boolean isStoreByValue() {
    return this != LOCAL_CACHED_MAP;
  }

  public boolean usesNetwork() {
    return !servers.isEmpty();
  }

  public boolean usesCql() {
    return servers.contains(WorkerEnvironment.CQL);
  }
}
