package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.internal.cluster.Scripts.getSha1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.internal.util.Batches;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis loses its last writes and keeps its connections open, as in a failover behind a proxy. */
class RollbackRaceTest extends AbstractRaceTest {
  private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();

  private static Trap holdHeartbeats(Node node) {
    Trap heartbeat = node.redis().holdAll(Match.request(getSha1(Script.HEARTBEAT)));
    heartbeat.awaitHit();
    return heartbeat;
  }

  /**
   * Runs {@code writes}, and rolls them back so that neither instance detects it: {@code writer} is
   * disconnected, and {@code survivor} has received no heartbeat reply with their positions.
   */
  private void loseWrites(Node writer, Node survivor, Runnable writes) {
    try (Trap _ = holdHeartbeats(survivor)) {
      Runnable rollback = redis.prepareRollback();
      writes.run();
      writer.redis().cut();
      // The duration of the failover, which exceeds the error of an estimate of Redis's clock.
      sleep(Duration.ofMillis(200));
      rollback.run();
    }
  }

  @ParameterizedTest
  @CsvSource({"on, put", "off, put", "on, clear", "off, clear"})
  void laterWriteAppliesDespiteEarlierWallClock(String leases, String write) {
    Node ahead = startNode(redis, new MutableConfiguration<>(), "on", new SkewedClock(HOUR_MILLIS));
    Node behind =
        startNode(redis, new MutableConfiguration<>(), leases, new SkewedClock(-HOUR_MILLIS));
    behind.putWithRetry("other", "v");
    ahead.putWithRetry("k", "start");
    String epoch = state.getField("epoch");
    loseWrites(ahead, behind, () -> ahead.cache().put("k", "old"));

    waitUntil(() -> {
      if (write.equals("put")) {
        behind.cache().put("k", "new");
      } else {
        behind.cache().clear();
      }
    });

    assertThat(state.getField("epoch")).isEqualTo(epoch);
    startNode().assertReplaced("k", "old", write.equals("put") ? "new" : null);
  }

  @Test
  void writeWhoseTokenPrecedesALostWriteThrows() {
    Node writer = startNode();
    Node delayed = startNode();
    delayed.putWithRetry("other", "v");
    writer.putWithRetry("k", "start");
    // The request has the time from before the lost write.
    Trap lock = delayed.redis().holdAll(Match.request(Mode.DECIDE.name()));
    var update =
        runAsync(() ->
            delayed
                .cache()
                .invoke(
                    "k",
                    (entry, _) -> {
                      entry.setValue("new");
                      return null;
                    }));
    lock.awaitHit();
    loseWrites(writer, delayed, () -> writer.cache().put("k", "old"));

    lock.release();

    assertFails(update);
    startNode().assertReplaced("k", "old", null);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void revocationThatRepeatsALostNumberIsNotSkipped(int writeCount) {
    Node lostWriter = startNode();
    Node writer = startNode();
    Node reader = startNode();
    Set<String> keys = createEntries("k", writeCount, "old").keySet();
    lostWriter.putWithRetry("lost", "old");
    keys.forEach(key -> writer.putWithRetry(key, "old"));
    reader.awaitCachedInMemory("lost", "old");
    keys.forEach(key -> reader.awaitCachedInMemory(key, "old"));
    var readerHeartbeat = new CompletableFuture<Trap>();
    loseWrites(
        lostWriter,
        writer,
        () -> {
          lostWriter.cache().put("lost", "new");
          readerHeartbeat.complete(holdHeartbeats(reader));
        });

    // The reader has applied revocation 1. The inbox reaches that number again before it reports
    // so.
    var writes = keys.stream().map(key -> runAsync(() -> writer.putWithRetry(key, "new"))).toList();
    waitUntil(() -> assertThat(state.countRevocationsByMember().getLast()).isEqualTo(writeCount));
    readerHeartbeat.join().release();

    writes.forEach(CompletableFuture::join);
    keys.forEach(key -> reader.assertReplaced(key, "old", "new"));
  }

  @Test
  void registrationThatIsLostInsideAPipelineEndsTheEpoch() {
    loadScripts();
    Node writer = startNode();
    Node reader = startNode();
    // Each fence key has the name, so the request for one batch spans several reads of the proxy.
    String longName = "x".repeat(1000);
    Cache<String, String> large =
        reader.manager().createCache(longName, new MutableConfiguration<>());
    writer.putWithRetry("k", "old");
    reader.putWithRetry("other", "v");
    String epoch = state.getField("epoch");
    state.deleteKeys("fence:");
    Trap blocked = blockScriptConnection(reader);
    var read = startQueuedCall(() -> reader.cache().get("k"));
    var nextRead =
        startQueuedCall(() -> large.getAll(createEntries("k", Batches.MAX_SIZE, "").keySet()));
    Runnable rollback = redis.prepareRollback();
    // Matches the name as an argument, which follows the keys.
    Trap endOfPipeline = reader.redis().hold(Match.request("$1000\r\nxxx"));
    blocked.release();
    endOfPipeline.awaitHit();
    waitUntil(() -> assertThat(state.findKeys("fence:")).hasSize(1));

    rollback.run();
    endOfPipeline.release();

    assertThat(read.join()).isEqualTo("old");
    nextRead.join();
    waitUntil(() -> assertThat(state.getField("epoch")).isNotNull().isNotEqualTo(epoch));
    writer.putWithRetry("k", "new");
    reader.assertReplaced("k", "old", "new");
  }
}
