package dev.picket.races;

import static dev.picket.internal.cluster.Scripts.getSha1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rotation, the eviction and the size of the sharer directory. */
class DirectoryRaceTest extends AbstractRaceTest {
  private static final int DIRECTORY_SIZE = 20;

  DirectoryRaceTest() {
    overrides.setProperty("picket.directory-size", "" + DIRECTORY_SIZE);
  }

  private static Set<String> createNewKeys(int count) {
    return createEntries(UUID.randomUUID().toString(), count, "").keySet();
  }

  /** Fills the current generation with new keys of {@code node}, and waits for the next one. */
  private void beginGeneration(Node node) {
    long previous = state.getGeneration();
    Set<String> keys = createNewKeys(DIRECTORY_SIZE);
    waitUntil(() -> {
      node.cache().getAll(keys);
      assertThat(state.getGeneration()).isEqualTo(previous + 1);
    });
  }

  /** Begins a generation, and waits until every member knows it and two generations are live. */
  private void rotateDirectory(Node node) {
    beginGeneration(node);
    long generation = state.getGeneration();
    waitUntil(() -> {
      assertThat(state.getMemberValues("generation")).containsOnly(generation);
      assertThat(state.getOldestGeneration()).isEqualTo(generation - 1);
    });
  }

  /** Returns an instance that has cached "k" as "old", and has missed the put of "new". */
  private Node startNodeWithEntryOfDeletedGeneration() {
    Node writer = startNode();
    Node node = startNode();
    writer.putWithRetry("k", "old");
    node.awaitCachedInMemory("k", "old");
    rotateDirectory(writer);
    rotateDirectory(writer);
    writer.cache().put("k", "new");
    assertThat(state.countRevocationsByMember()).containsOnly(0L);
    node.putWithRetry("other", "v");
    node.awaitMemoryHit("other", "v");
    return node;
  }

  @Test
  void entryOfDeletedGenerationIsNotServed() {
    startNodeWithEntryOfDeletedGeneration().assertReplaced("k", "old", "new");
  }

  @Test
  void entryOfDeletedGenerationIsNotUsedAsOldEntry() {
    String replaced = startNodeWithEntryOfDeletedGeneration().cache().getAndPut("k", "last");

    assertThat(replaced).as(STALE_READ).isNotEqualTo("old");
    assertThat(replaced).isEqualTo("new");
  }

