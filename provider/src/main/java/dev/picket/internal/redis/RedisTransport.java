package dev.picket.internal.redis;

import dev.picket.internal.config.RedisSettings;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.util.TaskExecutor;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Finds the primaries of a Redis deployment, and creates and owns the connections to them. */
public final class RedisTransport implements AutoCloseable {
  public static final int SLOT_COUNT = 16_384;

  /** Outside a cluster, denotes whichever server is the primary when a connection opens. */
  private static final String ONLY_PRIMARY = "";

  private final RedisSettings settings;
  final PrimaryResolver resolver;
  private final Connector connector;
  private final Executor executor;
  private final Set<RedisConnection> connections = ConcurrentHashMap.newKeySet();

  public RedisTransport(RedisSettings settings, TaskExecutor executor) {
    this.settings = settings;
    this.executor = executor;
    connector = new Connector(settings, executor);
    resolver = new PrimaryResolver(settings, connector);
  }

  public static int getSlot(String key) {
    return JedisClusterCRC16.getSlot(key);
  }

  /**
   * Returns a function from a slot to the address of its primary, or to null if it has none.
   *
   * @throws RedisException if no node of the cluster replies
   */
  public IntFunction<@Nullable String> findPrimaries() {
    if (settings.topology() != RedisTopology.CLUSTER) {
      return _ -> ONLY_PRIMARY;
    }
    try {
      Topology topology = resolver.resolveTopology();
      return slot -> Objects.toString(topology.findPrimary(slot), null);
    } catch (JedisException e) {
      throw new RedisException(e);
    }
  }

  /**
   * Makes {@link #findPrimaries} query another seed node first, after its last result has failed.
   */
  public void rotateSeedNodes() {
    if (settings.topology() == RedisTopology.CLUSTER) {
      resolver.rotateSeedNodes();
    }
  }

  /** Returns a connection to a result of {@link #findPrimaries}. It opens on first use. */
  public RedisConnection createConnection(String address) {
    var connection = new RedisConnection(resolver, address, connections::remove);
    connections.add(connection);
    return connection;
  }

  public PrimaryQuorum createQuorum() {
    return new PrimaryQuorum(resolver, executor);
  }

  /**
   * Aborts the connections to any server but the primary that a sentinel reports: a replaced
   * primary accepts writes until the sentinels reconfigure it. Only one thread may call this.
   */
  public void pollSentinel() {
    try {
      HostAndPort primary = resolver.pollSentinel();
      connections.forEach(connection -> connection.abortUnlessConnectedTo(primary));
    } catch (JedisException _) {
      // No failover can occur while the sentinels are down.
    }
  }

  @Override
  public void close() {
    connections.forEach(RedisConnection::close);
    resolver.closeSentinelConnection();
    connector.close();
  }
}
