package dev.picket.testkit;

import static dev.picket.testkit.RedisServer.ADMIN;
import static dev.picket.testkit.support.Polling.await;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.picket.testkit.support.Ports;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A Redis Cluster that starts with three primaries, each with a third of the slots. */
public final class RedisCluster implements AutoCloseable {
  private static final int NODE_COUNT = 3;
  private static final int SLOT_COUNT = 16_384;
  private static final int SLOTS_PER_NODE = Math.ceilDiv(SLOT_COUNT, NODE_COUNT);

  /** Redis 8.12 starts a cluster without TLS only with this off. The bus is on loopback. */
  private static final String BUS_PROTECTION = "cluster-bus-port-protected-mode";

  /** A server that lacks a directive does not start with it. */
  private static final boolean HAS_BUS_PROTECTION = supportsDirective(BUS_PROTECTION);

  private final List<RedisServer> nodes = new CopyOnWriteArrayList<>();

  private final RedisServer.Builder options;

  private RedisCluster(RedisServer.Builder options) {
    this.options = HAS_BUS_PROTECTION ? options.copy().config(BUS_PROTECTION, "no") : options;
  }

  private static boolean supportsDirective(String directive) {
    try (RedisServer server = RedisServer.start()) {
      return !List.of().equals(server.execute("CONFIG", "GET", directive));
    }
  }

  public static RedisCluster start() {
    return start(RedisServer.builder());
  }

  /** Starts a cluster whose nodes have the credentials, TLS and other options of {@code node}. */
  public static RedisCluster start(RedisServer.Builder node) {
    return startOrClose(new RedisCluster(node), RedisCluster::startPrimaries);
  }

  /**
   * Starts a cluster in which each primary has a replica. A primary that is silent for 3 s is
   * replaced, and meanwhile the other shards keep serving.
   */
  public static RedisCluster startWithReplicas() {
    var options =
        RedisServer.builder()
            .config("cluster-node-timeout", "3000")
            .config("cluster-require-full-coverage", "no")
            .config("cluster-replica-validity-factor", "0")
            .config("cluster-allow-replica-migration", "no");
    return startOrClose(
        new RedisCluster(options),
        cluster -> {
          cluster.startPrimaries();
          cluster.startReplicas();
        });
  }

