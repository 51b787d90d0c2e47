package dev.picket.testkit;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * One instance's pair of {@link FaultProxy} objects, for Redis and for CQL. The CQL server must be
 * a single node: the driver connects to the other nodes of a ring directly.
 */
public final class ProxiedServers implements AutoCloseable {
  private final FaultProxy redis;
  private final @Nullable FaultProxy cql;
  private final Servers servers;

  ProxiedServers(Servers direct) {
    if (direct.hasCql() && direct.getCqlAddresses().size() != 1) {
      throw new IllegalArgumentException(
          "A proxy needs a CQL server of one node, but got " + direct.contactPoints());
    }
    URI url = URI.create(direct.redisUrl());
    redis = FaultProxy.to(new InetSocketAddress(url.getHost(), url.getPort()));
    cql = direct.hasCql() ? FaultProxy.to(direct.getCqlAddresses().getFirst()) : null;
    servers =
        new Servers(
            direct.redisUrl().replace(url.getHost() + ":" + url.getPort(), redis.getHostAndPort()),
            cql == null ? "" : cql.getHostAndPort(),
            direct.datacenter());
  }

  public FaultProxy redis() {
    return redis;
  }

  public FaultProxy cql() {
    if (cql == null) {
      throw new IllegalStateException("There is no CQL proxy with Redis alone");
    }
    return cql;
  }

  /** Returns the proxy of the CQL server, unless Redis is alone, followed by that of Redis. */
  public List<FaultProxy> getProxies() {
    return cql == null ? List.of(redis) : List.of(cql, redis);
  }

  /** Returns the proxies' addresses. */
  public Servers getServers() {
    return servers;
  }

  /** Returns Picket's settings for {@code namespace}, with the proxies' addresses. */
  public Properties settings(String namespace) {
    return servers.settings(namespace);
  }

  @Override
  public void close() {
    getProxies().forEach(FaultProxy::close);
  }
}
