package dev.picket.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.bench.workload.CacheSpec;
import dev.picket.testkit.support.UncheckedIo;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.URI;
import java.util.HashSet;
import java.util.Map;
import java.util.stream.Stream;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;
import org.redisson.client.codec.Codec;
import org.redisson.codec.Kryo5Codec;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.csc.DefaultCache;
import redis.clients.jedis.util.JedisURIHelper;

/** Jedis with its client-side cache, which Redis invalidates through {@code CLIENT TRACKING}. */
record JedisCacheClient(RedisClient redis) implements CacheClient {
  /** Jedis stores only bytes, so it gets Redisson's default codec. */
  private static final Codec CODEC = new Kryo5Codec();

  /** Redisson's default. Jedis's default of 8 would block most of 32 threads. */
  private static final int POOL_SIZE = 64;

  static CacheClient connect(String redisUrl) {
    var pool = new ConnectionPoolConfig();
    pool.setMaxTotal(POOL_SIZE);
    pool.setMaxIdle(POOL_SIZE);
    var nearCache =
        new DefaultCache(MAX_ENTRIES) {
          // Without this mode, Jedis requires Redis 7.4.
          @Override
          public boolean compatibilityMode() {
            return true;
          }
        };
    URI uri = URI.create(redisUrl);
    return new JedisCacheClient(
        RedisClient.builder()
            .hostAndPort(JedisURIHelper.getHostAndPort(uri))
            .clientConfig(
                DefaultJedisClientConfig.builder(uri).protocol(RedisProtocol.RESP3).build())
            .poolConfig(pool)
            .cache(nearCache)
            .build());
  }

  @Override
  public Cache<Object, Object> openCache(String name, CacheSpec spec) {
    return new CacheAdapter(spec) {
      @Override
      @Nullable Object readValue(Object key) {
        return redis.get(encodeKey(key)) instanceof byte[] bytes ? decodeValue(bytes) : null;
      }

      @Override
      public void put(Object key, Object value) {
        redis.set(encodeKey(key), encodeValue(value));
      }

      @Override
      public void putAll(Map<?, ?> entries) {
        redis.mset(
            entries.entrySet().stream()
                .flatMap(
                    entry -> Stream.of(encodeKey(entry.getKey()), encodeValue(entry.getValue())))
                .toArray(byte[][]::new));
      }

      @Override
      public boolean remove(Object key) {
        return redis.del(encodeKey(key)) == 1;
      }

      @Override
      public void clear() {
        deleteKeys(redis, name + ":*");
      }

      private byte[] encodeKey(Object key) {
        return (name + ":" + key).getBytes(UTF_8);
      }
    };
  }

  @Override
  public void destroyCache(Cache<Object, Object> cache) {
    cache.clear();
  }

  @Override
  public void close() {
    redis.close();
  }

  static void deleteKeys(RedisClient redis, String pattern) {
    var keys = new HashSet<String>();
    redis.scanIteration(1000, pattern).collect(keys);
    if (!keys.isEmpty()) {
      redis.del(keys.toArray(String[]::new));
    }
  }

  private static byte[] encodeValue(Object value) {
    ByteBuf buffer = UncheckedIo.get(() -> CODEC.getValueEncoder().encode(value));
    try {
      return ByteBufUtil.getBytes(buffer);
    } finally {
      buffer.release();
    }
  }

  private static Object decodeValue(byte[] bytes) {
    return UncheckedIo.get(
        () -> CODEC.getValueDecoder().decode(Unpooled.wrappedBuffer(bytes), null));
  }
}
