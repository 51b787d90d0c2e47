package dev.picket.redisalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.testkit.support.Polling;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** Redis is down or unreachable, or has lost writes. */
class RedisOutageTest extends AbstractRedisAloneTest {
  @Test
  void rowsOfOldSnapshotAreMisses() {
    Node node = startNodeWithOldValue();
    redis.snapshot();
    node.cache().put("k", "new");

    redis.restart();

    Node joiner = startNode();
    assertThat(joiner.cache().get("k")).isNull();
    awaitWritable(joiner.cache());
    assertThat(joiner.cache().get("k")).isNull();
    assertThat(node.cache().get("k")).isNull();
    assertThat(listKeys(joiner.cache())).containsExactly("probe");
    waitUntil(() -> assertThat(state.findKeys("row:")).hasSize(1));
  }

  @Test
  void rowsOfRollbackWithOpenConnectionsAreMisses() {
    Node node = startNodeWithOldValue();
    Node reader = startNode();
    Runnable rollback = redis.prepareRollback();
    node.cache().put("k", "new");
    assertThat(reader.cache().get("other")).isNull();

    rollback.run();

    reader.assertReplaced("k", "old", null);
    awaitWritable(reader.cache());
    node.assertReplaced("k", "old", null);
  }

  @Test
  void rowsOfRestoredEarlierEpochAreMisses() {
    Node node = startNodeWithOldValue();
    Runnable rollback = redis.prepareRollback();
    redis.execute("FLUSHDB");
    node.putWithRetry("k", "new");

    rollback.run();

    awaitWritable(node.cache());
    node.assertReplaced("k", "old", null);
  }

  @Test
  void writeAfterFlushWaitsForLeasesOfTheLostEpoch() {
    Node writer = startNode();
    Node partitioned = startNodeWithOldValue();
    partitioned.redis().blackhole();

    redis.execute("FLUSHALL");
    assertThat(writer.cache().get("k")).isNull();
    writer.putWithRetry("k", "new");

    assertThat(partitioned.peekMemory("k")).as(STALE_READ).isNull();
    partitioned.redis().heal();
    Polling.await()
        .until(() -> {
          String value = partitioned.cache().get("k");
          assertThat(value).as(STALE_READ).isNotEqualTo("old");
          return "new".equals(value);
        });
  }

  @Test
  void readsMissAndLoadersRunWhileRedisIsDown() {
    Node node = startNodeWithOldValue();

    redis.kill();

    waitUntil(() -> assertThat(node.cache().get("k")).isNull());
    assertThat(node.cache().get("k", _ -> "first")).isEqualTo("first");
    assertThat(node.cache().get("k", _ -> "second")).isEqualTo("second");
    assertThatThrownBy(() -> node.cache().put("k", "new")).isInstanceOf(CacheException.class);
    assertThat(getStatus(node.cache()).isHealthy()).isFalse();
    redis.restart();
    node.putWithRetry("k", "new");
    node.awaitCachedInMemory("k", "new");
  }

  @Test
  void keysOfFailedWritesAreRemovedBeforeTheirInstanceServesThem() {
    Node other = startNode();
    Node writer = startNodeWithOldValue();
    writer.cache().putAll(Map.of("removed", "old", "untouched", "old"));
    other.awaitCachedInMemory("k", "old");
    writer.redis().cut();
    assertThatThrownBy(() -> writer.cache().put("k", "new")).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> writer.cache().remove("removed")).isInstanceOf(CacheException.class);
    assertThat(getStatus(writer.cache()).doubts()).isEqualTo(2);

    writer.redis().heal();

    Set<String> failedKeys = Set.of("k", "removed");
    Polling.await()
        .until(() -> {
          assertThat(writer.cache().getAll(failedKeys)).as(STALE_READ).isEmpty();
          return getStatus(writer.cache()).doubts() == 0;
        });
    assertThat(other.cache().getAll(failedKeys)).isEmpty();
    waitUntil(() -> assertThat(writer.cache().get("untouched")).isEqualTo("old"));
  }
}
