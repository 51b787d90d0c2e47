package dev.picket.partitions;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport;
import dev.picket.Mark;
import dev.picket.PicketManager;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.RedisKeys;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.internal.util.Clock;
import dev.picket.races.RedisState;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Interleavings across the four partitions of one Redis, and changes of the partition count. */
@ParameterizedClass
@EnumSource(names = {"SCYLLA", "REDIS"})
class PartitionRaceTest extends AbstractPartitionTest {
  private static final int PARTITION_COUNT = 4;
  private static final List<String> KEYS = findKeyOfEachPartition(PARTITION_COUNT);

  private final Partitioned<RedisKeys> redisKeys = RedisKeys.create(namespace, PARTITION_COUNT);

  @BeforeEach
  void prepareSettings() {
    setPartitionCount(PARTITION_COUNT);
    loadScripts();
  }

  private void setPartitionCount(int count) {
    overrides.setProperty("picket.redis.partitions", Integer.toString(count));
  }

  /** Sets the timestamps of the mode and partitions keys to 10 s ago, so that they have expired. */
  private void expireLayout() {
    for (String name : List.of("mode", "partitions")) {
      String key = "picket:{%s}:%s".formatted(namespace, name);
      String value = (String) redis.execute("GET", key);
      redis.execute(
          "SET",
          key,
          value.replaceFirst("\\d+$", Long.toString(System.currentTimeMillis() - 10_000)));
    }
  }

  private Node restartWith(Node previous, int partitionCount) {
    previous.manager().close();
    expireLayout();
    setPartitionCount(partitionCount);
    return startNode();
  }

  @Test
  void lostStateEmptiesOnlyItsPartition() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOnAll(KEYS, "old", writer, reader);

    redis.execute("DEL", redisKeys.get(1).state);

