package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.PicketMetrics;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Set;
import javax.cache.CacheException;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unconfirmed writes, and the locks and fill blocks of instances whose membership has expired. */
class InDoubtRaceTest extends AbstractRaceTest {
  @Test
  void writerWithoutRedisInvalidatesOtherInstancesThroughScylla() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    writer.redis().cut();

    assertThatThrownBy(() -> writer.cache().put("k", "new")).isInstanceOf(CacheException.class);

    assertThat(writer.cache().get("k")).isNull();
    writer.cql().cut();
    waitUntil(() -> assertThat(reader.cache().get("k")).isNull());
  }

  @Test
  void writerWithoutScyllaInvalidatesOtherInstancesThroughRedis() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    writer.cql().cut();

    assertThatThrownBy(() -> writer.cache().put("k", "new")).isInstanceOf(CacheException.class);

    assertThat(reader.cache().get("k")).isNull();
    assertThat(writer.cache().get("k")).isNull();
  }

  @Test
  void writerWithoutBothServersRemovesKeyAfterReconnecting() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    writer.cache().put("other", "v");
    writer.cql().cut();
    writer.redis().cut();
    assertThatThrownBy(() -> writer.cache().put("k", "new")).isInstanceOf(CacheException.class);
    reader.awaitCachedInMemory("k", "old");

    writer.cql().heal();
    writer.redis().heal();

    waitUntil(() -> assertThat(reader.cache().get("k")).isNull());
    assertThat(reader.cache().get("other")).isEqualTo("v");
    writer.putWithRetry("k", "later");
    assertRemainsTrue(() -> assertThat(reader.cache().get("k")).isIn("later", null));
  }

  @Test
  void methodCachePutIgnoresOutageUnlessWriteThrough() {
    Node withoutWriter = startNode();
    Node withWriter = startNode(CallbackWriter.newWriteThroughConfig(_ -> {}));
    withoutWriter.putWithRetry("k", "old");
    withoutWriter.redis().cut();
    withWriter.redis().cut();

    withoutWriter.cache().unwrap(MethodCache.class).put("k", "new");

    assertThat(withoutWriter.cache().get("k")).isNull();
    assertThatThrownBy(() -> withWriter.cache().unwrap(MethodCache.class).put("k", "new"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("Redis");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"clear", "removeAll", "removeAllKeys", "invalidate", "invalidateAll", "invoke"})
  void failedWriteOfAnyKindResultsInMiss(String write) {
    Node node = startNode();
    node.putWithRetry("k", "old");
    node.redis().cut();

    assertThatThrownBy(
            () -> {
              switch (write) {
                case "clear" -> node.cache().clear();
                case "removeAll" -> node.cache().removeAll();
                case "removeAllKeys" -> node.cache().removeAll(Set.of("k"));
                case "invalidate" -> node.cache().beginInvalidation(Set.of("k")).close();
                case "invalidateAll" -> node.cache().beginInvalidation().close();
                default -> node.cache().invoke("k", (entry, _) -> entry.exists());
              }
            })
        .isInstanceOf(CacheException.class);

    assertThat(node.cache().get("k")).isNull();
    node.redis().heal();
    node.putWithRetry("other", "v");
    assertThat(node.cache().get("k")).isNull();
  }

  @Test
  void partiallyFailedClearIsCompletedByAnotherInstance() {
    Node clearer = startNode();
    Node other = startNode();
    clearer.putWithRetry("k", "old");
    other.awaitCachedInMemory("k", "old");
    Trap lockReply = clearer.redis().hold(Match.replyTo(Mode.OVERWRITE.name()));
    var clear = runAsync(clearer.cache()::clear);
    lockReply.awaitHit();
    clearer.cql().cut();
    lockReply.release();
    assertFails(clear);

    assertThat(other.cache().get("k")).isNull();
    other.cache().put("new", "v");
    assertThat(other.cache().get("k")).isNull();
  }

  @Test
  void expiredMemberLosesLocksAndFillBlocksAndCountsLostEvents() {
    Node partitioned = startNode();
    var registry = new SimpleMeterRegistry();
    new PicketMetrics(partitioned.manager()).bindTo(registry);
    CacheEntryCreatedListener<String, String> listener = _ -> {};
    partitioned
        .cache()
        .registerCacheEntryListener(
            new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    Node other = startNode();
    partitioned.putWithRetry("locked", "old");
    var _ = partitioned.cache().beginInvalidation(Set.of("blocked"));
    other.cache().put("blocked", "written during the fill block");
    Trap rowWrite = partitioned.cql().hold(Match.request("never stored"));
    var _ = runAsync(() -> partitioned.cache().put("locked", "never stored"));
    rowWrite.awaitHit();

    partitioned.redis().cut();
    partitioned.cql().cut();

    other.cache().put("free", "v");
    assertThat(other.cache().getAndPut("locked", "new")).isNull();
    waitUntil(() -> assertThat(other.cache().get("blocked")).isNull());
    waitUntil(() -> assertThat(other.cache().lookup("blocked").fill("v")).isTrue());
    partitioned.redis().heal();
    waitUntil(() ->
        assertThat(registry.get("picket.cache.lost.events").functionCounter().count())
            .isPositive());
  }
}
