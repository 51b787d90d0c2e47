package dev.picket.bench.result;

/** The measured quantities. Times are in nanoseconds, sizes in bytes, and rates per second. */
public enum Metric {
  /** Elapsed time divided by the number of calls that all threads completed. */
  TIME,
  /** The {@link #TIME} of the call that a case is compared with. */
  BASELINE_TIME,
  ALLOCATED,
  HEAP,
  READS,
  STALE_READS,
  FIRST_GET,
  FIRST_PUT,
  IDLE_COMMANDS,
  /** Redis's CPU time per second with no writes. */
  IDLE_CPU,
  CONCURRENT_RATE,
  CONCURRENT_COMMANDS,
  CONCURRENT_CPU,
  HOT_KEY_RATE,
  HOT_KEY_MEDIAN,
  HOT_KEY_P99,
  CALL_RATE,
  LOADS_PER_THOUSAND_CALLS,
  REDIS_CPU_PER_CALL,
  /** A rate or a CPU time without the case's condition, with it, and the ratio of the two. */
  PUT_BASELINE,
  PUT_MEASURED,
  PUT_RATIO,
  LOAD_BASELINE,
  LOAD_MEASURED,
  LOAD_RATIO,
  /** Redis's CPU time for a put while several threads on several instances write. */
  CONCURRENT_CPU_BASELINE,
  /** The two baselines with a namespace of one partition on each shard. */
  PUT_SPREAD_BASELINE,
  CONCURRENT_CPU_SPREAD_BASELINE,
  /** The busiest primary's fraction of all primaries' CPU time. */
  MAX_SHARD_SHARE,
  PUT_REDIS_ROUND_TRIPS,
  PUT_CQL_ROUND_TRIPS,
  REMOVE_REDIS_ROUND_TRIPS,
  REMOVE_CQL_ROUND_TRIPS,
  LOAD_REDIS_ROUND_TRIPS,
  LOAD_CQL_ROUND_TRIPS,
  SOAK_DURATION,
  NEW_KEY_RATE,
  /** Peak sizes in the middle and the last third of a soak. */
  DIRECTORY_MIDDLE_PEAK,
  DIRECTORY_LAST_PEAK,
  USED_MEMORY_MIDDLE_PEAK,
  USED_MEMORY_LAST_PEAK
}
