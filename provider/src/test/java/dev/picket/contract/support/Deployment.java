package dev.picket.contract.support;

import dev.picket.EntryReport.Tier;

/** The managers to which a test's two handles on a cache, {@code a} and {@code b}, belong. */
public enum Deployment {
  /** Both on one local manager. */
  LOCAL,
  /** Both on one shared manager. */
  SHARED,
  /** On two managers of one namespace. */
  TWO_INSTANCES,
  /** Like {@link #SHARED}, with rows in Redis. */
  REDIS_ALONE,
  /** Like {@link #TWO_INSTANCES}, with rows in Redis. */
  TWO_INSTANCES_REDIS_ALONE,
  /** Like {@link #TWO_INSTANCES}, with 16 partitions on a Redis Cluster, and the row cache. */
  CLUSTER,
  /** Like {@link #CLUSTER}, with rows in Redis. */
  CLUSTER_REDIS_ALONE;

  public boolean hasTwoInstances() {
    return this == TWO_INSTANCES || this == TWO_INSTANCES_REDIS_ALONE || usesCluster();
  }

  public boolean usesCluster() {
    return this == CLUSTER || this == CLUSTER_REDIS_ALONE;
  }

  /** Returns the tier that stores the entries. */
  public Tier getTier() {
    return switch (this) {
      case LOCAL -> Tier.MEMORY;
      case SHARED, TWO_INSTANCES, CLUSTER -> Tier.SCYLLA;
      case REDIS_ALONE, TWO_INSTANCES_REDIS_ALONE, CLUSTER_REDIS_ALONE -> Tier.REDIS;
    };
  }
}
