package dev.picket.faults;

import dev.picket.internal.cluster.RedisKeys;
import dev.picket.internal.util.Lists;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import java.util.List;

/**
 * The faults of a Redis Cluster. Each affects one random shard, and ends with all nodes running.
 */
final class ShardFaults {
  private static final int MOVED_SLOT_COUNT = 2;

  private ShardFaults() {}

  static void killPrimary(TestCluster workers) {
    RedisServer primary = pickPrimary(workers);
    getCluster(workers).killAndAwaitFailover(primary);
    workers.runFor(100, 500);
    primary.restart();
    getCluster(workers).awaitReplicas();
  }

  /** The primary resumes before or after its replica is promoted, with its connections open. */
  static void freezePrimary(TestCluster workers) {
    RedisServer primary = pickPrimary(workers);
    primary.freeze();
    workers.runFor(1500, 6500);
    primary.thaw();
    workers.runFor(1000, 1200);
    getCluster(workers).awaitReplicas();
  }

  static void takeOverShard(TestCluster workers) {
    RedisServer replica = getCluster(workers).getReplica(pickPrimary(workers));
    replica.execute("CLUSTER", "FAILOVER", "TAKEOVER");
    getCluster(workers).awaitReplicas();
  }

  static void flushShard(TestCluster workers) {
    pickPrimary(workers).execute("FLUSHALL");
  }

  static void moveSlots(TestCluster workers) {
    RedisCluster cluster = getCluster(workers);
    var keys = RedisKeys.create(workers.namespace, workers.partitionCount);
    for (int i = 0; i < MOVED_SLOT_COUNT; i++) {
      String key = keys.get(workers.random.nextInt(workers.partitionCount)).state;
      RedisServer source = cluster.getPrimary(key);
      List<RedisServer> others = Lists.filter(cluster.getPrimaries(), node -> !node.equals(source));
      cluster.moveSlot(
          key,
          source,
          others.get(workers.random.nextInt(others.size())),
          () -> workers.runFor(0, 800));
      cluster.awaitReplicas();
    }
  }

  private static RedisServer pickPrimary(TestCluster workers) {
    List<RedisServer> primaries = getCluster(workers).getPrimaries();
    return primaries.get(workers.random.nextInt(primaries.size()));
  }

  private static RedisCluster getCluster(TestCluster workers) {
    return ((Backend.Clustered) workers.backend).cluster();
  }
}
