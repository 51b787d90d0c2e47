package dev.picket.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.picket.internal.config.RedisSettings;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Finds the primaries through the sentinels or the nodes of a cluster, and connects to them.
 *
 * <p>Jedis's connection providers cannot replace this class. They keep using a primary that a
 * partitioned sentinel or cluster node reports, and report a wrong sentinel password as an outage.
 */
final class PrimaryResolver {

  /** A sentinel's run ID, and the addresses of the other sentinels that it knows. */
  record SentinelGroup(String id, Set<HostAndPort> peers) {}

  private final RedisSettings settings;
  private final Connector connector;
  private final List<HostAndPort> configuredNodes;

  /** The sentinels or cluster nodes to query, in order. A lost update costs one attempt. */
  private volatile List<HostAndPort> seedNodes;

  private volatile @Nullable AddressedConnection sentinelConnection;

  PrimaryResolver(RedisSettings settings, Connector connector) {
    this.settings = settings;
    this.connector = connector;
    configuredNodes = connector.configuredNodes;
    seedNodes = configuredNodes;
  }

  /** {@code address} is a result of {@link RedisTransport#findPrimaries}. */
  AddressedConnection connect(String address) {
    return connector.connectToDataNode(
        switch (settings.topology()) {
          case SINGLE -> configuredNodes.getFirst();
          case SENTINEL -> requireNonNull(resolveTopology().findPrimary(0));
          case CLUSTER -> HostAndPort.from(address);
        });
  }

  /** Rotates {@code seedNodes}: a partitioned node keeps returning a former primary's address. */
  void rotateSeedNodes() {
    List<HostAndPort> rotated = new ArrayList<>(seedNodes);
    Collections.rotate(rotated, -1);
    seedNodes = rotated;
  }

  /** Returns the view of the first seed node that replies. */
  Topology resolveTopology() {
    List<JedisException> failures = new ArrayList<>();
    for (HostAndPort seedNode : seedNodes) {
      try (AddressedConnection node = connectForLookup(seedNode)) {
        Topology topology = queryTopology(node);
        preferSeedNode(node.address, topology.getClusterNodes());
        return topology;
      } catch (CredentialsUnavailableException e) {
        // Each other seed node would wait for the same source.
        throw e;
      } catch (JedisException e) {
        failures.add(e);
      }
    }
    // A configuration error takes precedence over another node's connection failure.
    throw failures.stream()
        .filter(RedisErrorClassifier::isPermanent)
        .findFirst()
        .orElse(failures.getFirst());
  }

  /** Queries the first seed node on a persistent connection. Only one thread may call this. */
  HostAndPort pollSentinel() {
    try {
      AddressedConnection sentinel = sentinelConnection;
      if (sentinel == null || !sentinel.address.equals(seedNodes.getFirst())) {
        closeSentinelConnection();
        sentinel = connectForLookup(seedNodes.getFirst());
        sentinelConnection = sentinel;
      }
      return querySentinel(sentinel);
    } catch (JedisException e) {
      closeSentinelConnection();
      rotateSeedNodes();
      throw e;
    }
  }

  void closeSentinelConnection() {
    if (sentinelConnection instanceof AddressedConnection sentinel) {
      sentinel.abort();
    }
    sentinelConnection = null;
  }

  AddressedConnection connectForLookup(HostAndPort address) {
    return connector.connectForLookup(address);
  }

  /** Returns the sentinels. In a cluster the voters are not configured. */
  Set<HostAndPort> getConfiguredVoters() {
    return settings.topology() == RedisTopology.SENTINEL ? Set.copyOf(configuredNodes) : Set.of();
  }

  Topology queryTopology(AddressedConnection node) {
    return settings.topology() == RedisTopology.SENTINEL
        ? Topology.ofPrimary(querySentinel(node))
        : queryClusterNode(node);
  }

  SentinelGroup querySentinelGroup(AddressedConnection sentinel) {
    var id = new String((byte[]) sentinel.execute(Command.SENTINEL, "myid"), UTF_8);
    Set<HostAndPort> peers = new HashSet<>();
    for (Object peer :
        (List<?>)
            sentinel.execute(
                Command.SENTINEL, "sentinels", String.valueOf(settings.masterName()))) {
      Map<String, String> fields = BuilderFactory.STRING_MAP.build(peer);
      peers.add(HostAndPort.from(fields.get("ip") + ":" + fields.get("port")));
    }
    return new SentinelGroup(id, peers);
  }

  private HostAndPort querySentinel(AddressedConnection sentinel) {
    String masterName = String.valueOf(settings.masterName());
    Object reply = sentinel.execute(Command.SENTINEL, "get-master-addr-by-name", masterName);
    if (reply == null) {
      throw new JedisException("The sentinels monitor no master named '" + masterName + "'");
    }

    var address = new ReplyReader(reply);
    return new HostAndPort(address.readString(), Integer.parseInt(address.readString()));
  }

  private Topology queryClusterNode(AddressedConnection node) {
    List<Topology.SlotRange> ranges = new ArrayList<>();
    for (Object item : (List<?>) node.execute(Command.CLUSTER, "SLOTS")) {
      List<?> range = (List<?>) item;
      List<HostAndPort> nodes =
          range.stream().skip(2).map(fields -> parseAddress((List<?>) fields, node)).toList();
      ranges.add(
          new Topology.SlotRange(
              (Long) range.get(0), (Long) range.get(1), nodes.getFirst(), nodes));
    }
    if (ranges.isEmpty()) {
      throw new JedisConnectionException(node.address + " knows no node that serves a slot");
    }
    return new Topology(ranges);
  }

  /** In a {@code CLUSTER SLOTS} reply, a null or empty host means that of {@code queriedNode}. */
  private static HostAndPort parseAddress(List<?> fields, AddressedConnection queriedNode) {
    String host = fields.getFirst() == null ? "" : new ReplyReader(fields).readString();
    return new HostAndPort(
        host.isEmpty() ? queriedNode.address.getHost() : host, ((Long) fields.get(1)).intValue());
  }

  /** The {@code clusterNodes} become seed nodes, since all configured nodes may be replaced. */
  private void preferSeedNode(HostAndPort seedNode, Set<HostAndPort> clusterNodes) {
    List<HostAndPort> nodes = new ArrayList<>(List.of(seedNode));
    nodes.addAll(
        Lists.filter(
            seedNodes, seed -> configuredNodes.contains(seed) || clusterNodes.contains(seed)));
    nodes.addAll(clusterNodes);
    seedNodes = nodes.stream().distinct().toList();
  }
}
