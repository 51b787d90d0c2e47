package dev.picket.faults;

import static dev.picket.testkit.support.Polling.await;

import dev.picket.faults.TestCluster.WorkerSlot;
import dev.picket.races.RedisState;
import dev.picket.testkit.CqlServer;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.ManagedProcess;
import dev.picket.testkit.Match;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The injectable faults. Each is applied, lasts for a random duration, and is then cleared. */
enum Fault {
  INSTANCE_KILLED(Backend.Proxied.class, Fault::killInstance),
  INSTANCE_FROZEN(
      Backend.Proxied.class,
      cluster -> freezeProcess(cluster, cluster.pickWorker().jvm, 300, 2500)),
  /** Suspends a worker until its membership expires and the others recover its locks. */
  INSTANCE_FROZEN_PAST_MEMBER_TIMEOUT(
      Backend.Proxied.class,
      cluster -> freezeProcess(cluster, cluster.pickWorker().jvm, 10_500, 11_500)),
  REDIS_PARTITION(
      Backend.Proxied.class,
      cluster -> partitionNetwork(cluster, cluster.pickWorker().proxies.redis())),
  CQL_PARTITION(
      Backend.Proxied.class,
      cluster -> partitionNetwork(cluster, cluster.pickWorker().proxies.cql())),
  BULK_WRITE_DURING_REDIS_PARTITION(Backend.Proxied.class, Fault::failBulkWrite),
  LATE_ROW_WRITES(Backend.Proxied.class, Fault::delayRowWrites),
  MESSAGES_LOST(
      Backend.Proxied.class,
      cluster ->
          injectMessageFaults(
              cluster, slot -> slot.proxies.getProxies().getFirst(), FaultProxy::lose)),
  /**
   * Only for Redis, whose replies have request numbers. CQL reuses its stream IDs, so bytes that
   * are repeated within a connection, which TCP excludes, would answer another request.
   */
  MESSAGES_DUPLICATED(
      Backend.Proxied.class,
      cluster -> injectMessageFaults(cluster, slot -> slot.proxies.redis(), FaultProxy::duplicate)),
  SLOW_NETWORK(Backend.Proxied.class, Fault::addLatency),
  CLOCK_SKEWED(Backend.Proxied.class, Fault::skewClock),
  REDIS_KILLED(
      Backend.Proxied.class,
      cluster -> killAndRestart(cluster, getRedis(cluster), getRedis(cluster)::restart)),
  REDIS_FROZEN(
      Backend.Proxied.class, cluster -> freezeProcess(cluster, getRedis(cluster), 300, 3000)),
  REDIS_FLUSHED(Backend.Proxied.class, cluster -> getRedis(cluster).execute("FLUSHALL")),
  /** Flushes Redis while a worker that has a lease is partitioned from it. */
  REDIS_FLUSHED_DURING_PARTITION(Backend.Proxied.class, Fault::flushRedisDuringPartition),
  REDIS_ROLLED_BACK(Backend.Proxied.class, Fault::restartRedisFromSnapshot),
  /** Rolls Redis back without closing its connections, as in a failover behind a proxy. */
  REDIS_LOSES_LAST_WRITES(Backend.Proxied.class, Fault::loseLastWrites),
  REDIS_FULL(Backend.Proxied.class, cluster -> limitRedisMemory(cluster, "noeviction")),
  REDIS_EVICTS_FENCES(Backend.Proxied.class, cluster -> limitRedisMemory(cluster, "volatile-lru")),
  REDIS_EVICTS_ANY_KEY(
      Backend.Proxied.class, cluster -> limitRedisMemory(cluster, "allkeys-random")),
  REDIS_HAS_TWO_PRIMARIES(Backend.Proxied.class, Fault::createSplitBrain),
  DIRECTORY_LOST(Backend.Proxied.class, cluster -> deleteRandomKeys(cluster, "sharers:")),
  STREAMS_LOST(Backend.Proxied.class, cluster -> deleteRandomKeys(cluster, "inbox:", "acks:")),
  GENERATIONS_RETIRED(Backend.Proxied.class, Fault::retireGenerations),
  MEMBER_DROPPED(Backend.Proxied.class, Fault::dropMember),
  CQL_KILLED(
      Backend.DedicatedRedisAndCql.class,
      cluster -> killAndRestart(cluster, getCql(cluster), getCql(cluster)::restart)),
  CQL_FROZEN(
      Backend.DedicatedRedisAndCql.class,
      cluster -> freezeProcess(cluster, getCql(cluster), 500, 4500)),
  PRIMARY_KILLED_WITH_REPLICA_BEHIND(Backend.UnderSentinel.class, Fault::killPrimary),
  REPLICA_PROMOTED_WHILE_BEHIND(Backend.UnderSentinel.class, Fault::promoteReplica),
  /** One sentinel keeps naming the old primary, which still accepts writes. */
  SENTINELS_NAME_TWO_PRIMARIES(Backend.SentinelRedisAlone.class, Fault::splitSentinels),
  SHARD_PRIMARY_KILLED(Backend.Clustered.class, ShardFaults::killPrimary),
  SHARD_PRIMARY_FROZEN(Backend.Clustered.class, ShardFaults::freezePrimary),
  /** A replica takes over without an election, while its primary still accepts writes. */
  SHARD_TAKEN_OVER(Backend.Clustered.class, ShardFaults::takeOverShard),
  SHARD_FLUSHED(Backend.Clustered.class, ShardFaults::flushShard),
  SLOTS_MOVED(Backend.Clustered.class, ShardFaults::moveSlots),
  CQL_NODE_KILLED(Backend.MultiNodeCql.class, Fault::killCqlNode),
  CQL_NODE_FROZEN(
      Backend.MultiNodeCql.class,
      cluster -> freezeProcess(cluster, pickCqlNode(cluster), 1000, 5000));

