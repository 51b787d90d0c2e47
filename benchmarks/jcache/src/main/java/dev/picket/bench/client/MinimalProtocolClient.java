package dev.picket.bench.client;

import dev.picket.bench.workload.CacheSpec;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.util.JedisURIHelper;

/** One instance's connections for its {@link MinimalProtocolCache}s. */
final class MinimalProtocolClient implements CacheClient {
  final HostAndPort redisAddress;
  final String revokeSha;
  final String fillSha;

  /** If set, no row is read from CQL, even if Redis lacks it. */
  final boolean hasRowsInRedis;

  /** Null if the rows are only in Redis. */
  final @Nullable BaselineClient cql;

  private final RedisClient redis;
  private final CacheClient nearCaches = CacheClient.of(Provider.PICKET);
  private final List<Cache<Object, Object>> caches = new ArrayList<>();

  MinimalProtocolClient(Provider provider, Endpoints endpoints) {
    redisAddress =
        JedisURIHelper.getHostAndPort(URI.create(endpoints.get(WorkerEnvironment.REDIS)));
    redis = BaselineClient.connectRedis(endpoints);
    revokeSha = BaselineClient.loadScript(redis, "revoke.lua");
    fillSha = BaselineClient.loadScript(redis, "fill.lua");
    hasRowsInRedis = provider != Provider.NETWORK_BASELINE;
    cql = provider.usesCql() ? new BaselineClient(endpoints) : null;
  }

  Connection borrowConnection() {
    return redis.getPool().getResource();
  }

  void deleteKeys(String pattern) {
    JedisCacheClient.deleteKeys(redis, pattern);
  }

  @Override
  public Cache<Object, Object> openCache(String name, CacheSpec spec) {
    Cache<Object, Object> nearCache = nearCaches.openCache(name, CacheSpec.of(spec.value()));
    caches.add(new MinimalProtocolCache(this, name, spec, nearCache));
    return caches.getLast();
  }

  @Override
  public void destroyCache(Cache<Object, Object> cache) {
    cache.clear();
  }

  @Override
  public void close() {
    caches.forEach(Cache::close);
    nearCaches.close();
    redis.close();
    if (cql != null) {
      cql.close();
    }
  }
}
