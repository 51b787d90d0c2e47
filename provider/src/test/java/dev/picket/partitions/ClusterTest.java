package dev.picket.partitions;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport;
import dev.picket.PicketCache;
import dev.picket.contract.support.RecordingListener;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.RedisKeys;
import dev.picket.internal.util.Lists;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A namespace with the default 16 partitions, on a cluster of three primaries with replicas. */
@ParameterizedClass
@EnumSource(names = {"SCYLLA", "REDIS"})
class ClusterTest extends AbstractPartitionTest {
  private static final int PARTITION_COUNT = 16;
  private static final List<String> KEYS = findKeyOfEachPartition(PARTITION_COUNT);

  private final RedisCluster cluster = RedisCluster.startWithReplicas();
  private final Partitioned<RedisKeys> redisKeys = RedisKeys.create(namespace, PARTITION_COUNT);

  @BeforeEach
  void registerCluster() {
    resources.push(cluster);
  }

  private String getStateKey(String cacheKey) {
    return redisKeys.get(KEYS.indexOf(cacheKey)).state;
  }

  private List<String> readEpochs(List<String> keys) {
    return Lists.map(
        keys,
        key ->
            (String)
                cluster.getPrimary(getStateKey(key)).execute("HGET", getStateKey(key), "epoch"));
  }

  /** Overwrites and reads keys on two instances until it is closed, and checks every read. */
  private static final class CheckedWorkload implements AutoCloseable {
    private final List<CompletableFuture<Void>> loops;
    private volatile boolean closed;

    /** A write of one of {@code fallibleKeys} may throw, and a read of one may miss. */
    CheckedWorkload(Node writer, Node reader, List<String> keys, List<String> fallibleKeys) {
      loops =
          Lists.map(
              keys,
              key ->
                  CompletableFuture.runAsync(
                      () -> repeatCalls(writer, reader, key, fallibleKeys.contains(key)),
                      Thread.ofPlatform().daemon()::start));
    }

