package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCachingProvider;
import dev.picket.contract.support.BlockingPoint;
import dev.picket.testkit.Match;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import dev.picket.testkit.Trap;
import java.net.URI;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;

/** Epoch changes after Redis loses its state, restores an old snapshot, or has two primaries. */
class EpochRaceTest extends AbstractRaceTest {
  @Test
  void openingManagerBlocksOnlyCallersWithSameUri() {
    var provider = new PicketCachingProvider();
    var proxies = Servers.shared().withRedis(redis).proxied();
    resources.push(proxies);
    resources.push(provider);
    Trap handshake = proxies.redis().holdAll(Match.anyRequest());
    var uri = URI.create("urn:slow");
    var first = supplyAsync(() -> provider.getCacheManager(uri, null, proxies.settings(namespace)));
    handshake.awaitHit();
    var second = supplyAsync(() -> provider.getCacheManager(uri, null));

    assertThat(provider.getCacheManager().isClosed()).isFalse();

    assertThat(first).isNotDone();
    handshake.release();
    assertThat(second.join()).isSameAs(first.join());
  }

  @Test
  void newEpochWaitsForLeasesOfPreviousEpochToExpire() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    reader.redis().blackhole();
    redis.execute("FLUSHALL");

    writer.putWithRetry("k", "new");

    assertThat(reader.peekMemory("k")).isNull();
  }

  @Test
  void oldSnapshotRestoresNeitherFencesNorTokens() {
    Node writer = startNode();
    Node nonMember = startNodeWithoutLeases();
    writer.putWithRetry("k", "old");
    assertThat(nonMember.cache().get("k")).isEqualTo("old");
    redis.snapshot();
    for (int i = 0; i < 20; i++) {
      writer.cache().put("k", "newer");
    }

    redis.restart();

    assertRemainsTrue(() -> assertThat(nonMember.cache().get("k")).isEqualTo("newer"));
    writer.putWithRetry("probe", "v");
    writer.cache().put("k", "newest");
    assertThat(startNode().cache().get("k")).isEqualTo("newest");
  }

  @Test
  void loadAndMarkFromEarlierEpochStoreNothing() {
    Node loader = startNode();
    Node writer = startNode();
    loader.putWithRetry("probe", "v");
    var mark = loader.cache().mark();
    BlockingPoint blockingPoint = newBlockingPoint();
    var load =
        supplyAsync(() -> loader.cache().get("k", _ -> blockingPoint.blockThenReturn("old")));
    blockingPoint.awaitBlocked();
    writer.cache().remove("k");
    redis.execute("FLUSHALL");
    loader.putWithRetry("probe", "v");
    assertThat(loader.cache().lookup("k").value()).isNull();

    blockingPoint.release();

    assertThat(load.join()).isEqualTo("old");
    assertThat(loader.cache().fill("k", "old", mark)).isFalse();
    assertThat(writer.cache().get("k")).isNull();
  }

  @Test
  void secondPrimaryRejectsWritesUntilInstancesOfFirstHaveClosed() {
    Node first = startNode();
    first.putWithRetry("k", "old");
    RedisServer secondPrimary = RedisServer.start();
    resources.addLast(secondPrimary);
    Node second = startNode(secondPrimary, new MutableConfiguration<>(), "on");

    waitUntil(() ->
        assertThatThrownBy(() -> second.cache().put("other", "v"))
            .isInstanceOf(CacheException.class)
            .hasMessageContaining("another Redis primary"));
    assertThat(second.cache().get("k")).isEqualTo("old");
    first.cache().put("k", "new");
    assertThat(second.cache().get("k")).isEqualTo("new");

    first.manager().close();
    second.putWithRetry("k", "last");
    second.awaitCachedInMemory("k", "last");
  }
}
