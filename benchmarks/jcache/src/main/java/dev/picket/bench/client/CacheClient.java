package dev.picket.bench.client;

import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import dev.picket.PicketCachingProvider;
import dev.picket.bench.workload.CacheSpec;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.UUID;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.cache2k.Cache2kBuilder;
import org.cache2k.jcache.ExtendedMutableConfiguration;
import org.cache2k.jcache.JCacheConfig;
import org.ehcache.config.builders.ResourcePoolsBuilder;
import org.ehcache.jsr107.EhcacheCachingProvider;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.jcache.configuration.RedissonConfiguration;

/** One client of a provider. The implementations contain all provider-specific configuration. */
public interface CacheClient extends AutoCloseable {
  /**
   * No case reaches this bound, so each provider maintains its eviction policy but evicts nothing.
   */
  int MAX_ENTRIES = 100_000;

  /** Picket bounds memory, not entries. */
  String MAX_MEMORY = "512M";

  String COLD_CACHE_NAME = "cold";
  String WARM_CACHE_PREFIX = "warm-";

  /** Creates the cache, or attaches to one that another client has created. */
  Cache<Object, Object> openCache(String name, CacheSpec spec);

  /** Deletes the entries of {@code cache} from the servers. */
  void destroyCache(Cache<Object, Object> cache);

  @Override
  void close();

  static String createCacheName(CacheSpec spec) {
    return spec.feature() == CacheSpec.Feature.COLD
        ? COLD_CACHE_NAME
        : WARM_CACHE_PREFIX + UUID.randomUUID();
  }

  static CacheClient of(Provider provider) {
    return of(provider, Endpoints.DEFAULT);
  }

  static CacheClient of(Provider provider, Endpoints endpoints) {
    return switch (provider) {
      case CAFFEINE -> CaffeineClient.start();
      case CACHE2K -> Cache2kClient.start();
      case EHCACHE -> EhcacheClient.start();
      case HAZELCAST -> HazelcastSetup.connectClient(endpoints.get(WorkerEnvironment.HAZELCAST));
      case REDISSON -> RedissonJCacheClient.start(endpoints.get(WorkerEnvironment.REDIS));
      case LOCAL_CACHED_MAP ->
          new LocalCachedMapClient(connectRedisson(endpoints.get(WorkerEnvironment.REDIS)));
      case JEDIS -> JedisCacheClient.connect(endpoints.get(WorkerEnvironment.REDIS));
      case REDIS_BASELINE, NETWORK_BASELINE, ROW_CACHE_BASELINE ->
          new MinimalProtocolClient(provider, endpoints);
      case MEMORY_BASELINE ->
          throw new IllegalArgumentException(provider + " is a baseline and has no cache client");
      default -> PicketClient.start(endpoints.createPicketSettings(provider));
    };
  }

  private static RedissonClient connectRedisson(String redisUrl) {
    var config = new Config();
    config.useSingleServer().setAddress(redisUrl);
    return Redisson.create(config);
  }

  /** A client whose caches belong to a {@link CacheManager}. */
  interface JCacheClient extends CacheClient {
    CacheManager manager();

    @Override
    default void destroyCache(Cache<Object, Object> cache) {
      manager().destroyCache(cache.getName());
    }

    @Override
    default void close() {
      manager().close();
    }
  }

  record PicketClient(CacheManager manager) implements JCacheClient {
    static CacheClient start(Properties settings) {
      settings.setProperty("picket.max-memory", MAX_MEMORY);
      // Smaller than any entry.
      settings.setProperty("picket.caches." + COLD_CACHE_NAME + ".max-memory", "64");
      return new PicketClient(new PicketCachingProvider().getCacheManager(null, null, settings));
    }

    @Override
    public Cache<Object, Object> openCache(String name, CacheSpec spec) {
      return manager.createCache(name, spec.createConfiguration());
    }
  }

  record CaffeineClient(CacheManager manager) implements JCacheClient {
    static CacheClient start() {
      return new CaffeineClient(new CaffeineCachingProvider().getCacheManager());
    }

    @Override
    public Cache<Object, Object> openCache(String name, CacheSpec spec) {
      var configuration = new CaffeineConfiguration<>(spec.createConfiguration());
      configuration.setMaximumSize(OptionalLong.of(MAX_ENTRIES));
      return manager.createCache(name, configuration);
    }
  }

  record Cache2kClient(CacheManager manager) implements JCacheClient {
    static CacheClient start() {
      return new Cache2kClient(new org.cache2k.jcache.provider.JCacheProvider().getCacheManager());
    }

    @Override
    public Cache<Object, Object> openCache(String name, CacheSpec spec) {
      var standard = spec.createConfiguration();
      var builder =
          Cache2kBuilder.of(standard.getKeyType(), standard.getValueType())
              .entryCapacity(MAX_ENTRIES);
      boolean hasListeners =
          spec.feature() == CacheSpec.Feature.LISTENER
              || spec.feature() == CacheSpec.Feature.REGISTRATIONS;
      // With a native configuration, cache2k ignores store-by-value unless copyAlwaysIfRequested.
      builder.with(
          JCacheConfig.class,
          jcache ->
              jcache.copyAlwaysIfRequested(true).supportOnlineListenerAttachment(hasListeners));
      var configuration = ExtendedMutableConfiguration.of(builder);
      configuration
          .setTypes(standard.getKeyType(), standard.getValueType())
          .setStoreByValue(standard.isStoreByValue())
          .setStatisticsEnabled(standard.isStatisticsEnabled())
          .setExpiryPolicyFactory(standard.getExpiryPolicyFactory())
          .setReadThrough(standard.isReadThrough())
          .setCacheLoaderFactory(standard.getCacheLoaderFactory());
      return manager.createCache(name, configuration);
    }
  }

  record EhcacheClient(CacheManager manager) implements JCacheClient {
    static CacheClient start() {
      return new EhcacheClient(new EhcacheCachingProvider().getCacheManager());
    }

    @Override
    public Cache<Object, Object> openCache(String name, CacheSpec spec) {
      // Bounded afterwards, since a native configuration would ignore JCache's expiry and copying.
      Cache<Object, Object> cache = manager.createCache(name, spec.createConfiguration());
      cache
          .unwrap(org.ehcache.Cache.class)
          .getRuntimeConfiguration()
          .updateResourcePools(ResourcePoolsBuilder.heap(MAX_ENTRIES).build());
      return cache;
    }
  }

  record RedissonJCacheClient(CacheManager manager, RedissonClient redisson)
      implements JCacheClient {
    static CacheClient start(String redisUrl) {
      return new RedissonJCacheClient(
          new org.redisson.jcache.JCachingProvider().getCacheManager(), connectRedisson(redisUrl));
    }

    @Override
    public Cache<Object, Object> openCache(String name, CacheSpec spec) {
      return manager.createCache(
          name, RedissonConfiguration.fromInstance(redisson, spec.createConfiguration()));
    }

    @Override
    public void close() {
      manager.close();
      redisson.shutdown();
    }
  }
}
