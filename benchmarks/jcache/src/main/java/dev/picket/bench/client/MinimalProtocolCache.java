package dev.picket.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.bench.workload.CacheSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.integration.CacheLoader;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/**
 * The service's baseline: a read-through near cache with only the steps that prevent a stale read
 * while nothing fails. It has no leases, epochs, load locks or checksums, its sharer directory is
 * unbounded, and its keys must be strings.
 */
final class MinimalProtocolCache extends CacheAdapter {
  /** A small integer, which Redis stores compactly in a set. */
  private static final AtomicInteger LAST_INSTANCE_ID = new AtomicInteger();

  private final MinimalProtocolClient client;
  private final String name;
  private final CacheLoader<Object, Object> loader;
  private final Cache<Object, Object> nearCache;
  private final String instanceId = Integer.toString(LAST_INSTANCE_ID.incrementAndGet());
  private final RevocationInbox inbox = new RevocationInbox();

  /** A fetched value enters {@code nearCache} only if no revocation has removed its placeholder. */
  private final Map<Object, Object> placeholders = new ConcurrentHashMap<>();

  MinimalProtocolCache(
      MinimalProtocolClient client, String name, CacheSpec spec, Cache<Object, Object> nearCache) {
    super(spec);
    this.client = client;
    this.name = name;
    this.nearCache = nearCache;
    loader = spec.loaderFactory().create();
    inbox.start(client.redisAddress, getRedisKey("inbox", ""), instanceId, this::revokeLocally);
  }

  private String getRedisKey(String kind, Object key) {
    return name + ":" + kind + ":" + key;
  }

  private void revokeLocally(Object key) {
    placeholders.remove(key);
    nearCache.remove(key);
  }

  @Override
  Object readValue(Object key) {
    return nearCache.get(key) instanceof Object value ? value : fetchOrLoad(key);
  }

  private Object fetchOrLoad(Object key) {
    var placeholder = new Object();
    placeholders.put(key, placeholder);
    KeyState state = registerAndRead(key);
    Object stored = readRow(key, state);
    Object value = stored == null ? loader.load(key) : stored;
    if (stored == null && !state.locked) {
      fillRow(key, value, state.version);
    }
    placeholders.computeIfPresent(
        key,
        (_, current) -> {
          if (current.equals(placeholder) && !state.locked) {
            nearCache.put(key, value);
          }
          return null;
        });
    return value;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record KeyState(boolean locked, long version, byte @Nullable [] row) {}

  /** A transaction of native commands costs Redis less than a script does. */
  private KeyState registerAndRead(Object key) {
    try (Connection redis = client.borrowConnection()) {
      redis.sendCommand(Command.MULTI);
      redis.sendCommand(Command.SADD, getRedisKey("sharers", key), instanceId);
      redis.sendCommand(
          Command.MGET,
          getRedisKey("lock", key),
          getRedisKey("version", key),
          getRedisKey("row", key));
      redis.sendCommand(Command.EXEC);
      var values = (List<?>) ((List<?>) redis.getMany(4).getLast()).getLast();
      return new KeyState(
          values.get(0) != null,
          values.get(1) instanceof byte[] digits ? Long.parseLong(new String(digits, UTF_8)) : 0,
          (byte[]) values.get(2));
    }
  }

  private @Nullable Object readRow(Object key, KeyState state) {
    if (!client.hasRowsInRedis && client.cql instanceof BaselineClient cql) {
      List<Object> values = cql.createBatch(name, List.of(key)).findRows();
      return values.isEmpty() ? null : values.getFirst();
    }
    return state.row == null ? null : CompactSerialization.decode(state.row);
  }

  private void fillRow(Object key, Object value, long version) {
    if (client.cql instanceof BaselineClient cql) {
      // The removal that created version has the timestamp 2 * version, and the next one is higher.
      cql.createBatch(name, List.of(key)).writeRows(List.of(value), 2 * version + 1);
    }
    if (client.hasRowsInRedis) {
      execute(
          Command.EVALSHA,
          client.fillSha,
          2,
          getRedisKey("row", key),
          getRedisKey("version", key),
          version,
          CompactSerialization.encode(value));
    }
  }

  /** Does not find out whether the key existed. */
  @Override
  public boolean remove(Object key) {
    var _ = removeAndGetVersion(key);
    return true;
  }

  private long removeAndGetVersion(Object key) {
    long[] version = new long[1];
    inbox.sendAndAwaitAcks(writeId -> {
      List<?> reply = lockAndRevoke(key, writeId);
      version[0] = (Long) reply.getFirst();
      return Math.toIntExact((Long) reply.getLast());
    });
    revokeLocally(key);
    if (client.cql instanceof BaselineClient cql) {
      cql.createBatch(name, List.of(key)).deleteRows(2 * version[0]);
    }
    execute(
        Command.DEL,
        getRedisKey("row", key),
        getRedisKey("sharers", key),
        getRedisKey("lock", key));
    return version[0];
  }

  private List<?> lockAndRevoke(Object key, String writeId) {
    while (true) {
      Object reply =
          execute(
              Command.EVALSHA,
              client.revokeSha,
              3,
              getRedisKey("sharers", key),
              getRedisKey("lock", key),
              getRedisKey("version", key),
              getRedisKey("inbox", ""),
              instanceId,
              key,
              writeId);
      if (reply instanceof List<?> versionAndCount) {
        return versionAndCount;
      }
    }
  }

  private @Nullable Object execute(Command command, Object... arguments) {
    try (Connection redis = client.borrowConnection()) {
      return redis.executeCommand(new CommandArguments(command).addObjects(arguments));
    }
  }

  /** Is not atomic: a concurrent load can replace {@code value}. */
  @Override
  public void put(Object key, Object value) {
    fillRow(key, value, removeAndGetVersion(key));
  }

  @Override
  public void putAll(Map<?, ?> entries) {
    entries.forEach(this::put);
  }

  /** Deletes the cache's keys in Redis. Its CQL rows expire. */
  @Override
  public void clear() {
    client.deleteKeys(name + ":*");
  }

  @Override
  public void close() {
    inbox.close();
  }
}
