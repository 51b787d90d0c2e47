package dev.picket.redisalone;

import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCache;
import dev.picket.races.RedisState;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import dev.picket.testkit.support.Ports;
import java.util.List;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** Redis alone under Sentinel and under Cluster. */
class TopologyTest extends AbstractRedisAloneTest {
  @SuppressWarnings("unchecked")
  private Node connectTo(String url) {
    var manager = openManager(Servers.redisAlone(url).settings(namespace));
    var cache = manager.createCache("c", newConfig()).unwrap(PicketCache.class);
    return new Node(manager, cache, null, null);
  }

  private Node connectToClusterNode(RedisServer node) {
    return connectTo("redis-cluster://" + Ports.formatAddress(node.getAddress()));
  }

  private <T extends AutoCloseable> T closeAfterTest(T resource) {
    resources.push(resource);
    return resource;
  }

  private static void verifyBasicOperations(Node first, Node second) {
    first.putWithRetry("k", "old");
    awaitWritable(second.cache());
    second.awaitCachedInMemory("k", "old");
    first.cache().put("k", "new");
    second.assertReplaced("k", "old", "new");
    assertThat(listKeys(second.cache())).containsExactlyInAnyOrder("k", "probe");
    first.cache().clear();
    second.assertReplaced("k", "new", null);
  }

  /** The minority's primary still runs, has "old", and grants leases. */
  private static void verifyMinorityIsNeverStale(Node minority, Node majority) {
    majority.putWithRetry("k", "new");

    assertRemainsTrue(
        () -> assertThat(minority.cache().get("k")).as(STALE_READ).isNotEqualTo("old"));
    majority.awaitCachedInMemory("k", "new");
    try {
      minority.cache().put("k", "newest");
    } catch (CacheException _) {
      // The instance has not reconnected to the majority's primary, so it must not write.
      return;
    }
    majority.assertReplaced("k", "new", "newest");
  }

  @Test
  void failoverToLaggingReplicaMakesItsRowsMisses() {
    SentinelGroup group = closeAfterTest(SentinelGroup.start());
    Node first = connectTo(group.getUrl(0));
    Node second = connectTo(group.getUrl(1));
    verifyBasicOperations(first, second);
    first.cache().put("k", "old");
    waitUntil(() -> assertThat((List<?>) group.getReplica().execute("KEYS", "*:row:*")).hasSize(1));
    group.stallReplication();
    first.cache().put("k", "new");

    RedisServer oldPrimary = group.getPrimary();
    oldPrimary.kill();
    group.awaitFailoverFrom(oldPrimary);

    awaitWritable(second.cache());
    second.assertReplaced("k", "old", null);
    awaitWritable(first.cache());
    verifyBasicOperations(second, first);
  }

  @Test
  void twoPrimariesUnderSentinelGiveNoStaleRead() {
    SentinelGroup group = closeAfterTest(SentinelGroup.start());
    Node minority = connectTo(group.getUrl(0));
    minority.putWithRetry("k", "old");
    minority.awaitCachedInMemory("k", "old");

    Runnable endPartition = group.splitPrimaries(group.getSentinels().getFirst());
    Node majority = connectTo(group.getUrl(1));

    verifyMinorityIsNeverStale(minority, majority);
    endPartition.run();
    awaitWritable(minority.cache());
    verifyBasicOperations(minority, majority);
  }

  @Test
  void urlWithOneSentinelOfThreeNeedsTwoVotes() {
    SentinelGroup group = closeAfterTest(SentinelGroup.start());
    List<RedisServer> sentinels = group.getSentinels();
    String address = Ports.formatAddress(sentinels.getFirst().getAddress());
    Node node = connectTo("redis-sentinel://" + address + "/" + SentinelGroup.NAME);
    node.putWithRetry("k", "old");
    node.awaitCachedInMemory("k", "old");

    sentinels.get(1).kill();
    sentinels.get(2).freeze();

    waitUntil(() -> assertThat(getStatus(node.cache()).writable()).isFalse());
    assertThat(node.peekMemory("k")).isNull();
    assertThatThrownBy(() -> node.cache().put("k", "new"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("No majority");
    sentinels.get(2).thaw();
    node.putWithRetry("k", "new");
    node.awaitCachedInMemory("k", "new");
  }

  @Test
  void operationsWorkUnderClusterAndAfterResharding() {
    RedisCluster cluster = closeAfterTest(RedisCluster.start());
    Node first = connectToClusterNode(cluster.getNodes().getFirst());
    Node second = connectToClusterNode(cluster.getNodes().getLast());
    verifyBasicOperations(first, second);
    String stateKey = state.getKey("state");
    RedisServer source = cluster.getInitialNode(stateKey);
    RedisServer target = cluster.getNodes().get((cluster.getNodes().indexOf(source) + 1) % 3);

    cluster.moveSlot(stateKey, source, target, () -> {});

    waitUntil(first.cache()::clear);
    waitUntil(second.cache()::clear);
    verifyBasicOperations(second, first);
  }

  @Test
  void twoPrimariesUnderClusterGiveNoStaleRead() {
    RedisCluster cluster = closeAfterTest(RedisCluster.start());
    RedisServer oldPrimary =
        cluster.getInitialNode(new RedisState(redis, namespace, 16).getStateKey("k"));
    Node minority = connectToClusterNode(oldPrimary);
    minority.putWithRetry("k", "old");
    minority.awaitCachedInMemory("k", "old");

    RedisServer newPrimary = cluster.splitPrimaries(oldPrimary);

    verifyMinorityIsNeverStale(minority, connectToClusterNode(newPrimary));
    assertThat((List<?>) oldPrimary.execute("KEYS", "*:state"))
        .as("the state on the old primary, which deletes it if it loses the slot")
        .isNotEmpty();
  }
}
