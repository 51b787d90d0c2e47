package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.lock.LockCall;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheWriterException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Single-key writes whose locks are acquired by one batched script call. */
class LockBatchingRaceTest extends AbstractRaceTest {
  /** The lock mode of a batch. Tests wait for it in the requests, so a stale value fails them. */
  private static final String BATCH_MODE = LockCall.BATCH_MODE;

  private static final List<String> KEYS = List.of("a", "b", "c");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void batchedWritesShareOneRevocationAndReturnTheirOwnOldValues(boolean leases) {
    Node writer = leases ? startNode() : startNodeWithoutLeases();
    Node reader = startNode();
    cacheOldValues(writer, reader);
    // The fence of "b" then differs from those of the other keys, and from that of the writer's
    // cached row.
    reader.cache().put("b", "newer b");
    long before = readLastPosition();

    var writes = replaceInOneBatch(writer);

    assertThat(writes).map(CompletableFuture::join).containsExactly("old a", "newer b", "old c");
    assertThat(readLastPosition()).isEqualTo(before + 1);
    assertAllValuesAreNew(reader);
  }

  @Test
  void batchedWritesRevokeTheSharersOfTheirOwnKeys() {
    Node writer = startNode();
    List<Node> readers = KEYS.stream().map(_ -> startNode()).toList();
    for (int i = 0; i < KEYS.size(); i++) {
      writer.putWithRetry(KEYS.get(i), "old");
      readers.get(i).awaitCachedInMemory(KEYS.get(i), "old");
    }
    readers.getLast().redis().blackhole();

    var writes = replaceInOneBatch(writer);

    for (int i = 0; i < KEYS.size(); i++) {
      writes.get(i).join();
      assertThat(readers.get(i).peekMemory(KEYS.get(i))).isNull();
    }
    assertThat(state.countRevocationsByMember()).containsExactly(0L, 1L, 1L, 1L);
    readers.getLast().redis().heal();
  }

  @Test
  void lockedKeyIsNotAcquiredAndBlocksNoOtherKey() {
    Node writer = startNode();
    Node other = startNode();
    cacheOldValues(writer, other);
    BlockingPoint blockingPoint = newBlockingPoint();
    var processor = startBlockedInvoke(other.cache(), "b", "processed", blockingPoint);

    var writes = replaceInOneBatch(writer);

    assertThat(writes.get(0).join()).isEqualTo("old a");
    assertThat(writes.get(2).join()).isEqualTo("old c");
    assertRemainsTrue(() -> assertThat(writes.get(1)).isNotDone());
    blockingPoint.release();
    processor.join();
    assertThat(writes.get(1).join()).isEqualTo("processed");
    assertAllValuesAreNew(other);
  }

  @Test
  void blockedOrFailingCacheWriterAffectsOnlyItsOwnKey() {
    BlockingPoint blockingPoint = newBlockingPoint();
    Node writer =
        startNode(
            CallbackWriter.newWriteThroughConfig(value -> {
              if (value.equals("new b")) {
                throw blockingPoint.blockThenReturn(new CacheWriterException("rejected"));
              }
            }));
    Node reader = startNode();
    cacheOldValues(writer, reader);

    var writes = replaceInOneBatch(writer);

    blockingPoint.awaitBlocked();
    assertThat(writes.get(0).join()).isEqualTo("old a");
    assertThat(writes.get(2).join()).isEqualTo("old c");
    blockingPoint.release();
    assertFails(writes.get(1));
    assertThat(KEYS).map(reader.cache()::get).containsExactly("new a", "old b", "new c");
  }

  @Test
  void batchIsRetriedAfterLostReplyAndLosesNoEntry() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOldValues(writer, reader);
    Trap lostReply = writer.redis().lose(Match.replyTo(BATCH_MODE));

    var writes = replaceInOneBatch(writer);

    assertThat(writes).map(CompletableFuture::join).containsExactly("old a", "old b", "old c");
    assertThat(lostReply.wasHit()).isTrue();
    assertAllValuesAreNew(reader);
  }

  @Test
  void batchThatArrivesAfterItsWritesCompletedIsRejected() {
    Node writer = startNode();
    Node reader = startNode();
    cacheOldValues(writer, reader);
    String sent;
    try (Recording recording = writer.redis().startRecording()) {
      replaceInOneBatch(writer).forEach(CompletableFuture::join);
      sent = recording.getRequests();
    }
    long before = readLastPosition();

    var reply = (List<?>) redis.execute("EVALSHA", extractBatchArguments(sent));

    assertThat(reply.getLast()).isEqualTo("STALE");
    assertThat(readLastPosition()).isEqualTo(before);
    assertAllValuesAreNew(reader);
  }

  @Test
  void twoWritesOfOneKeyDoNotBothAcquireItsLock() {
    Node writer = startNode();
    writer.putWithRetry("k", "old");
    var untyped = new MutableConfiguration<Object, Object>();
    Cache<Object, Object> first = writer.manager().createCache("twice", untyped);
    first.put("k", "old");
    List<CompletableFuture<Object>> writes;
    try (Trap _ = blockScriptConnection(writer)) {
      writes = new ArrayList<>(List.of(startQueuedCall(() -> first.getAndPut("k", "first"))));
      // A reopened cache has new per-key queues, while calls on the closed cache are still running.
      var _ = runAsync(first::close);
      waitUntil(() -> assertThat(writer.manager().getCacheNames()).doesNotContain("twice"));
      Cache<Object, Object> second = writer.manager().createCache("twice", untyped);
      writes.add(startQueuedCall(() -> second.getAndPut("k", "second")));
    }

    assertThat(writes.stream().map(CompletableFuture::join).toList())
        .isIn(List.of("old", "first"), List.of("second", "old"));
  }

  /**
   * Extracts the arguments of the batched call. In RESP, each argument is a line that follows a
   * line with its length.
   */
  private static String[] extractBatchArguments(String requests) {
    String request =
        Stream.of(requests.split("\\*\\d+\r\n", -1))
            .filter(each -> each.contains(BATCH_MODE))
            .findFirst()
            .orElseThrow();
    return request.lines().filter(line -> !line.startsWith("$")).skip(1).toArray(String[]::new);
  }

  private static void cacheOldValues(Node writer, Node reader) {
    for (String key : KEYS) {
      writer.putWithRetry(key, "old " + key);
      reader.awaitCachedInMemory(key, "old " + key);
    }
  }

  private static void assertAllValuesAreNew(Node reader) {
    assertThat(KEYS).map(reader.cache()::get).containsExactly("new a", "new b", "new c");
  }

  private long readLastPosition() {
    return Long.parseLong(state.getField("position"));
  }

  private static List<CompletableFuture<String>> replaceInOneBatch(Node writer) {
    try (Recording recording = writer.redis().startRecording()) {
      List<CompletableFuture<String>> writes;
      try (Trap _ = blockScriptConnection(writer)) {
        writes =
            KEYS.stream()
                .map(k -> startQueuedCall(() -> writer.cache().getAndPut(k, "new " + k)))
                .toList();
      }
      waitUntil(() -> assertThat(recording.getRequests()).contains(BATCH_MODE));
      return writes;
    }
  }
}
