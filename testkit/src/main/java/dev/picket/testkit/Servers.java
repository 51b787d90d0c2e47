package dev.picket.testkit;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.picket.testkit.support.CqlSessions;
import dev.picket.testkit.support.Ports;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.RedisClient;

/**
 * The addresses of a Redis and a CQL server, and the Picket settings that use them.
 *
 * @param contactPoints {@code host:port}, separated by commas; empty for Redis alone
 */
public record Servers(String redisUrl, String contactPoints, String datacenter) {
  // Not picket.test.*: Picket rejects unknown system properties with the prefix "picket.".
  static final String REDIS_URL = "PICKET_TEST_REDIS_URL";
  static final String CQL = "PICKET_TEST_CQL";
  static final String DATACENTER = "PICKET_TEST_DATACENTER";

  private static @Nullable Servers shared;
  private static @Nullable Servers sharedRedisAlone;
  private static @Nullable RedisCluster sharedCluster;

  /**
   * Returns the servers that all tests in this JVM share, each test in its own namespace. They
   * start at the first call and end with the JVM, unless the system properties or environment
   * variables {@code PICKET_TEST_REDIS_URL}, {@code PICKET_TEST_CQL} and optionally {@code
   * PICKET_TEST_DATACENTER} name running servers.
   */
  public static synchronized Servers shared() {
    if (shared == null) {
      shared = fromVariables(Servers::readVariable).orElseGet(Servers::start);
    }
    return shared;
  }

  /** Returns the Redis of {@link #shared} alone. This starts no CQL server. */
  public static synchronized Servers sharedRedisAlone() {
    if (sharedRedisAlone == null) {
      String url = readVariable(REDIS_URL);
      sharedRedisAlone = redisAlone(url == null ? RedisServer.start().getUrl() : url);
    }
    return sharedRedisAlone;
  }

  /** Returns the same CQL server, if any, with a Redis Cluster that all tests in this JVM share. */
  public Servers withSharedCluster() {
    return new Servers(getSharedCluster().getUrl(), contactPoints, datacenter);
  }

  private static synchronized RedisCluster getSharedCluster() {
    if (sharedCluster == null) {
      sharedCluster = RedisCluster.start();
    }
    return sharedCluster;
  }

  /** Returns servers whose settings have no contact points, so that Picket keeps rows in Redis. */
  public static Servers redisAlone(String redisUrl) {
    return new Servers(redisUrl, "", "");
  }

  public static Servers of(RedisServer redis, CqlServer cql) {
    return new Servers(redis.getUrl(), cql.getContactPoint(), CqlServer.DATACENTER);
  }

  /**
   * Returns the same CQL server with another Redis, for a test that injects faults only into Redis.
   */
  public Servers withRedis(RedisServer redis) {
    return new Servers(redis.getUrl(), contactPoints, datacenter);
  }

  public boolean hasCql() {
    return !contactPoints.isEmpty();
  }

  /** Returns Picket's settings for a new random namespace. */
  public Properties settings() {
    return settings("test-" + UUID.randomUUID());
  }

  /** Returns Picket's settings for {@code namespace}. The caller may modify them. */
  public Properties settings(String namespace) {
    var settings = new Properties();
    settings.setProperty("picket.namespace", namespace);
    settings.setProperty("picket.redis.url", redisUrl);
    if (hasCql()) {
      settings.setProperty("picket.scylla.contact-points", contactPoints);
      settings.setProperty("picket.scylla.local-datacenter", datacenter);
      settings.setProperty("picket.scylla.replication-factor", "1");
    }
    return settings;
  }

  /** Starts a proxy in front of each server, for one instance to use. */
  public ProxiedServers proxied() {
    return new ProxiedServers(this);
  }

  /** Opens a Redis client, which the caller closes. */
  public RedisClient openRedis() {
    return RedisClient.create(URI.create(redisUrl));
  }

  /** Opens a CQL session without authentication or TLS, which the caller closes. */
  public CqlSession openCql() {
    return CqlSessions.builder(datacenter).addContactPoints(getCqlAddresses()).build();
  }

  /** Omits the credentials of the Redis URL. */
  @Override
  public String toString() {
    String redis = "Redis at " + redisUrl.replaceFirst("//.*@", "//");
    return hasCql() ? redis + ", CQL at " + contactPoints : redis;
  }

  List<InetSocketAddress> getCqlAddresses() {
    return Arrays.stream(contactPoints.split(",", -1)).map(Ports::parseAddress).toList();
  }

  static Optional<Servers> fromVariables(Function<String, @Nullable String> variables) {
    String redisUrl = variables.apply(REDIS_URL);
    String cql = variables.apply(CQL);
    String datacenter = variables.apply(DATACENTER);
    if (redisUrl == null && cql == null) {
      return Optional.empty();
    }
    if (redisUrl == null || cql == null) {
      throw new IllegalStateException(
          "Set both %s and %s to use running servers, or neither to have them started"
              .formatted(REDIS_URL, CQL));
    }
    return Optional.of(
        new Servers(redisUrl, cql, datacenter == null ? CqlServer.DATACENTER : datacenter));
  }

  private static @Nullable String readVariable(String name) {
    return System.getProperty(name, System.getenv(name));
  }

  private static Servers start() {
    String contactPoint = CqlServer.builder().periodicSync().start().getContactPoint();
    return new Servers(sharedRedisAlone().redisUrl, contactPoint, CqlServer.DATACENTER);
  }

  /**
   * Starts both servers, prints the environment variables with their addresses, and runs until
   * killed.
   */
  public static void main(String[] args) throws InterruptedException {
    Servers servers = of(RedisServer.start(), CqlServer.builder().periodicSync().start());
    System.out.println("export " + REDIS_URL + "=" + servers.redisUrl);
    System.out.println("export " + CQL + "=" + servers.contactPoints);
    System.out.println("export " + DATACENTER + "=" + servers.datacenter);
    Thread.currentThread().join();
  }
}
