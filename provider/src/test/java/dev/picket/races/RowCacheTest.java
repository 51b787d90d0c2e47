package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.internal.util.Lists;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The recently written rows that Redis caches for Scylla. */
class RowCacheTest extends AbstractRaceTest {
  private Node startNodeWithRowCache(
      String size, MutableConfiguration<String, String> configuration) {
    overrides.setProperty("picket.row-cache-size", size);
    Node node = startNode(configuration);
    overrides.remove("picket.row-cache-size");
    node.putWithRetry(UUID.randomUUID().toString(), "v");
    return node;
  }

  private Node startNodeWithRowCache() {
    return startNodeWithRowCache("64M", new MutableConfiguration<>());
  }

  private static void loadValue(Node node, String key, String value) {
    assertThat(node.cache().get(key, _ -> value)).isEqualTo(value);
  }

  private List<String> listCachedRows() {
    return Lists.map(state.findKeys("row:"), key -> (String) redis.execute("GET", key));
  }

  /** Asserts that Redis has {@code value}, so that only the protocol can keep a reader from it. */
  private void assertRowCacheHas(String value) {
    assertThat(listCachedRows()).anyMatch(row -> row.contains(value));
  }

  @Test
  void loadRemovalAndReloadReadScyllaOnlyOnce() {
    loadScripts();
    Node first = startNodeWithRowCache();
    Node second = startNodeWithRowCache();
    Node third = startNodeWithRowCache();

    // Retries with a new key, since a lost lease or a token reservation adds requests.
    waitUntil(() -> {
      String key = UUID.randomUUID().toString();
      loadValue(first, key, "old");

      assertThat(second.recordTraffic(() -> assertThat(second.cache().get(key)).isEqualTo("old")))
          .isEqualTo(new Traffic(List.of(Script.GET_FENCES), 0));
      assertThat(third.recordTraffic(() -> assertThat(third.cache().remove(key)).isTrue()))
          .isEqualTo(
              new Traffic(List.of(Script.LOCK_KEYS, Script.SEND_REVOCATIONS, Script.UNLOCK), 1));
      assertThat(second.recordTraffic(() -> loadValue(second, key, "new")))
          .isEqualTo(new Traffic(List.of(Script.GET_FENCES, Script.LOCK_KEYS, Script.UNLOCK), 1));
      first.assertReplaced(key, "old", "new");
    });
  }

