package dev.picket.redisalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.races.AbstractRaceTest;
import dev.picket.testkit.Servers;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import javax.cache.Cache;
import org.junit.jupiter.api.BeforeEach;

/** Base class of tests whose instances have no CQL server. */
abstract class AbstractRedisAloneTest extends AbstractRaceTest {
  @BeforeEach
  void prepareRedis() {
    loadScripts();
  }

  @Override
  protected Servers getServers() {
    return Servers.redisAlone(redis.getUrl());
  }

  /** Starts an instance that has "old" in memory for the key "k". */
  Node startNodeWithOldValue() {
    Node node = startNode();
    node.putWithRetry("k", "old");
    node.awaitCachedInMemory("k", "old");
    return node;
  }

  /** Opens a manager that connects without a proxy. */
  PicketManager openManager(Properties settings) {
    var uri = URI.create("urn:" + UUID.randomUUID());
    var manager = new PicketCachingProvider().getCacheManager(uri, null, settings);
    resources.push(manager);
    return manager.unwrap(PicketManager.class);
  }

  static Status.Shared getStatus(Cache<?, ?> cache) {
    return (Status.Shared) cache.getCacheManager().unwrap(PicketManager.class).status();
  }

  static void awaitWritable(Cache<String, String> cache) {
    waitUntil(() -> cache.put("probe", "probe"));
    waitUntil(() -> assertThat(getStatus(cache).writable()).isTrue());
  }

  static void awaitNoDoubts(Node node) {
    waitUntil(() -> assertThat(getStatus(node.cache()).doubts()).isZero());
  }

  static List<String> listKeys(Cache<String, String> cache) {
    List<String> keys = new ArrayList<>();
    cache.forEach(entry -> keys.add(entry.getKey()));
    return keys;
  }
}
