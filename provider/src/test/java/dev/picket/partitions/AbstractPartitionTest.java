package dev.picket.partitions;

import dev.picket.EntryReport;
import dev.picket.PicketCache;
import dev.picket.PicketCachingProvider;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.store.shared.StoreSpecs;
import dev.picket.races.AbstractRaceTest;
import dev.picket.testkit.Servers;
import java.net.URI;
import java.util.List;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.params.Parameter;

/** Base class of tests that run in both shared modes, and know which partition has each key. */
abstract class AbstractPartitionTest extends AbstractRaceTest {

  @Parameter EntryReport.Tier rowTier;

  @Override
  protected Servers getServers() {
    return rowTier == EntryReport.Tier.REDIS
        ? Servers.redisAlone(redis.getUrl())
        : Servers.shared();
  }

  /** Starts an instance that connects to {@code url} without a proxy, with {@code overrides}. */
  @SuppressWarnings("unchecked")
  Node connectTo(String url) {
    Properties settings = getServers().settings(namespace);
    settings.setProperty("picket.redis.url", url);
    settings.putAll(overrides);
    var manager =
        new PicketCachingProvider()
            .getCacheManager(URI.create("urn:" + UUID.randomUUID()), null, settings);
    resources.push(manager);
    var cache = manager.createCache("c", new MutableConfiguration<String, String>());
    return new Node(manager, cache.unwrap(PicketCache.class), null, null);
  }

  /** Returns one key of each partition, in the order of the partitions. */
  static List<String> findKeyOfEachPartition(int partitionCount) {
    var indexes = Partitioned.create(partitionCount, index -> index);
    SortedMap<Integer, String> keys = new TreeMap<>();
    for (int i = 0; keys.size() < partitionCount; i++) {
      keys.putIfAbsent(indexes.get(StoreSpecs.computeDigest("k" + i)), "k" + i);
    }
    return List.copyOf(keys.values());
  }

  static void cacheOnAll(List<String> keys, String value, Node writer, Node reader) {
    for (String key : keys) {
      writer.putWithRetry(key, value);
      reader.awaitCachedInMemory(key, value);
    }
  }
}
