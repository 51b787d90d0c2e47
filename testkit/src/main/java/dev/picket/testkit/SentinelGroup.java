package dev.picket.testkit;

import static dev.picket.testkit.RedisServer.ADMIN;
import static dev.picket.testkit.support.Polling.await;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.picket.testkit.support.Ports;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisDataException;

/** A Redis primary, a replica and three sentinels, which mark a server as down after one second. */
public final class SentinelGroup implements AutoCloseable {
  /** The name under which the sentinels monitor the primary. */
  public static final String NAME = "picket";

  private final List<RedisServer> nodes = new ArrayList<>();
  private final List<RedisServer> sentinels = new ArrayList<>();

  private SentinelGroup() {}

  public static SentinelGroup start() {
    return start(RedisServer.builder(), RedisServer.builder());
  }

  /** Starts a group with credentials or TLS. TLS must be on for both kinds of server or neither. */
  public static SentinelGroup start(RedisServer.Builder node, RedisServer.Builder sentinel) {
    var group = new SentinelGroup();
    try {
      group.startServers(node, sentinel);
      return group;
    } catch (RuntimeException e) {
      group.close();
      throw e;
    }
  }

  private void startServers(RedisServer.Builder node, RedisServer.Builder sentinel) {
    RedisServer primary = node.start();
    nodes.add(primary);
    nodes.add(node.copy().replicaOf(primary).start());
    nodes.getLast().awaitReplication();
    RedisServer.Builder sentinelOptions =
        sentinel
            .copy()
            .sentinel()
            .config("sentinel", "sentinel-user", ADMIN.user())
            .config("sentinel", "sentinel-pass", ADMIN.password());
    for (int i = 0; i < 3; i++) {
      RedisServer started = sentinelOptions.start();
      sentinels.add(started);
      started.execute("SENTINEL", "DEBUG", "info-period", "500", "publish-period", "250");
      // A sentinel that is not scheduled for 2 s enters TILT mode, by default for 30 s.
      started.execute("SENTINEL", "DEBUG", "tilt-period", "1000");
      monitorPrimary(started, primary);
    }
    awaitConvergence();
  }

  private static void monitorPrimary(RedisServer sentinel, RedisServer primary) {
    String port = Integer.toString(primary.getPort());
    sentinel.execute("SENTINEL", "MONITOR", NAME, "127.0.0.1", port, "2");
    sentinel.execute(
        "SENTINEL", "SET", NAME, "auth-user", ADMIN.user(), "auth-pass", ADMIN.password());
    sentinel.execute(
        "SENTINEL", "SET", NAME, "down-after-milliseconds", "1000", "failover-timeout", "3000");
  }

  /**
   * Returns the primary according to a majority of the running sentinels. None of them may be
   * frozen.
   */
  public RedisServer getPrimary() {
    List<RedisServer> votes = getRunningSentinels().map(this::queryPrimary).toList();
    long votesForFirst = votes.stream().filter(nodes.getFirst()::equals).count();
    return 2 * votesForFirst > votes.size() ? nodes.getFirst() : nodes.getLast();
  }

  /**
   * Returns the server that is not the {@linkplain #getPrimary primary}, whether or not it is
   * running.
   */
  public RedisServer getReplica() {
    return getPrimary().equals(nodes.getFirst()) ? nodes.getLast() : nodes.getFirst();
  }

  public List<RedisServer> getSentinels() {
    return List.copyOf(sentinels);
  }

  /** Returns the sentinels' addresses as {@code host:port,host:port,host:port}. */
  public String getSentinelAddresses() {
    return sentinels.stream().map(s -> Ports.formatAddress(s.getAddress())).collect(joining(","));
  }

  /** Returns Picket's URL of the group, which lists the sentinel at {@code firstIndex} first. */
  public String getUrl(int firstIndex) {
    List<String> addresses = new ArrayList<>(List.of(getSentinelAddresses().split(",", -1)));
    Collections.rotate(addresses, -firstIndex);
    return "redis-sentinel://" + String.join(",", addresses) + "/" + NAME;
  }