  private final Class<? extends Backend> requiredBackend;

  @SuppressWarnings("ImmutableEnumChecker") // Lambdas that capture nothing.
  private final Consumer<TestCluster> action;

  Fault(Class<? extends Backend> requiredBackend, Consumer<TestCluster> action) {
    this.requiredBackend = requiredBackend;
    this.action = action;
  }

  static List<Fault> listSupportedBy(Backend backend) {
    return Stream.of(values())
        .filter(fault -> fault.requiredBackend.isInstance(backend))
        .filter(fault -> backend.getServers().hasCql() || !fault.requiresCql())
        .toList();
  }

  /** Without sentinels or a cluster, only the CQL server reveals a second primary. */
  private boolean requiresCql() {
    return this == CQL_PARTITION || this == LATE_ROW_WRITES || this == REDIS_HAS_TWO_PRIMARIES;
  }

  /** Returns true if this fault may turn acknowledged writes into misses with Redis alone. */
  boolean losesRedisRows() {
    return switch (this) {
      case REDIS_KILLED,
          REDIS_FLUSHED,
          REDIS_FLUSHED_DURING_PARTITION,
          REDIS_ROLLED_BACK,
          REDIS_LOSES_LAST_WRITES,
          REDIS_EVICTS_ANY_KEY,
          PRIMARY_KILLED_WITH_REPLICA_BEHIND,
          REPLICA_PROMOTED_WHILE_BEHIND,
          SENTINELS_NAME_TWO_PRIMARIES,
          SHARD_PRIMARY_KILLED,
          SHARD_PRIMARY_FROZEN,
          SHARD_TAKEN_OVER,
          SHARD_FLUSHED,
          SLOTS_MOVED ->
          true;
      default -> false;
    };
  }

  void inject(TestCluster cluster) {
    action.accept(cluster);
    if (losesRedisRows() && !cluster.backend.getServers().hasCql()) {
      cluster.recordRowLoss();
    }
  }

  private static RedisServer getRedis(TestCluster cluster) {
    return ((Backend.Proxied) cluster.backend).redis();
  }

  private static RedisState getState(TestCluster cluster) {
    return new RedisState(getRedis(cluster), cluster.namespace, cluster.partitionCount);
  }

  private static CqlServer getCql(TestCluster cluster) {
    return ((Backend.DedicatedRedisAndCql) cluster.backend).cql();
  }

  private static SentinelGroup getSentinelGroup(TestCluster cluster) {
    return ((Backend.UnderSentinel) cluster.backend).group();
  }

  private static CqlServer pickCqlNode(TestCluster cluster) {
    return ((Backend.MultiNodeCql) cluster.backend)
        .ring()
        .getNodes()
        .get(cluster.random.nextInt(3));
  }

