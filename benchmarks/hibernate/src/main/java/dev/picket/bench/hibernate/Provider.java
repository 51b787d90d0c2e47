package dev.picket.bench.hibernate;

import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import com.hazelcast.cache.HazelcastCachingProvider;
import com.hazelcast.cache.HazelcastMemberCachingProvider;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.cache.CacheManager;
import org.cache2k.jcache.provider.JCacheProvider;
import org.ehcache.jsr107.EhcacheCachingProvider;
import org.redisson.jcache.JCachingProvider;

/**
 * A second-level cache provider. The peers run under {@code hibernate-jcache} with default
 * settings.
 */
enum Provider {
  PICKET("Picket, shared"),
  PICKET_LOCAL("Picket, local"),
  CAFFEINE("Caffeine"),
  CACHE2K("cache2k"),
  EHCACHE("Ehcache"),
  HAZELCAST("Hazelcast, embedded"),
  REDISSON("Redisson");

  final String title;

  Provider(String title) {
    this.title = title;
  }

  boolean needsServers() {
    return this == PICKET || this == REDISSON;
  }

  Map<Object, Object> createSettings() throws IOException {
    Map<Object, Object> picketSettings =
        new HashMap<>(Map.of("hibernate.cache.region.factory_class", "picket"));
    return switch (this) {
      case PICKET -> {
        picketSettings.putAll(Servers.shared().settings());
        yield picketSettings;
      }
      case PICKET_LOCAL -> picketSettings;
      case CAFFEINE -> createJCacheSettings(new CaffeineCachingProvider().getCacheManager());
      case CACHE2K -> createJCacheSettings(new JCacheProvider().getCacheManager());
      case EHCACHE -> createJCacheSettings(new EhcacheCachingProvider().getCacheManager());
      case HAZELCAST -> createJCacheSettings(openHazelcastManager());
      case REDISSON -> createJCacheSettings(openRedissonManager());
    };
  }

  private static Map<Object, Object> createJCacheSettings(CacheManager manager) {
    return Map.of(
        "hibernate.cache.region.factory_class",
        "jcache",
        "hibernate.javax.cache.cache_manager",
        manager);
  }

  /** Starts an embedded member, Hazelcast's fastest configuration without a near cache. */
  private static CacheManager openHazelcastManager() {
    var config = new Config();
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.setProperty("hazelcast.socket.bind.any", "false");
    var network = config.getNetworkConfig().setPort(0);
    network.getInterfaces().setEnabled(true).addInterface("127.0.0.1");
    network.getJoin().getAutoDetectionConfig().setEnabled(false);
    network.getJoin().getMulticastConfig().setEnabled(false);
    var member =
        HazelcastCachingProvider.propertiesByInstanceItself(Hazelcast.newHazelcastInstance(config));
    return new HazelcastMemberCachingProvider().getCacheManager(null, null, member);
  }

  private static CacheManager openRedissonManager() throws IOException {
    Path file = Files.createTempFile("redisson", ".yaml");
    Files.writeString(
        file, "singleServerConfig:\n  address: \"%s\"\n".formatted(Servers.shared().redisUrl()));
    return new JCachingProvider().getCacheManager(file.toUri(), Provider.class.getClassLoader());
  }
}