  /**
   * Stops replication until the next failover. Fail over within ten seconds: sentinels do not
   * promote a replica that has been disconnected for longer.
   */
  public void stallReplication() {
    getReplica().execute("CONFIG", "SET", "masterauth", "wrong");
    getPrimary().execute("CLIENT", "KILL", "TYPE", "replica");
  }

  /**
   * Promotes the replica while the primary is running, and returns it. Both accept writes until the
   * sentinels demote the old primary.
   */
  public RedisServer failOver() {
    RedisServer oldPrimary = getPrimary();
    RedisServer sentinel = getRunningSentinels().findFirst().orElseThrow();
    await("a sentinel to begin the failover")
        .until(() -> {
          try {
            return "OK".equals(sentinel.execute("SENTINEL", "FAILOVER", NAME));
          } catch (JedisDataException _) {
            // The previous failover is still in progress, or the replica is not yet eligible.
            return false;
          }
        });
    return awaitFailoverFrom(oldPrimary);
  }

  /**
   * Waits until all running sentinels have replaced {@code oldPrimary}, and returns the new
   * primary.
   */
  public RedisServer awaitFailoverFrom(RedisServer oldPrimary) {
    await("a failover")
        .until(() -> getRunningSentinels().map(this::queryPrimary).noneMatch(oldPrimary::equals));
    RedisServer promoted = getPrimary();
    // Reverts stallReplication, in case this server becomes a replica again.
    promoted.execute("CONFIG", "SET", "masterauth", ADMIN.password());
    return promoted;
  }

  /**
   * Creates the state after a failover during a partition: {@code isolatedSentinel} names the old
   * primary, the other two name the promoted replica, and both servers accept writes. Returns a
   * task that ends the partition.
   */
  public Runnable splitPrimaries(RedisServer isolatedSentinel) {
    RedisServer oldPrimary = getPrimary();
    RedisServer promoted = getReplica();
    stopMonitoring();
    promoted.execute("REPLICAOF", "NO", "ONE");
    // A sentinel that discovered the promoted server as a replica would demote it.
    await("the replica to disconnect")
        .until(() -> oldPrimary.getInfoField("connected_slaves").equals("0"));
    sentinels.forEach(sentinel ->
        monitorPrimary(sentinel, sentinel.equals(isolatedSentinel) ? oldPrimary : promoted));
    return () -> {
      stopMonitoring();
      oldPrimary.execute("REPLICAOF", "127.0.0.1", Integer.toString(promoted.getPort()));
      sentinels.forEach(sentinel -> monitorPrimary(sentinel, promoted));
      awaitConvergence();
    };
  }

  private void stopMonitoring() {
    sentinels.forEach(sentinel -> sentinel.execute("SENTINEL", "REMOVE", NAME));
  }

  /** Waits until the replica is synchronized and the sentinels could fail over to it. */
  public void awaitConvergence() {
    // On a busy machine the sentinels may fail over spontaneously, so either node may be the
    // replica.
    nodes.forEach(node -> node.execute("CONFIG", "SET", "masterauth", ADMIN.password()));
    await("replication").until(() -> getReplica().getInfoField("master_link_status").equals("up"));
    await("the sentinels to discover the replica and each other")
        .until(() -> getRunningSentinels().allMatch(SentinelGroup::hasDiscoveredTopology));
  }

  private static boolean hasDiscoveredTopology(RedisServer sentinel) {
    return sentinel.getInfoField("master0").endsWith("slaves=1,sentinels=3")
        && String.valueOf(sentinel.execute("SENTINEL", "REPLICAS", NAME))
            .matches(".*flags, slave, .*master-link-status, ok, .*");
  }

  private Stream<RedisServer> getRunningSentinels() {
    return sentinels.stream().filter(RedisServer::isAlive);
  }

  private RedisServer queryPrimary(RedisServer sentinel) {
    var address =
        (List<?>) requireNonNull(sentinel.execute("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME));
    int port = Integer.parseInt(String.valueOf(address.getLast()));
    return nodes.stream().filter(node -> node.getPort() == port).findFirst().orElseThrow();
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    nodes.forEach(RedisServer::close);
  }
}
