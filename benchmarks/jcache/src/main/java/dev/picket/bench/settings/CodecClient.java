package dev.picket.bench.settings;

import dev.picket.PicketCachingProvider;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.workload.Order;
import dev.picket.testkit.Servers;
import java.util.Properties;
import org.redisson.Redisson;
import org.redisson.codec.TypedJsonJacksonCodec;
import org.redisson.config.Config;
import org.redisson.jcache.JCachingProvider;

/** A client of one Redis, with one encoding of values. */
public enum CodecClient {
  PLAIN("plain", "none"),
  JSON("json", "none"),
  PLAIN_LZ4("plain", "lz4"),
  JSON_LZ4("json", "lz4"),
  REDISSON_JSON("json", "none");

  private final String codec;
  private final String compression;

  CodecClient(String codec, String compression) {
    this.codec = codec;
    this.compression = compression;
  }

  CacheClient connect() {
    String redisUrl = WorkerEnvironment.REDIS.get();
    if (this == REDISSON_JSON) {
      // The untyped JsonJacksonCodec cannot read a final class.
      var config =
          new Config().setCodec(new TypedJsonJacksonCodec(Order.class, String.class, Order.class));
      config.useSingleServer().setAddress(redisUrl);
      return new CacheClient.RedissonJCacheClient(
          new JCachingProvider().getCacheManager(), Redisson.create(config));
    }
    Properties settings = Servers.redisAlone(redisUrl).settings();
    settings.setProperty("picket.defaults.value-codec", codec);
    settings.setProperty("picket.defaults.compression", compression);
    // Smaller than any entry.
    settings.setProperty("picket.caches." + CacheClient.COLD_CACHE_NAME + ".max-memory", "64");
    return new CacheClient.PicketClient(
        new PicketCachingProvider().getCacheManager(null, null, settings));
  }
}