    private void repeatCalls(Node writer, Node reader, String key, boolean fallible) {
      for (int version = 0; !closed; version++) {
        String value = "v" + version;
        try {
          writer.cache().put(key, value);
          assertThat(reader.cache().get(key)).as(STALE_READ).isIn(value, fallible ? null : value);
        } catch (CacheUnavailableException e) {
          assertThat(fallible).as("a write of %s may fail with %s", key, e).isTrue();
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }

    @Override
    public void close() {
      closed = true;
      loops.forEach(CompletableFuture::join);
    }
  }

  @SuppressWarnings("unchecked")
  private static Node openCache(Node node, String name) {
    var cache = node.manager().createCache(name, new MutableConfiguration<String, String>());
    return new Node(node.manager(), cache.unwrap(PicketCache.class), null, null);
  }

  /** Kills the primary of the first partition, which also stores the namespace's mode. */
  @Test
  void otherShardsKeepTheirHitsAndWritesWhilePrimaryIsReplaced() {
    Node writer = connectTo(cluster.getUrl());
    Node reader = connectTo(cluster.getUrl());
    Node idleReader = openCache(reader, "idle");
    cacheOnAll(KEYS, "old", openCache(writer, "idle"), idleReader);
    RedisServer killed = cluster.getPrimary(redisKeys.get(0).state);
    List<String> affected =
        Lists.filter(KEYS, key -> cluster.getPrimary(getStateKey(key)).equals(killed));
    List<String> unaffected = Lists.filter(KEYS, key -> !affected.contains(key));
    assertThat(affected).hasSizeBetween(5, 6);

    try (var _ = new CheckedWorkload(writer, reader, KEYS, affected)) {
      cluster.killAndAwaitFailover(killed);
      waitUntil(
          () -> assertThat(getStatus(writer).writable() && getStatus(reader).writable()).isTrue());
    }

    unaffected.forEach(key -> idleReader.awaitMemoryHit(key, "old"));
    affected.forEach(key -> assertThat(idleReader.peekMemory(key)).isNull());
    cacheOnAll(KEYS, "new", writer, reader);
  }

  @Test
  void onlyMovedPartitionsPauseWhenPrimaryIsAdded() {
    Node writer = connectTo(cluster.getUrl());
    Node reader = connectTo(cluster.getUrl());
    Node idleReader = openCache(reader, "idle");
    cacheOnAll(KEYS, "old", openCache(writer, "idle"), idleReader);
    // The first partition is also the anchor of its shard.
    List<String> moved = KEYS.subList(0, 4);
    List<String> unmoved = KEYS.subList(4, PARTITION_COUNT);
    List<String> epochs = readEpochs(unmoved);

    try (var _ = new CheckedWorkload(writer, reader, KEYS, moved)) {
      RedisServer added = cluster.addPrimary();
      for (String key : Lists.map(moved, this::getStateKey)) {
        cluster.moveSlot(
            key,
            cluster.getPrimary(key),
            added,
            () -> LockSupport.parkNanos(Duration.ofMillis(300).toNanos()));
      }
      cacheOnAll(moved, "moved", openCache(writer, "probe"), openCache(reader, "probe"));
      assertThat((List<?>) added.execute("KEYS", "*:state")).hasSize(moved.size());
    }

    assertThat(readEpochs(unmoved)).isEqualTo(epochs);
    unmoved.forEach(key -> idleReader.awaitMemoryHit(key, "old"));
  }

  @Test
  void writeWaitsWhileItsSlotMoves() {
    Node node = connectTo(cluster.getUrl());
    String key = KEYS.getLast();
    node.putWithRetry(key, "old");
    RedisServer source = cluster.getPrimary(getStateKey(key));
    RedisServer target =
        Lists.filter(cluster.getPrimaries(), other -> !other.equals(source)).getFirst();
    List<CompletableFuture<Void>> writes = new ArrayList<>();

    cluster.moveSlot(
        getStateKey(key),
        source,
        target,
        () -> {
          writes.add(node.cache().async().put(key, "new"));
          assertRemainsTrue(() -> assertThat(writes.getFirst()).isNotDone());
        });

    writes.getFirst().join();
    node.assertReplaced(key, "old", "new");
  }

  @Test
  void remoteListenerReceivesEventsOfEachKeyInOrder() {
    Node first = connectTo(cluster.getUrl());
    Node second = connectTo(cluster.getUrl());
    cacheOnAll(KEYS, "0", first, second);
    var listener = RecordingListener.registerOn(connectTo(cluster.getUrl()).cache());

    for (int version = 1; version <= 5; version++) {
      String value = Integer.toString(version);
      (version % 2 == 0 ? first : second)
          .cache()
          .putAll(KEYS.stream().collect(toMap(key -> key, _ -> value)));
    }

    waitUntil(() -> assertThat(listener.getEvents()).hasSize(5 * PARTITION_COUNT));
    for (String key : KEYS) {
      assertThat(listener.getEvents())
          .filteredOn(event -> event.contains(" " + key + " "))
          .hasSize(5)
          .isSorted();
    }
  }

  @Test
  void onlyNamespaceWithRowsInRedisKeepsItsPartitionCountByDefault() {
    overrides.setProperty("picket.redis.partitions", "1");
    Node first = connectTo(cluster.getUrl());
    cacheOnAll(KEYS, "kept", first, first);
    overrides.clear();

    if (rowTier == EntryReport.Tier.REDIS) {
      assertThat(connectTo(cluster.getUrl()).cache().getAll(Set.copyOf(KEYS)))
          .hasSize(PARTITION_COUNT);
    } else {
      assertThatThrownBy(() -> connectTo(cluster.getUrl())).hasMessageContaining("not 16");
    }
  }

  @Test
  void instanceHasFewConnectionsToEachShard() {
    Node node = connectTo(cluster.getUrl());
    RecordingListener.registerOn(node.cache());
    KEYS.forEach(key -> node.putWithRetry(key, "value"));

    for (RedisServer primary : cluster.getPrimaries()) {
      long count =
          String.valueOf(primary.execute("CLIENT", "LIST", "TYPE", "normal"))
              .lines()
              .filter(line -> line.contains("user=default"))
              .count();
      // Scripts, heartbeats, events, and with Redis alone the votes.
      assertThat(count).isBetween(2L, rowTier == EntryReport.Tier.REDIS ? 4L : 3L);
    }
  }
}
