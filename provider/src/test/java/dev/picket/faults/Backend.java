package dev.picket.faults;

import dev.picket.testkit.CqlRing;
import dev.picket.testkit.CqlServer;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import java.util.Properties;

/** The servers of one fault run. Faults may kill or reconfigure them. */
sealed interface Backend extends AutoCloseable {
  Servers getServers();

  default Properties createSettings(String namespace) {
    return getServers().settings(namespace);
  }

  /** Returns the settings of a worker that connects without proxies. */
  default Properties createWorkerSettings(String namespace, int slotIndex) {
    return createSettings(namespace);
  }

  @Override
  void close();

  /** Servers to which each worker connects through its own pair of fault proxies. */
  sealed interface Proxied extends Backend {
    RedisServer redis();
  }

  record DedicatedRedis(RedisServer redis) implements Proxied {
    @Override
    public Servers getServers() {
      return Servers.shared().withRedis(redis);
    }

    @Override
    public void close() {
      redis.close();
    }
  }

  record DedicatedRedisAndCql(RedisServer redis, CqlServer cql) implements Proxied {
    @Override
    public Servers getServers() {
      return Servers.of(redis, cql);
    }

    @Override
    public void close() {
      redis.close();
      cql.close();
    }
  }

  record RedisAlone(RedisServer redis) implements Proxied {
    @Override
    public Servers getServers() {
      return Servers.redisAlone(redis.getUrl());
    }

    @Override
    public void close() {
      redis.close();
    }
  }

  /** A Redis primary and its replica, which the workers discover through sentinels. */
  sealed interface UnderSentinel extends Backend {
    SentinelGroup group();

    @Override
    default void close() {
      group().close();
    }
  }

  record SentinelRedisAlone(SentinelGroup group) implements UnderSentinel {
    @Override
    public Servers getServers() {
      return Servers.redisAlone(group.getUrl(0));
    }

    /** Each worker queries another sentinel first, so that they can find different primaries. */
    @Override
    public Properties createWorkerSettings(String namespace, int slotIndex) {
      return Servers.redisAlone(group.getUrl(slotIndex)).settings(namespace);
    }
  }

  record SentinelRedis(SentinelGroup group) implements UnderSentinel {
    @Override
    public Servers getServers() {
      return new Servers(
          group.getUrl(0), Servers.shared().contactPoints(), Servers.shared().datacenter());
    }
  }

  /** A Redis Cluster with replicas. {@code rows} has the CQL server, or none for Redis alone. */
  record Clustered(RedisCluster cluster, Servers rows) implements Backend {
    @Override
    public Servers getServers() {
      return new Servers(cluster.getUrl(), rows.contactPoints(), rows.datacenter());
    }

    @Override
    public void close() {
      cluster.close();
    }
  }

  record MultiNodeCql(RedisServer redis, CqlRing ring) implements Backend {
    @Override
    public Servers getServers() {
      return new Servers(redis.getUrl(), ring.getContactPoints(), CqlServer.DATACENTER);
    }

    @Override
    public Properties createSettings(String namespace) {
      Properties settings = getServers().settings(namespace);
      settings.setProperty("picket.scylla.replication-factor", "3");
      return settings;
    }

    @Override
    public void close() {
      redis.close();
      ring.close();
    }
  }
}
