package dev.picket.bench.catalog;

/** The number and duration of a case's warm-up and measurement iterations. */
public enum IterationPlan {
  MEMORY(5, 5, 300),
  NETWORK(3, 5, 400),
  /**
   * For calls to a server, where JIT compilation continues for seconds after a cache is created.
   */
  ROUND_TRIPS(10, 12, 500),
  /** For the section {@code redis}, whose service case has JIT-compiled the client. */
  REDIS(6, 5, 400),
  /** One sample of an interleaved run. */
  INTERLEAVED(2, 2, 400),
  /** Samples that alternate with those of a baseline. */
  FEATURES(6, 10, 100),
  SHORT(4, 4, 100),
  /** For more threads than cores: each thread must be scheduled many times per iteration. */
  OVERSUBSCRIBED(2, 4, 500),
  /** Unrecorded calls that JIT-compile a network client and its servers. */
  JIT_WARMUP(0, 1, 5000),
  SMOKE(0, 3, 10);

  public final int warmupIterations;
  public final int iterations;
  public final int iterationMillis;

  IterationPlan(int warmupIterations, int iterations, int iterationMillis) {
    this.warmupIterations = warmupIterations;
    this.iterations = iterations;
    this.iterationMillis = iterationMillis;
  }
}