  /** Adds latency before the kill, so that it interrupts writes at every protocol step. */
  private static void killInstance(TestCluster cluster) {
    WorkerSlot slot = cluster.pickWorker();
    slot.proxies.getProxies().forEach(proxy -> proxy.delay(Duration.ofMillis(10)));
    cluster.runFor(100, 300);
    slot.kill();
    slot.proxies.getProxies().forEach(FaultProxy::heal);
    slot.restart();
  }

  private static void freezeProcess(
      TestCluster cluster, ManagedProcess process, int minMillis, int maxMillis) {
    process.freeze();
    cluster.runFor(minMillis, maxMillis);
    process.thaw();
  }

  private static void killAndRestart(
      TestCluster cluster, ManagedProcess process, Runnable restart) {
    process.kill();
    cluster.runFor(100, 1500);
    restart.run();
  }

  private static void partitionNetwork(TestCluster cluster, FaultProxy proxy) {
    if (cluster.random.nextBoolean()) {
      proxy.cut();
    } else {
      proxy.blackhole();
    }
    cluster.runFor(300, 3500);
    proxy.heal();
  }

  /**
   * Delivers row writes after their writer has timed out and others have written the same keys. The
   * writer is suspended, so it cannot run recovery.
   */
  private static void delayRowWrites(TestCluster cluster) {
    WorkerSlot slot = cluster.pickWorkerWithLeases();
    slot.proxies.cql().delay(Duration.ofMillis(20));
    cluster.runFor(200, 300);
    slot.proxies.cql().blackhole();
    cluster.runFor(5000, 5500);
    slot.jvm.freeze();
    slot.proxies.cql().heal();
    cluster.runFor(100, 200);
    // Deleting the fences forces the workers to read their cached rows again.
    getState(cluster).findKeys("fence:").forEach(key -> getRedis(cluster).execute("DEL", key));
    cluster.runFor(300, 500);
    slot.jvm.thaw();
  }

  /**
   * Injects every fourth fault into the result of {@code selectProxy}, and the others for Redis.
   */
  private static void injectMessageFaults(
      TestCluster cluster,
      Function<WorkerSlot, FaultProxy> selectProxy,
      BiFunction<FaultProxy, Match, Trap> trapFactory) {
    for (int i = 0; i < 12; i++) {
      WorkerSlot slot = cluster.pickWorker();
      FaultProxy proxy = i % 4 == 3 ? selectProxy.apply(slot) : slot.proxies.redis();
      Match match = cluster.random.nextInt(3) == 0 ? Match.anyRequest() : Match.anyReply();
      try (Trap _ = trapFactory.apply(proxy, match)) {
        cluster.runFor(50, 100);
      }
    }
  }

  /** Adds latency, so that revocations arrive while row reads are in flight. */
  private static void addLatency(TestCluster cluster) {
    WorkerSlot slot = cluster.pickWorkerWithLeases();
    for (FaultProxy proxy : slot.proxies.getProxies()) {
      proxy.delay(Duration.ofMillis(cluster.random.nextInt(20, 60)));
      cluster.runFor(700, 1000);
      proxy.heal();
    }
  }

  private static void skewClock(TestCluster cluster) {
    WorkerSlot slot = cluster.pickWorker();
    long start = System.nanoTime();
    long skew = Duration.ofHours(1).toMillis();
    slot.skewClock(cluster.random.nextLong(-skew, skew));
    cluster.runFor(500, 1500);
    slot.skewClock(0);
    cluster.clockSkews.add(new Interval(start, System.nanoTime()));
  }

  private static void flushRedisDuringPartition(TestCluster cluster) {
    FaultProxy proxy = cluster.pickWorkerWithLeases().proxies.redis();
    proxy.blackhole();
    getRedis(cluster).execute("FLUSHALL");
    cluster.runFor(1200, 2000);
    proxy.heal();
  }

  private static void restartRedisFromSnapshot(TestCluster cluster) {
    getRedis(cluster).snapshot();
    cluster.runFor(200, 1000);
    getRedis(cluster).restart();
  }

  private static void loseLastWrites(TestCluster cluster) {
    Runnable rollback = getRedis(cluster).prepareRollback();
    cluster.runFor(200, 1000);
    rollback.run();
  }

  private static void failBulkWrite(TestCluster cluster) {
    WorkerSlot slot = cluster.pickWorker();
    slot.proxies.redis().cut();
    slot.putManyKeys();
    cluster.runFor(300, 1000);
    slot.proxies.redis().heal();
  }

