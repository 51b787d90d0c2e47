package dev.picket.redisalone;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.CacheConfigs.ONE_HOUR;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.newHardTtlPolicy;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** A full Redis, eviction, and the reclamation of rows. */
class RedisMemoryTest extends AbstractRedisAloneTest {
  private static final long MEGABYTE = 1 << 20;

  private void fillRedis() {
    redis.execute("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");
  }

  /** Excludes the buffers of connections. */
  private long getDatasetBytes() {
    return Long.parseLong(redis.getInfoField("used_memory_dataset"));
  }

  private void evictOnlyRow() {
    assertThat(state.findKeys("row:")).hasSize(1);
    redis.execute("DEL", state.findKeys("row:").getFirst());
  }

  private void assertRowsAreReclaimedAfter(Node node, Runnable invalidation) {
    long baseline = getDatasetBytes();
    node.cache().putAll(createEntries("large", 1500, "x".repeat(10_000)));
    assertThat(getDatasetBytes()).isGreaterThan(baseline + 14 * MEGABYTE);

    invalidation.run();

    waitUntil(() -> {
      assertThat(state.findKeys("row:").size()).isZero();
      assertThat(getDatasetBytes()).isLessThan(baseline + 2 * MEGABYTE);
    });
  }

  @Test
  void putFailsAtMaxmemoryAndOldValueIsRemoved() {
    Node other = startNode();
    Node writer = startNodeWithOldValue();
    fillRedis();

    assertThatThrownBy(() -> writer.cache().put("k", "new"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("maxmemory");

    writer.assertReplaced("k", "old", null);
    other.assertReplaced("k", "old", null);
    waitUntil(() -> assertThat(state.findKeys("row:")).isEmpty());
    redis.execute("CONFIG", "SET", "maxmemory", "0");
    writer.putWithRetry("k", "new");
    other.assertReplaced("k", "old", "new");
  }

  @Test
  void sharerMissesOnceAPutHasFailedAtMaxmemory() {
    Node sharer = startNode();
    Node writer = startNodeWithOldValue();
    sharer.awaitCachedInMemory("k", "old");
    sharer.redis().delay(Duration.ofMillis(100));
    fillRedis();

    assertThatThrownBy(() -> writer.cache().put("k", "new")).isInstanceOf(CacheException.class);

    sharer.assertReplaced("k", "old", null);
  }

  @Test
  void rowThatAwaitsRepairIsMissAtMaxmemory() {
    Node writer = startNodeWithOldValue();
    Trap repair = writer.redis().holdAll(Match.request(Scripts.getSha1(Script.DELETE_ROWS)));
    Node reader = startNode();
    awaitWritable(reader.cache());
    // The reader's own repair would hide the row too.
    Trap readerRepair = reader.redis().holdAll(Match.request(Scripts.getSha1(Script.DELETE_ROWS)));
    fillRedis();

    assertThatThrownBy(() -> writer.cache().put("k", "new")).isInstanceOf(CacheException.class);

    reader.assertReplaced("k", "old", null);
    assertThat(state.findKeys("row:")).hasSize(2);
    repair.release();
    readerRepair.release();
    waitUntil(() -> assertThat(state.findKeys("row:")).hasSize(1));
  }

  @Test
  void readsRemovalsAndClearWorkAtMaxmemory() {
    Node other = startNode();
    Node writer = startNodeWithOldValue();
    writer.cache().putAll(createEntries("k", 4, "v"));
    other.awaitCachedInMemory("k0", "v");
    fillRedis();

    assertThat(other.cache().get("k3")).isEqualTo("v");
    assertThat(other.cache().get("absent", _ -> "loaded")).isEqualTo("loaded");
    assertThat(writer.cache().remove("k")).isTrue();
    writer.cache().removeAll(Set.of("k0", "k1"));
    assertThat(other.cache().getAll(Set.of("k", "k0", "k1", "k2"))).containsOnlyKeys("k2");

    writer.cache().clear();
    assertThat(other.cache().getAll(Set.of("k2", "k3"))).isEmpty();
    waitUntil(() -> assertThat(state.findKeys("row:")).isEmpty());
  }

  @Test
  void evictedRowIsMissAndItsSharersAreStillRevoked() {
    Node other = startNode();
    Node sharer = startNodeWithOldValue();
    evictOnlyRow();

    assertThat(other.cache().get("k")).isNull();
    assertThat(listKeys(other.cache())).isEmpty();
    other.cache().put("k", "new");

    sharer.assertReplaced("k", "old", "new");
  }

  @Test
  void removalOfEvictedRowRevokesItsSharers() {
    Node other = startNode();
    Node sharer = startNodeWithOldValue();
    evictOnlyRow();

    other.cache().remove("k");

    sharer.assertReplaced("k", "old", null);
  }

  @Test
  void conditionalWriteOfEvictedRowRevokesItsSharers() {
    var cache = startNode().cache();
    Node sharer = startNode();
    List<BooleanSupplier> writes =
        List.of(
            () -> cache.replace("k", "new"),
            () -> cache.replace("k", "old", "new"),
            () -> cache.getAndReplace("k", "new") != null,
            () -> cache.remove("k", "old"),
            () -> cache.invoke("k", (entry, _) -> entry.exists()));
    for (BooleanSupplier write : writes) {
      sharer.putWithRetry("k", "old");
      sharer.awaitCachedInMemory("k", "old");
      evictOnlyRow();

      assertThat(write.getAsBoolean()).isFalse();

      sharer.assertReplaced("k", "old", null);
    }
  }

  @Test
  void hitsDoNotExtendCopyOfEvictedRow() {
    Node node = startNode(expireAfterAccess(5));
    node.putWithRetry("k", "old");
    node.awaitCachedInMemory("k", "old");

    // Repeated, since an extension that has already read the row stores it again.
    waitUntil(() -> {
      state.findKeys("row:").forEach(key -> redis.execute("DEL", key));
      assertThat(node.cache().get("k")).isNull();
    });
  }

  @Test
  void readThatShortensDeadlineOfEvictedRowRevokesItsCopy() {
    Node node =
        startNode(
            newConfig()
                .setExpiryPolicyFactory(
                    newExpiryPolicy(
                        () -> toJCacheDuration(ONE_HOUR),
                        () -> toJCacheDuration(Duration.ZERO),
                        () -> null)));
    node.putWithRetry("k", "once");
    evictOnlyRow();

    node.cache().get("k");

    node.assertReplaced("k", "once", null);
  }

  @Test
  void removeAllRevokesRowThatIsEvictedBeforeItsScan() {
    Node remover = startNode(newConfig().setStatisticsEnabled(true));
    Node sharer = startNodeWithOldValue();
    // The pattern of a scan of one cache.
    Trap scan = remover.redis().hold(Match.request("???c"));
    var removal = runAsync(() -> remover.cache().removeAll());
    scan.awaitHit();
    sharer.awaitCachedInMemory("k", "old");
    evictOnlyRow();

    scan.release();
    awaitResult(removal);

    sharer.assertReplaced("k", "old", null);
  }

  @Test
  void scanOfKeysTransfersNoValues() {
    Node node = startNodeWithOldValue();
    node.cache().putAll(createEntries("large", 20, "x".repeat(1_000_000)));
    long initialBytes = Long.parseLong(redis.getInfoField("total_net_output_bytes"));
    List<Object> keys = new ArrayList<>();

    node.cache().unwrap(MethodCache.class).evictIf(key -> !keys.add(key));

    assertThat(keys).hasSize(21).contains("k", "large19");
    assertThat(Long.parseLong(redis.getInfoField("total_net_output_bytes")))
        .isLessThan(initialBytes + MEGABYTE);
  }

  @Test
  void memoryReturnsToBaselineAfterClear() {
    Node node = startNodeWithOldValue();
    assertRowsAreReclaimedAfter(node, node.cache()::clear);
  }

  @Test
  void memoryReturnsToBaselineAfterLostEpoch() {
    assertRowsAreReclaimedAfter(
        startNodeWithOldValue(), () -> redis.execute("DEL", state.getKey("state")));
  }

  @Test
  void reclamationKeepsValidRows() {
    Node node = startNodeWithOldValue();
    var otherCache = node.manager().createCache("other", newConfig());
    otherCache.put("k", "kept");
    node.cache().putAll(createEntries("k", 50, "cleared"));

    node.cache().clear();
    node.cache().put("k", "new");

    waitUntil(() -> assertThat(state.getField("cleared_at")).isNull());
    assertThat(state.findKeys("row:")).hasSize(2);
    Node reader = startNode();
    assertThat(listKeys(reader.cache())).containsExactly("k");
    assertThat(reader.manager().createCache("other", newConfig()).get("k")).isEqualTo("kept");
  }

  @Test
  void rowExpiresOneMinuteAfterItsDeadline() {
    Node node =
        startNode(newConfig().setExpiryPolicyFactory(newHardTtlPolicy(Duration.ofMinutes(5))));
    node.putWithRetry("committed", "v");
    node.cache().get("loaded", _ -> "v");
    node.cache()
        .invoke(
            "locked",
            (entry, _) -> {
              entry.setValue("v");
              return null;
            });

    waitUntil(() -> assertThat(state.findKeys("row:")).hasSize(3));
    assertThat(state.findKeys("row:"))
        .allSatisfy(key -> assertThat((Long) redis.execute("TTL", key)).isBetween(330L, 360L));
    assertThat(state.findKeys("fence:"))
        .isNotEmpty()
        .allSatisfy(key -> assertThat((Long) redis.execute("TTL", key)).isPositive());
  }

  @Test
  void eternalRowHasNoTtl() {
    startNodeWithOldValue();
    assertThat(redis.execute("TTL", state.findKeys("row:").getFirst())).isEqualTo(-1L);
  }

  @Test
  void bulkCallsTransferValuesOfSeveralMegabytes() {
    Node reader = startNode();
    Node writer = startNodeWithOldValue();
    Map<String, String> entries = createEntries("large", 5, "");
    entries.replaceAll((key, _) -> key.repeat(500_000));

    writer.cache().putAll(entries);

    // Comparing the maps with isEqualTo would print them on failure.
    assertThat(reader.cache().getAll(entries.keySet()).equals(entries)).isTrue();
    assertThat(listKeys(startNode().cache())).hasSize(6).containsAll(entries.keySet());
  }
}
