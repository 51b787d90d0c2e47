package dev.picket.bench.catalog;

import java.util.List;

/** The parts of the service section, in execution order, with their default instance counts. */
public enum ServicePart {
  ROUND_TRIPS("round-trips", "sequential round trips", 4),
  SOAK("soak", "soak", 2),
  INVALIDATION("invalidation", "an open invalidation of 10,000 keys", 12),
  SLOW_PEER("peer/slow", "a peer 100 ms from Redis", 1),
  PAUSED_PEER("peer/paused", "a peer that pauses", 1),
  CRASHING_PEER("peer/crashing", "a peer in a crash loop", 1),
  REDIS_CPU("redis-cpu", "Redis CPU", 16),
  CLUSTER("cluster", "Redis Cluster", 16),
  ZIPF("read-through/zipf", "20,000 keys", 1, 4, 16),
  STEADY_STATE("read-through/steady", "20,000 keys, steady state", 16),
  LARGE_KEY_SET("read-through/large", "200,000 keys", 16),
  LATENCY("read-through/latency", "20,000 keys, with network latency", 16),
  TRACE("read-through/trace", "recorded trace", 16);

  /** The number of keys that {@link #SOAK} adds each second. */
  public static final int SOAK_KEYS_PER_SECOND = 5000;

  final String id;
  final String label;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  final List<Integer> defaultInstanceCounts;

  ServicePart(String id, String label, Integer... defaultInstanceCounts) {
    this.id = id;
    this.label = label;
    this.defaultInstanceCounts = List.of(defaultInstanceCounts);
  }

  /** Whether the part runs the read-through service, on Picket and the other shared providers. */
  public boolean isReadThrough() {
    return id.startsWith("read-through/");
  }
}
