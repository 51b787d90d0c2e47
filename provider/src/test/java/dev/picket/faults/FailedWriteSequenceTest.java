package dev.picket.faults;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.races.AbstractRaceTest;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Deterministic failure sequences. After each test, the keys that no failed write touched must
 * still be present.
 */
class FailedWriteSequenceTest extends AbstractRaceTest {
  private static final Map<String, String> UNTOUCHED_ENTRIES = createEntries("untouched", 20, "v");

  private Node startNodeWithUntouchedKeys() {
    Node node = startNode();
    waitUntil(() -> node.cache().putAll(UNTOUCHED_ENTRIES));
    return node;
  }

  @AfterEach
  void assertUntouchedKeysSurvived() {
    assertThat(startNode().cache().getAll(UNTOUCHED_ENTRIES.keySet())).isEqualTo(UNTOUCHED_ENTRIES);
  }

  private static void awaitRecovery(Node... nodes) {
    for (Node node : nodes) {
      waitUntil(() -> {
        var status = getStatus(node);
        assertThat(status.isHealthy()).isTrue();
        assertThat(status.doubts()).isZero();
      });
    }
  }

  private static void assertPutAllFails(Node node, Map<String, String> entries) {
    assertThatThrownBy(() -> node.cache().putAll(entries)).isInstanceOf(CacheException.class);
  }

  /** Repeats {@code step} on several threads until the result is closed. */
  private static AutoCloseable repeatConcurrently(int threadCount, IntConsumer step) {
    var stopped = new AtomicBoolean();
    var threads =
        IntStream.range(0, threadCount)
            .mapToObj(index ->
                runAsync(() -> {
                  while (!stopped.get()) {
                    step.accept(index);
                  }
                }))
            .toList();
    return () -> {
      stopped.set(true);
      threads.forEach(CompletableFuture::join);
    };
  }

  @Test
  void bulkWriteCompletesAgainstHotKeys() throws Exception {
    Node bulk = startNodeWithUntouchedKeys();
    List<Node> writers = List.of(startNode(), startNode(), startNode());
    var random = new Random(1);
    var putCount = new AtomicInteger();
    // In this order, the first batch has all the hot keys.
    Map<String, String> entries = new LinkedHashMap<>(createEntries("hot", 30, "bulk"));
    entries.putAll(createEntries("cold", 1970, "bulk"));

    try (var _ =
        repeatConcurrently(
            12,
            index -> {
              writers.get(index % 3).cache().put("hot" + random.nextInt(30), "single");
              putCount.incrementAndGet();
            })) {
      waitUntil(() -> assertThat(putCount).hasValueGreaterThan(100));
      bulk.cache().putAll(entries);
    }

    assertThat(bulk.cache().getAll(entries.keySet())).hasSize(2000);
  }

  @Test
  void partitionedInstanceLosesOnlyItsOwnKeys() {
    Node healthy = startNodeWithUntouchedKeys();
    Node partitioned = startNode();
    Cache<String, String> second =
        healthy.manager().createCache("second", new MutableConfiguration<>());
    second.putAll(UNTOUCHED_ENTRIES);
    Map<String, String> failed = createEntries("failed", 2500, "old");
    healthy.cache().putAll(failed);
    partitioned.redis().cut();

    assertPutAllFails(partitioned, failed);
    assertThatThrownBy(() ->
            partitioned.manager().createCache("second", new MutableConfiguration<>()).put("k", "v"))
        .isInstanceOf(CacheException.class);

    waitUntil(() -> assertThat(healthy.cache().getAll(failed.keySet())).isEmpty());
    // The partitioned instance sees that its keys were recovered, and does not remove them again
    // after it reconnects.
    waitUntil(() -> assertThat(getStatus(partitioned).doubts()).isZero());
    healthy.cache().put("failed7", "new");
    partitioned.redis().heal();
    awaitRecovery(partitioned, healthy);
    assertThat(partitioned.cache().get("failed7")).isEqualTo("new");
    assertThat(second.getAll(UNTOUCHED_ENTRIES.keySet())).isEqualTo(UNTOUCHED_ENTRIES);
  }