  @Test
  void rowIsNotServedUnderLaterFence() {
    Node loader = startNodeWithRowCache();
    Node reader = startNodeWithRowCache();
    loadValue(loader, "k", "old");

    // It has no row cache, so it leaves the old row in Redis, and creates a new fence.
    startNode().putWithRetry("k", "new");

    assertRowCacheHas("old");
    reader.assertReplaced("k", "old", "new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "remove", "clear", "invalidate"})
  void replacedRowIsNotUsedAsOldEntry(String write) {
    Node loader = startNodeWithRowCache();
    Node writer = startNodeWithRowCache();
    loadValue(loader, "k", "old");

    // With no other sharer, these store no row.
    switch (write) {
      case "put" -> loader.cache().put("k", "new");
      case "remove" -> loader.cache().remove("k");
      case "clear" -> loader.cache().clear();
      default -> loader.cache().beginInvalidation(Set.of("k")).close();
    }

    assertRowCacheHas("old");
    assertThat(writer.cache().getAndPut("k", "last")).isEqualTo(write.equals("put") ? "new" : null);
  }

  @Test
  void absenceIsNotServedAfterLaterWrite() {
    Node remover = startNodeWithRowCache();
    Node writer = startNode();
    Node reader = startNodeWithRowCache();
    writer.putWithRetry("k", "old");
    remover.cache().remove("k");

    writer.cache().put("k", "new");

    assertThat(listCachedRows())
        .as("the cached absence")
        .singleElement()
        .asString()
        .doesNotContain("old", "new");

    assertThat(reader.cache().putIfAbsent("k", "lost update")).isFalse();
    reader.assertReplaced("k", null, "new");
  }

  @Test
  void rowThatIsReadBeforeAWriteIsNotCachedAfterIt() {
    Node writer = startNodeWithRowCache();
    Node reader = startNodeWithRowCache();
    loadValue(writer, "k", "the old value");
    Trap reply = reader.redis().hold(Match.reply("the old value"));
    var read = supplyAsync(() -> reader.cache().get("k"));
    reply.awaitHit();

    writer.cache().put("k", "new");
    reply.release();

    assertThat(read.join()).isIn("the old value", "new");
    reader.assertReplaced("k", "the old value", "new");
  }

  @Test
  void rowThatAFailedWriterHasErasedInScyllaIsNotServed() {
    Node writer = startNodeWithRowCache();
    loadValue(writer, "k", "old");
    writer.redis().cut();

    assertThatThrownBy(() -> writer.cache().remove("k")).isInstanceOf(CacheException.class);

    overrides.setProperty("picket.row-cache-size", "64M");
    Node reader = startNode();
    assertRowCacheHas("old");
    reader.assertReplaced("k", "old", null);
  }

  @Test
  void readDuringRepairDoesNotReturnErasedRow() {
    Node writer = startNodeWithRowCache();
    Node repairer = startNode();
    Node reader = startNodeWithRowCache();
    loadValue(writer, "k", "old");
    // A lock that changes nothing delays the repair, and leaves the fence valid.
    BlockingPoint inProcessor = newBlockingPoint();
    var _ =
        supplyAsync(() -> repairer.cache().invoke("k", (_, _) -> inProcessor.blockThenReturn("")));
    inProcessor.awaitBlocked();
    writer.redis().cut();
    assertThatThrownBy(() -> writer.cache().remove("k")).isInstanceOf(CacheException.class);
    waitUntil(() -> assertThat(getStatus(reader).doubts()).isPositive());

    Trap reply = reader.redis().hold(Match.replyTo(Scripts.getSha1(Script.GET_FENCES)));
    var read = supplyAsync(() -> reader.cache().get("k"));
    reply.awaitHit();
    inProcessor.release();
    waitUntil(() -> assertThat(getStatus(reader).doubts()).isZero());
    reply.release();

    assertThat(read.join()).as(STALE_READ).isNull();
  }

  @Test
  void expiredRowIsReadFromScyllaSinceItMayHaveBeenExtended() {
    var expiring =
        new MutableConfiguration<String, String>()
            .setExpiryPolicyFactory(
                CreatedExpiryPolicy.factoryOf(
                    new javax.cache.expiry.Duration(TimeUnit.SECONDS, 2)));
    Node loader = startNodeWithRowCache("64M", expiring);
    Node extender = startNodeWithRowCache("64M", expireAfterAccess(3600));
    Node reader = startNodeWithRowCache("64M", expiring);

    // Retries with a new key: on a busy machine the row may expire before it is extended.
    waitUntil(() -> {
      String key = UUID.randomUUID().toString();
      loadValue(loader, key, key + " value");
      assertThat(extender.cache().get(key)).isNotNull();
      sleep(Duration.ofMillis(2100));

      assertRowCacheHas(key + " value");
      assertThat(reader.cache().get(key)).isEqualTo(key + " value");
    });
  }

  @Test
  void onlySmallRowsThatOthersAreLikelyToReadAreStored() {
    Node node = startNodeWithRowCache();
    Node sliding = startNodeWithRowCache("64M", expireAfterAccess(3600));
    Node byDefault = startNode();
    byDefault.putWithRetry("other", "v");

    node.cache().put("unshared", "excluded");
    loadValue(node, "large", "excluded".repeat(2100));
    loadValue(sliding, "sliding", "excluded");
    loadValue(byDefault, "default", "excluded");
    loadValue(node, "small", "included");

    assertRowCacheHas("included");
    assertThat(listCachedRows()).noneMatch(row -> row.contains("excluded"));
    assertThat(state.findKeys("row:"))
        .allSatisfy(key -> assertThat((Long) redis.execute("PTTL", key)).isBetween(1L, 60_000L));
  }

  @Test
  void rateOfStoredBytesIsLimitedAndTheOtherRowsComeFromScylla() {
    int maxBytes = 700_000;
    Node loader = startNodeWithRowCache("" + maxBytes, new MutableConfiguration<>());
    Node reader = startNodeWithRowCache();
    Map<String, String> entries = createEntries("k", 100, "x".repeat(10_000));

    long start = System.nanoTime();
    entries.forEach((key, value) -> loadValue(loader, key, value));
    // A heartbeat's time, which is the clock of the bucket, can be a second old.
    long elapsedSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start) + 2;

    // The bucket holds 10 s of a rate at which 70 s make maxBytes.
    assertThat(listCachedRows().stream().mapToLong(String::length).sum())
        .isBetween(50_000L, maxBytes * (10 + elapsedSeconds) / 70);
    assertThat(reader.cache().getAll(entries.keySet())).isEqualTo(entries);
  }

  @Test
  void fullRedisDoesNotFailAWriteThatIsAlreadyInScylla() {
    Node writer = startNodeWithRowCache();
    Node sharer = startNodeWithRowCache();
    sharer.cache().put("k", "old");
    Trap row = writer.cql().hold(Match.request("the new value"));
    var replaced = supplyAsync(() -> writer.cache().getAndPut("k", "the new value"));
    row.awaitHit();

    redis.execute("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");
    row.release();

    assertThat(replaced.join()).isEqualTo("old");
    sharer.assertReplaced("k", "old", "the new value");
  }
}