    writer.putWithRetry(KEYS.get(1), "new");
    assertThat(reader.cache().get(KEYS.get(1))).as(STALE_READ).isNotEqualTo("old");
    reader.awaitCachedInMemory(KEYS.get(1), "new");
    List.of(0, 2, 3).forEach(index -> reader.awaitMemoryHit(KEYS.get(index), "old"));
  }

  @Test
  void lostLayoutIsRestoredByRunningInstance() {
    Node node = startNode();
    cacheOnAll(KEYS, "old", node, node);
    Object firstEpoch = redis.execute("HGET", redisKeys.get(0).state, "epoch");

    redis.execute(
        "DEL",
        "picket:{%s}:mode".formatted(namespace),
        "picket:{%s}:partitions".formatted(namespace));

    waitUntil(() ->
        assertThat(redis.execute("HGET", redisKeys.get(0).state, "epoch"))
            .isNotEqualTo(firstEpoch));
    node.putWithRetry(KEYS.getFirst(), "new");
    KEYS.subList(1, PARTITION_COUNT).forEach(key -> node.awaitMemoryHit(key, "old"));
  }

  @Test
  void revocationIsAcknowledgedThroughAnchorWithoutHeartbeat() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOnAll(KEYS, "old", writer, reader);

    try (Recording recording = reader.redis().startRecording()) {
      var traffic = writer.recordTraffic(() -> writer.cache().put(KEYS.get(2), "new"));

      assertThat(traffic.scripts()).containsSubsequence(Script.SEND_REVOCATIONS, Script.SIGNAL);
      String acksKey =
          redisKeys.get(0).state.replaceFirst("state$", "acks:" + getStatus(writer).instance());
      waitUntil(() -> assertThat(recording.getRequests()).contains(acksKey));
    }
    reader.assertReplaced(KEYS.get(2), "old", "new");
  }

  @Test
  void hitNeedsLeaseOfItsOwnPartition() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOnAll(KEYS, "old", writer, reader);
    String state = redisKeys.get(3).state;

    // Every script on a state of the wrong type fails, so only this partition's lease ends.
    redis.execute("SET", state, "not a hash");

    waitUntil(() -> assertThat(reader.peekMemory(KEYS.get(3))).isNull());
    KEYS.subList(0, 3).forEach(key -> reader.awaitMemoryHit(key, "old"));
    assertThat(getStatus(reader).redisProblem()).contains("WRONGTYPE");
    writer.cache().put(KEYS.get(2), "new");
    reader.assertReplaced(KEYS.get(2), "old", "new");
  }

  @Test
  void failedBulkWriteRemovesItsKeysInEveryPartition() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOnAll(KEYS, "old", writer, reader);
    redis.execute("SET", redisKeys.get(1).state, "not a hash");

    assertThatThrownBy(
            () -> writer.cache().putAll(KEYS.stream().collect(toMap(key -> key, _ -> "new"))))
        .isInstanceOf(CacheUnavailableException.class);

    List.of(0, 2, 3).forEach(index -> reader.assertReplaced(KEYS.get(index), "old", null));
    writer.cache().put(KEYS.get(2), "newer");
    reader.awaitCachedInMemory(KEYS.get(2), "newer");
    redis.execute("DEL", redisKeys.get(1).state);
    waitUntil(() -> assertThat(getStatus(writer).doubts()).isZero());
    reader.assertReplaced(KEYS.get(1), "old", null);
  }

  @Test
  void failedClearLeavesOnlyItsPartitionInDoubt() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOnAll(KEYS, "old", writer, reader);
    String state = redisKeys.get(2).state;
    redis.execute(
        "EVAL",
        "redis.call('RENAME', KEYS[1], 'saved') redis.call('SET', KEYS[1], '')",
        "1",
        state);

    assertThatThrownBy(writer.cache()::clear).isInstanceOf(CacheUnavailableException.class);
    assertRemainsTrue(() -> assertThat(getStatus(writer).doubts()).isOne());
    writer.cache().put(KEYS.getFirst(), "new");
    reader.awaitCachedInMemory(KEYS.getFirst(), "new");
    redis.execute("RENAME", "saved", state);

    waitUntil(() -> assertThat(getStatus(writer).doubts()).isZero());
    reader.assertReplaced(KEYS.getFirst(), "old", "new");
    waitUntil(() -> assertThat(getStatus(reader).writable()).isTrue());
    KEYS.subList(1, PARTITION_COUNT).forEach(key -> reader.assertReplaced(key, "old", null));
  }

  @Test
  void duplicatedRequestDoesNotAnswerAnotherPartition() {
    Node writer = startNode();
    Node reader = startNode();
    for (int i = 0; i < 10; i++) {
      String value = "value " + i;
      cacheOnAll(KEYS.subList(3, 4), "old", writer, reader);
      try (Trap duplicated =
          writer
              .redis()
              .duplicate(Match.request(redisKeys.get(1).state.replaceFirst("state$", "fence:")))) {
        waitUntil(
            () -> writer.cache().putAll(KEYS.stream().collect(toMap(key -> key, _ -> value))));
        assertThat(duplicated.wasHit()).isTrue();
      }
      reader.assertReplaced(KEYS.get(3), "old", value);
    }
    assertThat(redisKeys.all())
        .map(keys -> redis.execute("HGET", keys.state, "n:" + getStatus(writer).instance()))
        .map(number -> Long.parseLong((String) number) >> 45)
        .containsExactly(0L, 1L, 2L, 3L);
  }

  /** An earlier release records a failed clear for the whole cache. */
  @Test
  void wholeCacheRecordIsRepairedInEveryPartition() {
    assumeThat(rowTier).isEqualTo(EntryReport.Tier.SCYLLA);
    Node node = startNode();
    cacheOnAll(KEYS, "old", node, node);

    try (CqlSession cql = getServers().openCql()) {
      cql.execute(
          "INSERT INTO picket.picket_control (namespace, kind, name, value) VALUES (?, 'MARKER', 'other:*c', '*c') USING TIMESTAMP 1",
          namespace);
    }

    waitUntil(() -> assertThat(node.cache().getAll(Set.copyOf(KEYS))).isEmpty());
    waitUntil(() -> assertThat(getStatus(node).doubts()).isZero());
    assertThat(startNode().cache().getAll(Set.copyOf(KEYS))).isEmpty();
  }

  @Test
  void partitionsStopBeforeAnotherLayoutCanTakeOver() {
    assumeThat(rowTier).isEqualTo(EntryReport.Tier.REDIS);
    var clock = new OffsetClock();
    Node node = startNode(redis, new MutableConfiguration<>(), "on", clock);
    cacheOnAll(KEYS, "old", node, node);
    redis.execute("SET", redisKeys.get(0).state, "not a hash");
    waitUntil(() -> assertThat(node.peekMemory(KEYS.getFirst())).isNull());
    node.awaitMemoryHit(KEYS.getLast(), "old");
    String mode = (String) redis.execute("GET", "picket:{%s}:mode".formatted(namespace));
    assertThat(Long.parseLong(mode.replaceFirst(".*:", "")))
        .isGreaterThan(System.currentTimeMillis() + 40_000);

    clock.offsetNanos = Duration.ofSeconds(55).toNanos();

    assertRemainsTrue(() -> assertThat(node.peekMemory(KEYS.getLast())).isNull());
  }

  /** Otherwise the others could remove a member that has just renewed its lease. */
  @Test
  void firstHeartbeatAfterPauseCountsForMemberTimeout() {
    var clock = new OffsetClock();
    Node node = startNode(redis, new MutableConfiguration<>(), "on", clock);
    var firstPartition = new RedisState(redis, namespace, PARTITION_COUNT);
    Supplier<String> readHeartbeatTime = () -> firstPartition.getField("heartbeat_at");
    Supplier<String> readMembers = () -> firstPartition.getMemberValues("sequence").toString();
    // An idle partition has heartbeats that leave the member's sequence unchanged.
    waitUntil(() -> {
      String members = readMembers.get();
      String time = readHeartbeatTime.get();
      waitUntil(() -> assertThat(readHeartbeatTime.get()).isNotEqualTo(time));
      assertThat(readMembers.get()).isEqualTo(members);
    });

    for (int i = 0; i < 4; i++) {
      Trap heartbeat = node.redis().hold(Match.replyTo(Scripts.getSha1(Script.HEARTBEAT)));
      heartbeat.awaitHit();
      Trap next = node.redis().hold(Match.replyTo(Scripts.getSha1(Script.HEARTBEAT)));
      long sequence = firstPartition.getMemberValues("sequence").getFirst();
      clock.offsetNanos = Duration.ofSeconds(9L * (i + 1)).toNanos();
      heartbeat.release();
      next.awaitHit();

      assertThat(firstPartition.getMemberValues("sequence").getFirst()).isGreaterThan(sequence);
      next.release();
    }
  }

  private static final class OffsetClock implements Clock {
    volatile long offsetNanos;

    @Override
    public long now() {
      return Clock.system().now() + offsetNanos;
    }

    @Override
    public long currentTimeMillis() {
      return Clock.system().currentTimeMillis();
    }
  }

  @Test
  void markCoversEveryPartition() {
    Node node = startNode();
    Node other = startNode();
    cacheOnAll(KEYS, "old", other, other);
    Mark[] mark = new Mark[1];
    waitUntil(() -> {
      mark[0] = node.cache().mark();
      assertThat(KEYS).allMatch(key -> node.cache().isUnchangedSince(key, mark[0]));
    });

    other.cache().remove(KEYS.get(3));

    assertThat(KEYS)
        .map(key -> node.cache().isUnchangedSince(key, mark[0]))
        .containsExactly(true, true, true, false);
  }

  @Test
  void otherPartitionCountFailsAtStartUp() {
    Node node = startNode();
    cacheOnAll(KEYS, "old", node, node);
    setPartitionCount(2);

    assertThatThrownBy(this::startNode)
        .hasMessageContaining("has 4 partitions, not 2")
        .hasMessageContaining("picket.redis.partitions");

    KEYS.forEach(key -> node.awaitMemoryHit(key, "old"));
  }

  /** The states of the four partitions survive, and must not make their rows or tokens current. */
  @Test
  void returnToEarlierCountServesNoOlderValue() {
    Node first = startNode();
    cacheOnAll(KEYS, "old", first, first);
    Node second = restartWith(first, 1);
    boolean keepsRows = rowTier == EntryReport.Tier.SCYLLA;
    KEYS.forEach(key -> assertThat(second.cache().get(key)).isEqualTo(keepsRows ? "old" : null));
    cacheOnAll(KEYS, "new", second, second);

    Node third = restartWith(second, PARTITION_COUNT);

    waitUntil(() -> assertThat(getStatus(third).writable()).isTrue());
    KEYS.forEach(key -> third.assertReplaced(key, "old", keepsRows ? "new" : null));
    cacheOnAll(KEYS, "newest", third, startNode());
  }

  @Test
  void namespaceIsDroppedInEveryPartition() {
    Node node = startNode();
    cacheOnAll(KEYS, "old", node, node);
    var manager = node.manager().unwrap(PicketManager.class);
    assertThat(manager.storedCaches()).containsExactly("c");

    manager.dropNamespace();

    assertThat((List<?>) redis.execute("KEYS", "*:state")).isEmpty();
    assertThat((List<?>) redis.execute("KEYS", "*:row:*")).isEmpty();
    assertThat(startNode().cache().getAll(Set.copyOf(KEYS))).isEmpty();
  }
}
