package dev.picket.bench.client;

import com.hazelcast.cache.HazelcastCachingProvider;
import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.cache.HazelcastClientCachingProvider;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.CacheConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.EvictionConfig;
import com.hazelcast.config.MaxSizePolicy;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.picket.bench.workload.CacheSpec;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheManager;

/** A Hazelcast member on loopback, and its clients. */
public final class HazelcastSetup {
  /** The module options that Hazelcast recommends for best performance. */
  public static final List<String> JVM_OPTIONS =
      List.of(
          "--add-modules=java.se",
          "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "--add-opens=java.management/sun.management=ALL-UNNAMED",
          "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

  private static final String LOOPBACK = "127.0.0.1";
  private static final String CLUSTER = "picket-bench";

  private HazelcastSetup() {}

  /** Starts the member, prints its address, and runs until it is killed. */
  public static void main(String[] args) {
    var config = new Config().setClusterName(CLUSTER);
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.setProperty("hazelcast.socket.bind.any", "false");
    NetworkConfig network = config.getNetworkConfig().setPort(0);
    network.getInterfaces().setEnabled(true).addInterface(LOOPBACK);
    network.getJoin().getAutoDetectionConfig().setEnabled(false);
    network.getJoin().getMulticastConfig().setEnabled(false);
    HazelcastInstance member = Hazelcast.newHazelcastInstance(config);
    System.out.println(
        LOOPBACK + ":" + member.getCluster().getLocalMember().getSocketAddress().getPort());
  }

  static CacheClient connectClient(String memberAddress) {
    var config = new ClientConfig().setClusterName(CLUSTER);
    config.getNetworkConfig().addAddress(memberAddress);
    config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
    config
        .getConnectionStrategyConfig()
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(30_000);
    config.addNearCacheConfig(
        new NearCacheConfig(CacheClient.WARM_CACHE_PREFIX + "*")
            .setEvictionConfig(createEvictionConfig(CacheClient.MAX_ENTRIES)));
    HazelcastInstance client = HazelcastClient.newHazelcastClient(config);
    CacheManager manager =
        new HazelcastClientCachingProvider()
            .getCacheManager(
                null, null, HazelcastCachingProvider.propertiesByInstanceItself(client));
    return new HazelcastJCacheClient(manager, client);
  }

  private static EvictionConfig createEvictionConfig(int maxEntries) {
    return new EvictionConfig().setMaxSizePolicy(MaxSizePolicy.ENTRY_COUNT).setSize(maxEntries);
  }

  private record HazelcastJCacheClient(CacheManager manager, HazelcastInstance client)
      implements CacheClient.JCacheClient {
    @Override
    public Cache<Object, Object> openCache(String name, CacheSpec spec) {
      var standard = spec.createConfiguration();
      int maxEntries = Math.max(CacheClient.MAX_ENTRIES, 2 * spec.entryCount());
      Cache<Object, Object> existing =
          manager.getCache(name, standard.getKeyType(), standard.getValueType());
      return existing != null
          ? existing
          : manager.createCache(
              name,
              new CacheConfig<>(standard).setEvictionConfig(createEvictionConfig(maxEntries)));
    }

    @Override
    public void close() {
      manager.close();
      client.shutdown();
    }
  }
}