  private static void limitRedisMemory(TestCluster cluster, String policy) {
    RedisServer redis = getRedis(cluster);
    long limit =
        Long.parseLong(redis.getInfoField("used_memory")) / 100 * cluster.random.nextInt(70, 100);
    redis.execute("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", "" + limit);
    cluster.runFor(500, 1500);
    redis.execute("CONFIG", "SET", "maxmemory", "0");
  }

  /**
   * Redirects one worker to a promoted replica with the same state, while the original primary
   * keeps serving the others.
   */
  private static void createSplitBrain(TestCluster cluster) {
    FaultProxy proxy = cluster.pickWorker().proxies.redis();
    try (RedisServer secondPrimary = RedisServer.builder().replicaOf(getRedis(cluster)).start()) {
      secondPrimary.awaitReplication();
      secondPrimary.execute("REPLICAOF", "NO", "ONE");
      proxy.redirect(secondPrimary.getAddress());
      cluster.runFor(1500, 5000);
      proxy.redirect(getRedis(cluster).getAddress());
    }
  }

  /** Repeatedly deletes about half of the keys with one of {@code prefixes}, as eviction would. */
  private static void deleteRandomKeys(TestCluster cluster, String... prefixes) {
    // With latency, a worker's streams have unread entries.
    FaultProxy proxy = cluster.pickWorkerWithLeases().proxies.redis();
    proxy.delay(Duration.ofMillis(20));
    // The number of keys varies between runs, and must not change the schedule of later faults.
    var random = new Random(cluster.random.nextLong());
    for (int i = 0; i < 8; i++) {
      Stream.of(prefixes)
          .flatMap(prefix -> getState(cluster).findKeys(prefix).stream())
          .filter(_ -> random.nextBoolean())
          .forEach(key -> getRedis(cluster).execute("DEL", key));
      cluster.runFor(50, 300);
    }
    proxy.heal();
  }

  /** Rotates the directory as fast as possible, while one worker learns of each rotation late. */
  private static void retireGenerations(TestCluster cluster) {
    cluster.awaitWritable();
    WorkerSlot reader = cluster.pickWorkerWithLeases();
    FaultProxy proxy = cluster.pickWorkerWithLeases().proxies.redis();
    proxy.delay(Duration.ofMillis(cluster.random.nextInt(20, 120)));
    Set<String> oldestGenerations = new HashSet<>();
    await("the deletion of three directory generations")
        .pollInterval(Duration.ofMillis(100))
        .until(() -> {
          reader.fillDirectoryGeneration();
          oldestGenerations.add(getState(cluster).getField("oldest_generation"));
          return oldestGenerations.size() > 3;
        });
    proxy.heal();
  }

  /**
   * Removes a partitioned worker from the members as soon as its lease has ended. After the full
   * member timeout, few of the keys in its memory would still be in use.
   */
  private static void dropMember(TestCluster cluster) {
    cluster.awaitWritable();
    FaultProxy proxy = cluster.pickWorkerWithLeases().proxies.redis();
    proxy.cut();
    cluster.runFor(100, 200);
    getState(cluster).dropMembersIdleDuring(() -> cluster.runFor(1200, 1300));
    cluster.runFor(500, 1000);
    proxy.heal();
  }

  private static void killPrimary(TestCluster cluster) {
    SentinelGroup group = getSentinelGroup(cluster);
    RedisServer oldPrimary = group.getPrimary();
    group.stallReplication();
    cluster.runFor(200, 800);
    oldPrimary.kill();
    group.awaitFailoverFrom(oldPrimary);
    oldPrimary.restart();
    group.awaitConvergence();
  }

  private static void promoteReplica(TestCluster cluster) {
    getSentinelGroup(cluster).stallReplication();
    cluster.runFor(200, 800);
    getSentinelGroup(cluster).failOver();
    getSentinelGroup(cluster).awaitConvergence();
  }

  private static void splitSentinels(TestCluster cluster) {
    SentinelGroup group = getSentinelGroup(cluster);
    Runnable endPartition =
        group.splitPrimaries(group.getSentinels().get(cluster.random.nextInt(3)));
    cluster.runFor(4000, 5500);
    endPartition.run();
  }

  private static void killCqlNode(TestCluster cluster) {
    CqlServer node = pickCqlNode(cluster);
    killAndRestart(cluster, node, node::restart);
    ((Backend.MultiNodeCql) cluster.backend).ring().awaitConvergence();
  }
}