  @Test
  void otherKeysAreReadFromScyllaWhileRedisIsDown() {
    Node writer = startNodeWithUntouchedKeys();
    Node reader = startNode();
    Map<String, String> failed = createEntries("failed", 2000, "old");
    writer.cache().putAll(failed);
    redis.kill();

    assertPutAllFails(writer, failed);

    for (Node node : List.of(writer, reader)) {
      assertThat(node.cache().get("untouched1", _ -> "loaded")).isEqualTo("v");
      assertThat(node.cache().getAll(failed.keySet())).isEmpty();
    }
    // The in-doubt records remain after their writer has closed.
    writer.manager().close();
    redis.restart();
    awaitRecovery(reader);
  }

  @Test
  void recoveryOfFailedWritesKeepsLaterWrites() {
    Node writer = startNodeWithUntouchedKeys();
    Node other = startNode();
    Map<String, String> failed = createEntries("failed", 1500, "old");
    writer.cache().putAll(failed);
    writer.cql().cut();
    assertPutAllFails(writer, failed);
    assertThat(other.cache().getAll(failed.keySet())).isEmpty();
    other.cache().put("failed1400", "new");

    writer.cql().heal();

    awaitRecovery(writer, other);
    assertThat(writer.cache().getAll(failed.keySet())).isEqualTo(Map.of("failed1400", "new"));
  }

  @Test
  void lockTimeoutOfConditionalWriteKeepsTheEntry() {
    Node holder = startNodeWithUntouchedKeys();
    Node other = startNode();
    holder.cache().put("k", "0");
    BlockingPoint blockingPoint = newBlockingPoint();
    var blockedWrite = startBlockedInvoke(holder.cache(), "k", "1", blockingPoint);

    // Each instance's first call waits for the lock, in Redis or in the holder's JVM. Its other
    // calls queue behind that call.
    Stream.of(holder, other)
        .flatMap(node ->
            Stream.of(
                runAsync(() -> node.cache().invoke("k", (entry, _) -> entry.exists())),
                runAsync(() -> node.cache().replace("k", "0", "2")),
                runAsync(() -> node.cache().remove("k", "0"))))
        .toList()
        .forEach(AbstractRaceTest::assertFails);
    blockingPoint.release();
    blockedWrite.join();

    assertRemainsTrue(() -> assertThat(other.cache().get("k")).isEqualTo("1"));
    assertThat(holder.cache().get("k")).isEqualTo("1");
  }