  @Test
  void rowPrefetchedInDeletedGenerationIsNotReturned() {
    Node writer = startNode();
    Node reader = startNode();
    waitUntil(() -> writer.cache().putAll(createEntries("k", 2, "old")));
    var entries = reader.cache().iterator();
    assertThat(entries.next().getValue()).isEqualTo("old");
    rotateDirectory(writer);
    rotateDirectory(writer);
    writer.cache().putAll(createEntries("k", 2, "new"));
    waitUntil(() -> assertThat(getStatus(reader).leased()).isTrue());

    assertThat(entries.next().getValue()).as(STALE_READ).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void epochThatBeginsDuringLookupDoesNotRestoreDeletedGeneration(int pausedLookup) {
    Node writer = startNode();
    Node reader = startNode();
    var untyped = new MutableConfiguration<Object, Object>();
    Cache<Object, Object> written = writer.manager().createCache("keys", untyped);
    Cache<Object, Object> read = reader.manager().createCache("keys", untyped);
    var key = new HashCodeHookKey("k");
    reader.putWithRetry("other", "v");
    written.put(key, "old");
    assertThat(read.get(key)).isEqualTo("old");
    rotateDirectory(writer);
    rotateDirectory(writer);
    written.put(key, "new");
    reader.awaitCachedInMemory("other", "v");

    // The first lookup is the fast path's, and the second the read protocol's.
    var lookupCount = new AtomicInteger();
    Runnable restartGenerations =
        () -> {
          if (lookupCount.incrementAndGet() == pausedLookup) {
            redis.execute("FLUSHALL");
            reader.putWithRetry("other", "v");
          }
        };
    Object value =
        ScopedValue.where(HashCodeHookKey.HOOK, restartGenerations).call(() -> read.get(key));

    assertThat(value).isEqualTo("new");
    assertThat(state.getGeneration()).isEqualTo(1);
  }

  @Test
  void usedEntryStaysAMemoryHitAndUnusedEntryIsRevalidated() {
    loadScripts();
    Node writer = startNode();
    Node reader = startNode();
    for (String key : List.of("used", "unused")) {
      writer.putWithRetry(key, "old");
      reader.awaitCachedInMemory(key, "old");
    }

    for (int i = 0; i < 3; i++) {
      rotateDirectory(writer);
      try (Trap renewal = reader.redis().hold(Match.replyTo(getSha1(Script.RENEW_SHARER)))) {
        reader.awaitMemoryHit("used", "old");
        renewal.awaitHit();
      }
    }

    assertThat(reader.peekMemory("unused")).isNull();
    Traffic revalidation =
        reader.recordTraffic(() -> assertThat(reader.cache().get("unused")).isEqualTo("old"));
    assertThat(revalidation.scripts()).contains(Script.GET_FENCES);
    assertThat(revalidation.rowRequestCount()).isZero();
    for (String key : List.of("used", "unused")) {
      reader.awaitMemoryHit(key, "old");
      writer.cache().put(key, "new");
      reader.assertReplaced(key, "old", "new");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void renewalDoesNotRestoreEntryThatAConcurrentWriteRevoked(boolean renewalRunsFirst) {
    loadScripts();
    Node writer = startNode();
    Node reader = startNode();
    String sha1 = getSha1(Script.RENEW_SHARER);
    Trap renewal =
        holdRenewal(writer, reader, renewalRunsFirst ? Match.replyTo(sha1) : Match.request(sha1));

    writer.cache().put("k", "new");
    renewal.release();

    assertRemainsTrue(() -> assertThat(reader.peekMemory("k")).isNull());
    reader.assertReplaced("k", "old", "new");
    writer.cache().put("k", "last");
    reader.assertReplaced("k", "new", "last");
  }

  @Test
  void renewalAfterDeletionOfItsGenerationFails() {
    loadScripts();
    Node writer = startNode();
    Node reader = startNode();
    Trap renewal = holdRenewal(writer, reader, Match.request(getSha1(Script.RENEW_SHARER)));
    rotateDirectory(writer);
    writer.cache().put("k", "new");
    assertThat(state.countRevocationsByMember()).containsOnly(0L);

    renewal.release();

    assertRemainsTrue(() -> assertThat(reader.peekMemory("k")).as(STALE_READ).isNull());
    reader.assertReplaced("k", "old", "new");
  }

  /** Caches "k" as "old" in {@code reader}, rotates once, and holds the renewal of a hit. */
  private Trap holdRenewal(Node writer, Node reader, Match match) {
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    rotateDirectory(writer);
    Trap renewal = reader.redis().holdAll(match);
    reader.awaitMemoryHit("k", "old");
    renewal.awaitHit();
    return renewal;
  }

  @Test
  void generationOutlivesLeasesThatCoverIt() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    rotateDirectory(writer);
    // The reader has just renewed a lease that covers generations 1 and 2.
    Trap inboxRead = reader.redis().holdAll(Match.request("STREAMS"));
    inboxRead.awaitHit();
    reader.redis().blackhole();
    beginGeneration(writer);
    // The writer's next heartbeat reports generation 3, and would delete generation 1.
    waitUntil(() -> assertThat(state.getMemberValues("generation")).containsExactly(3L, 2L));
    long oldestGeneration = state.getOldestGeneration();

    writer.cache().put("k", "new");

    assertThat(reader.peekMemory("k")).as(STALE_READ).isNull();
    assertThat(oldestGeneration).isEqualTo(1);
    inboxRead.release();
    reader.redis().heal();
    waitUntil(() -> assertThat(state.getOldestGeneration()).isEqualTo(2));
    reader.assertReplaced("k", "old", "new");
  }

  @Test
  void evictedDirectoryBroadcastsAndRecovers() {
    Node writer = startNode();
    Node reader = startNode();
    startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    // Keeps the reader from reporting a later generation, so the evicted one stays live.
    Trap heartbeat = reader.redis().holdAll(Match.request(getSha1(Script.HEARTBEAT)));
    state.deleteKeys("sharers:");
    // Creates the generation's hash again, without its sentinel.
    writer.cache().get("other");

    writer.cache().put("k", "new");

    reader.assertReplaced("k", "old", "new");
    assertThat(state.countRevocationsByMember()).containsExactly(0L, 1L, 1L);
    heartbeat.release();
    waitUntil(() -> assertThat(state.getOldestGeneration()).isEqualTo(2));
    reader.awaitCachedInMemory("k", "new");
    writer.cache().put("k", "last");
    reader.assertReplaced("k", "new", "last");
    assertThat(state.countRevocationsByMember()).containsExactly(0L, 2L, 1L);
  }

  @Test
  void directoryStaysBoundedWithEverNewKeys() {
    Node node = startNode();
    node.putWithRetry("other", "v");
    int keysPerHeartbeat = 2 * DIRECTORY_SIZE;

    for (int i = 0; i < 20; i++) {
      node.cache().getAll(createNewKeys(keysPerHeartbeat));
      // Three generations are live at most, and each takes the keys of up to three heartbeats.
      assertThat(state.getDirectorySize()).isLessThanOrEqualTo(3 * (3L * keysPerHeartbeat + 1));
      List<Long> sequences = state.getMemberValues("sequence");
      waitUntil(() -> assertThat(state.getMemberValues("sequence")).isNotEqualTo(sequences));
    }

    assertThat(state.getOldestGeneration()).isGreaterThan(3);
  }

  @Test
  void directoryIsEmptiedOnlyByTheLastInstanceThatCloses() {
    Node first = startNode();
    Node last = startNode();
    first.putWithRetry("k", "old");
    rotateDirectory(first);
    last.awaitCachedInMemory("k", "old");
    long size = state.getDirectorySize();

    first.manager().close();
    assertThat(state.getDirectorySize()).isGreaterThanOrEqualTo(size);
    last.manager().close();

    assertThat(state.getDirectorySize()).as("only a sentinel").isEqualTo(1);
    Node writer = startNode();
    Node reader = startNode();
    startNode();
    reader.awaitCachedInMemory("k", "old");
    writer.putWithRetry("k", "new");
    reader.assertReplaced("k", "old", "new");
    assertThat(state.countRevocationsByMember()).containsExactly(0L, 1L, 0L);
  }

  @Test
  void directoryShrinksWhenRedisIsOutOfMemory() {
    overrides.clear();
    Node node = startNode();
    node.putWithRetry("k", "v");
    Set<String> keys = createNewKeys(1500);
    waitUntil(() -> {
      node.cache().getAll(keys);
      assertThat(state.getDirectorySize()).isGreaterThan(1500);
    });

    redis.execute("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");

    waitUntil(() -> {
      assertThat(node.cache().get(UUID.randomUUID().toString())).isNull();
      assertThat(state.getDirectorySize()).isLessThan(10);
    });
    assertThat(node.cache().get("k")).isEqualTo("v");
  }
}