  private static RedisCluster startOrClose(RedisCluster cluster, Consumer<RedisCluster> starter) {
    try {
      starter.accept(cluster);
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  private void startPrimaries() {
    for (int i = 0; i < NODE_COUNT; i++) {
      assignSlots(startNode(), i);
    }
    awaitConvergence();
  }

  private void startReplicas() {
    List<RedisServer> primaries = getNodes();
    List<RedisServer> replicas = primaries.stream().map(_ -> startNode()).toList();
    awaitConvergence();
    for (int i = 0; i < primaries.size(); i++) {
      replicas.get(i).execute("CLUSTER", "REPLICATE", getId(primaries.get(i)));
    }
    awaitReplicas();
  }

  private RedisServer startNode() {
    String busPort = Integer.toString(Ports.reserve());
    RedisServer node =
        options.copy().config("cluster-enabled", "yes").config("cluster-port", busPort).start();
    for (RedisServer earlier : nodes) {
      earlier.execute("CLUSTER", "MEET", "127.0.0.1", Integer.toString(node.getPort()), busPort);
    }
    nodes.add(node);
    return node;
  }

  /** Adds a primary that has no slots yet. */
  public RedisServer addPrimary() {
    RedisServer node = startNode();
    awaitConvergence();
    await("every node to know the new one")
        .until(() -> nodes.stream().allMatch(other -> describeNodes(other).contains(getId(node))));
    return node;
  }

  /** Returns the nodes that are primaries, all of which must be running. */
  public List<RedisServer> getPrimaries() {
    return nodes.stream().filter(node -> node.getInfoField("role").equals("master")).toList();
  }

  /** Returns the primary that serves the slot of {@code key}. All nodes must be running. */
  public RedisServer getPrimary(String key) {
    int slot = JedisClusterCRC16.getSlot(key);
    for (Object item : (List<?>) requireNonNull(nodes.getFirst().execute("CLUSTER", "SLOTS"))) {
      List<?> range = (List<?>) item;
      if ((Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
        long port = (Long) ((List<?>) range.get(2)).get(1);
        return nodes.stream().filter(node -> node.getPort() == port).findAny().orElseThrow();
      }
    }
    throw new IllegalStateException("No node serves slot " + slot);
  }

  /** Returns the replica of {@code primary}. All nodes must be running. */
  public RedisServer getReplica(RedisServer primary) {
    String port = Integer.toString(primary.getPort());
    return nodes.stream()
        .filter(node -> node.getInfoField("master_port").equals(port))
        .findAny()
        .orElseThrow();
  }

  /** Kills {@code primary}, and returns its replica once that has been promoted. */
  public RedisServer killAndAwaitFailover(RedisServer primary) {
    RedisServer replica = getReplica(primary);
    primary.kill();
    await("the promotion of a replica").until(() -> replica.getInfoField("role").equals("master"));
    return replica;
  }

  /** Waits until every node knows three replicas, and these have synchronized. */
  public void awaitReplicas() {
    await("three synchronized replicas")
        .until(() ->
            nodes.stream()
                        .filter(node -> node.getInfoField("master_link_status").equals("up"))
                        .count()
                    == NODE_COUNT
                && nodes.stream()
                    .map(RedisCluster::describeNodes)
                    .allMatch(view ->
                        !view.contains("fail") && view.split("slave", -1).length == NODE_COUNT + 1)
                && nodes.stream().map(RedisCluster::describeSlotOwners).distinct().count() == 1);
    awaitConvergence();
  }

  private static String describeNodes(RedisServer node) {
    return String.valueOf(node.execute("CLUSTER", "NODES"));
  }

  private static String describeSlotOwners(RedisServer node) {
    return ((List<?>) requireNonNull(node.execute("CLUSTER", "SLOTS")))
        .stream().map(range -> ((List<?>) range).subList(0, 3).toString()).collect(joining());
  }

  private static String getId(RedisServer node) {
    return String.valueOf(node.execute("CLUSTER", "MYID"));
  }

  private static void assignSlots(RedisServer node, int rangeIndex) {
    int first = rangeIndex * SLOTS_PER_NODE;
    int last = Math.min(first + SLOTS_PER_NODE, SLOT_COUNT) - 1;
    node.execute("CLUSTER", "ADDSLOTSRANGE", Integer.toString(first), Integer.toString(last));
  }

  public List<RedisServer> getNodes() {
    return List.copyOf(nodes);
  }

  /** Returns the nodes' addresses as {@code host:port,host:port,host:port}. */
  public String getAddresses() {
    return nodes.stream().map(node -> Ports.formatAddress(node.getAddress())).collect(joining(","));
  }

  /** Returns a {@code redis-cluster://} URL without credentials. */
  public String getUrl() {
    return "redis-cluster://" + getAddresses();
  }

  /** Returns the node to which the slot of {@code key} was assigned at start-up. */
  public RedisServer getInitialNode(String key) {
    return nodes.get(JedisClusterCRC16.getSlot(key) / SLOTS_PER_NODE);
  }

  /**
   * Migrates the slot of {@code key} to another node, as resharding does. Runs {@code
   * duringMigration} after the first key has moved.
   */
  public void moveSlot(String key, RedisServer from, RedisServer to, Runnable duringMigration) {
    String slot = Integer.toString(JedisClusterCRC16.getSlot(key));
    String target = getId(to);
    to.execute("CLUSTER", "SETSLOT", slot, "IMPORTING", getId(from));
    from.execute("CLUSTER", "SETSLOT", slot, "MIGRATING", target);
    migrateKeys(slot, 1, from, to);
    duringMigration.run();
    while (migrateKeys(slot, 1000, from, to)) {}
    to.execute("CLUSTER", "SETSLOT", slot, "NODE", target);
    for (RedisServer node : getPrimaries()) {
      node.execute("CLUSTER", "SETSLOT", slot, "NODE", target);
    }
  }

  private static boolean migrateKeys(String slot, int maxCount, RedisServer from, RedisServer to) {
    if (!(from.execute("CLUSTER", "GETKEYSINSLOT", slot, Integer.toString(maxCount))
            instanceof List<?> keys)
        || keys.isEmpty()) {
      return false;
    }
    String port = Integer.toString(to.getPort());
    var arguments =
        new ArrayList<>(
            List.of(
                "127.0.0.1",
                port,
                "",
                "0",
                "30000",
                "AUTH2",
                ADMIN.user(),
                ADMIN.password(),
                "KEYS"));
    keys.forEach(key -> arguments.add(String.valueOf(key)));
    from.execute("MIGRATE", arguments.toArray(String[]::new));
    return true;
  }

  /**
   * Creates the state after a failover during a partition: {@code isolated} still serves its
   * initial slots, while the other nodes assign them to the returned node. This lasts for a minute.
   */
  public RedisServer splitPrimaries(RedisServer isolated) {
    // Nodes resolve equal epochs by taking a higher one, and the claim of the highest epoch wins.
    await("distinct configuration epochs")
        .until(() -> nodes.stream().map(RedisCluster::getEpoch).distinct().count() == NODE_COUNT);
    await("the isolated node to have the highest configuration epoch")
        .until(() -> {
          isolated.execute("CLUSTER", "BUMPEPOCH");
          return nodes.stream().allMatch(node -> getEpoch(node) <= getEpoch(isolated));
        });
    List<RedisServer> majority = nodes.stream().filter(node -> !node.equals(isolated)).toList();
    String isolatedId = getId(isolated);
    majority.forEach(node -> node.execute("CLUSTER", "FORGET", isolatedId));
    assignSlots(majority.getFirst(), nodes.indexOf(isolated));
    awaitConvergence();
    return majority.getFirst();
  }

  private static long getEpoch(RedisServer node) {
    String info = String.valueOf(node.execute("CLUSTER", "INFO"));
    return Long.parseLong(info.replaceFirst("(?s).*cluster_my_epoch:(\\d+).*", "$1"));
  }

  /** Waits until every node serves requests. */
  public void awaitConvergence() {
    for (RedisServer node : nodes) {
      await("the Redis Cluster to form")
          .until(
              () -> String.valueOf(node.execute("CLUSTER", "INFO")).contains("cluster_state:ok"));
    }
  }

  @Override
  public void close() {
    nodes.forEach(RedisServer::close);
  }
}