  @Test
  void localEvictionThatTimesOutThrows() {
    startNodeWithUntouchedKeys();
    overrides.setProperty("picket.caches.c.shared", "false");
    Node local = startNode();
    overrides.clear();
    local.cache().put("k", "v");
    BlockingPoint blockingPoint = newBlockingPoint();
    var _ =
        runAsync(() -> local.cache().invoke("k", (_, _) -> blockingPoint.blockThenReturn(true)));
    blockingPoint.awaitBlocked();

    assertThatThrownBy(() -> local.cache().unwrap(MethodCache.class).evict("k"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("stayed locked");
  }

  @Test
  void failedPutIfAbsentKeepsTheEntry() {
    Node other = startNodeWithUntouchedKeys();
    Node partitioned = startNode();
    partitioned.redis().cut();

    assertThatThrownBy(() -> partitioned.cache().putIfAbsent("untouched1", "other"))
        .isInstanceOf(CacheException.class);

    partitioned.redis().heal();
    awaitRecovery(partitioned, other);
  }

  @Test
  void putRetriedThroughRedisFreezeKeepsItsValue() {
    Node writer = startNodeWithUntouchedKeys();
    Node reader = startNode();
    writer.cache().put("k", "old");
    redis.freeze();
    var _ = CompletableFuture.runAsync(redis::thaw, CompletableFuture.delayedExecutor(6, SECONDS));

    writer.putWithRetry("k", "new");

    for (int i = 0; i < 3; i++) {
      assertRemainsTrue(() -> {
        assertThat(reader.cache().get("k")).isEqualTo("new");
        assertThat(writer.cache().get("k")).isEqualTo("new");
      });
    }
  }

  @Test
  void recoveryThatLocksAfterRetryKeepsRetriedValue() {
    Node writer = startNodeWithUntouchedKeys();
    // The recoverer has no lease, so it delays no write while its request is held.
    Node recoverer = startNodeWithoutLeases();
    Trap recoveryLock = recoverer.redis().holdAll(Match.request(Mode.REPAIR.name()));
    writer.redis().cut();
    assertPutAllFails(writer, Map.of("k", "failed"));
    recoveryLock.awaitHit();
    writer.redis().heal();
    writer.putWithRetry("k", "new");

    recoveryLock.release();

    awaitRecovery(recoverer);
    assertRemainsTrue(() -> assertThat(writer.cache().get("k")).isEqualTo("new"));
  }

  @Test
  void lockScriptThatArrivesAfterTheRetryIsRejected() {
    Node writer = startNodeWithUntouchedKeys();
    Trap lateLock = writer.redis().hold(Match.request(Mode.OVERWRITE.name()));
    assertPutAllFails(writer, Map.of("k", "failed"));
    writer.putWithRetry("k", "new");

    lateLock.release();

    for (int i = 0; i < 3; i++) {
      assertRemainsTrue(() -> assertThat(writer.cache().get("k")).isEqualTo("new"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "on, true, put",
    "on, false, put",
    "off, true, put",
    "off, false, put",
    "off, false, remove",
    "on, false, clear",
    "off, false, clear"
  })
  void writeAfterRedisLostItsLastWritesAppliesOrThrows(
      String leases, boolean sameInstance, String operation) {
    startNodeWithUntouchedKeys().manager().close();
    // A new epoch's tokens start ahead of the time, so they would repeat.
    redis.execute("FLUSHALL");
    Node first = startNode(redis, new MutableConfiguration<>(), leases);
    Node second = sameInstance ? first : startNode(redis, new MutableConfiguration<>(), leases);
    Cache<String, String> firstCache =
        first.manager().createCache("rolled back", new MutableConfiguration<>());
    Cache<String, String> cache =
        sameInstance
            ? firstCache
            : second.manager().createCache("rolled back", new MutableConfiguration<>());
    waitUntil(() -> firstCache.put("k", "0"));
    Runnable rollback = redis.prepareRollback();
    for (int i = 1; i <= 5; i++) {
      firstCache.put("k", "old " + i);
    }
    if (!sameInstance && leases.equals("off")) {
      // Disconnects the only instance that could report the lost writes.
      first.redis().blackhole();
    }
    rollback.run();

    waitUntil(() -> {
      switch (operation) {
        case "put" -> cache.put("k", "new");
        case "remove" -> cache.remove("k");
        default -> cache.clear();
      }
    });

    first.redis().heal();
    Cache<String, String> auditCache =
        startNode().manager().createCache("rolled back", new MutableConfiguration<>());
    assertThat(auditCache.get("k")).isEqualTo(operation.equals("put") ? "new" : null);
  }

  @Test
  void fillBlockSurvivesRedisRestart() {
    Node holder = startNodeWithUntouchedKeys();
    Node loader = startNode();
    try (var _ = holder.cache().beginInvalidation(Set.of("k"))) {
      redis.restart();
      loader.putWithRetry("probe", "v");

      assertThat(loader.cache().get("k", _ -> "old")).isEqualTo("old");
      assertThat(loader.cache().containsKey("k")).isFalse();
    }
    assertThat(loader.cache().get("k", _ -> "new")).isEqualTo("new");
    assertThat(holder.cache().get("k")).isEqualTo("new");
  }

  @Test
  void fillBlockRestoredLateRemovesLoadedValue() {
    Node holder = startNodeWithUntouchedKeys();
    Node loader = startNode();
    try (var _ = holder.cache().beginInvalidation(Set.of("k"))) {
      holder.redis().cut();
      redis.restart();
      waitUntil(() -> assertThat(loader.cache().lookup("k").fill("old")).isTrue());

      holder.redis().heal();

      waitUntil(() -> assertThat(loader.cache().get("k")).isNull());
      assertThat(loader.cache().lookup("k").fill("old")).isFalse();
    }
  }

  @Test
  void closeWaitsForActiveWrites() {
    Node other = startNodeWithUntouchedKeys();
    Node closing = startNode();
    Trap rowWrite = closing.cql().hold(Match.request("written during close"));
    var write = runAsync(() -> closing.cache().put("k", "written during close"));
    rowWrite.awaitHit();

    var close = runAsync(closing.manager()::close);
    waitUntil(() -> assertThat(closing.cache().isClosed()).isTrue());
    assertRemainsTrue(() -> assertThat(close).isNotDone());
    rowWrite.release();

    write.join();
    close.join();
    assertThat(other.cache().get("k")).isEqualTo("written during close");
  }

  @Test
  void interruptsOfVirtualThreadsFailNoWrite() throws Exception {
    Node node = startNodeWithUntouchedKeys();
    node.redis().delay(Duration.ofMillis(1));
    long connectionCount = Long.parseLong(redis.getInfoField("total_connections_received"));
    Map<String, String> written = createEntries("written", 50, "v");

    try (var _ =
        repeatConcurrently(
            4,
            _ -> {
              Thread reader =
                  Thread.startVirtualThread(() -> node.cache().get(UUID.randomUUID().toString()));
              while (reader.isAlive()) {
                reader.interrupt();
                LockSupport.parkNanos(200_000);
              }
            })) {
      written.forEach(node.cache()::put);
    }

    assertThat(node.cache().getAll(written.keySet())).isEqualTo(written);
    assertThat(Long.parseLong(redis.getInfoField("total_connections_received")))
        .isEqualTo(connectionCount);
  }

  @Test
  void swallowedEvictionReturnsOnceNoOtherInstanceServesTheEntry() {
    Node reader = startNodeWithUntouchedKeys();
    Node partitioned = startNode();
    for (String key : List.of("a", "b", "c")) {
      reader.cache().put(key, "old");
    }
    partitioned.redis().cut();

    for (String key : List.of("a", "b", "c")) {
      reader.awaitCachedInMemory(key, "old");
      partitioned.cache().unwrap(MethodCache.class).evict(key);
      assertThat(reader.cache().get(key)).isNull();
    }
  }

  @Test
  void evictionDuringFullOutageInvalidatesNearCacheBeforeLeasesResume() {
    Node reader = startNodeWithUntouchedKeys();
    Node writer = startNode();
    reader.cache().put("k", "old");
    reader.awaitCachedInMemory("k", "old");
    reader.redis().cut();
    writer.redis().cut();
    MethodCache methods = writer.cache().unwrap(MethodCache.class);
    methods.evict("first");

    // No instance can recover the key, so an eviction that waited would block until its timeout.
    var evictions = runAsync(() -> IntStream.range(0, 20).forEach(_ -> methods.evict("k")));

    assertThat(evictions).succeedsWithin(Duration.ofSeconds(20));
    reader.redis().heal();
    for (int i = 0; i < 3; i++) {
      assertRemainsTrue(() -> assertThat(reader.cache().get("k")).isNull());
    }
  }

  @Test
  void selectiveEvictionCompletesTheFailedClearWhoseLockItTakes() {
    Node node = startNodeWithUntouchedKeys();
    Cache<Object, Object> cache =
        node.manager().createCache("cleared", new MutableConfiguration<>());
    cache.put("k", "old");
    Trap lock = node.redis().hold(Match.request(Mode.OVERWRITE.name()));
    var eviction = runAsync(() -> cache.unwrap(MethodCache.class).evictIf(_ -> false));
    lock.awaitHit();

    // Creates the abandoned lock that a clear leaves when it fails while Scylla is down.
    redis.execute("HSET", state.getKey("state"), "l:*cleared", "A");
    lock.release();

    eviction.join();
    assertThat(cache.get("k")).isNull();
  }

  @Test
  void instanceThatJoinsAfterRedisRollbackKeepsItsWrites() {
    startNodeWithUntouchedKeys().manager().close();
    redis.execute("FLUSHALL");
    Node closedInstance = startNode();
    closedInstance.putWithRetry("k", "0");
    closedInstance.manager().close();
    Runnable rollback = redis.prepareRollback();
    Node rolledBackInstance = startNode();
    IntStream.range(0, 5).forEach(i -> rolledBackInstance.putWithRetry("k", "old " + i));
    rolledBackInstance.manager().close();
    rollback.run();
    Node joined = startNode();
    joined.awaitCachedInMemory("untouched1", "v");

    joined.putWithRetry("k", "new");

    assertThat(startNode().cache().get("k")).isEqualTo("new");
  }
}
