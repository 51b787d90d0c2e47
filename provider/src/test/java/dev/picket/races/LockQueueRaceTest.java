package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.internal.cluster.lock.RedisLock.Priority;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Locks are granted in the order in which instances requested them. */
class LockQueueRaceTest extends AbstractRaceTest {
  private int countWaiters() {
    var fields = (List<?>) redis.execute("HGETALL", state.getKey("state"));
    Set<String> waiters = new HashSet<>();
    for (int i = 0; i < fields.size(); i += 2) {
      if (fields.get(i).toString().startsWith("q:")) {
        waiters.addAll(List.of(fields.get(i + 1).toString().split(" ")));
      }
    }
    return waiters.size();
  }

  private CompletableFuture<Void> startQueued(Runnable write) {
    int expected = countWaiters() + 1;
    var result = runAsync(write);
    waitUntil(() -> assertThat(countWaiters()).isEqualTo(expected));
    return result;
  }

  private static CompletableFuture<Void> lockKey(
      Node node, String key, BlockingPoint blockingPoint) {
    var result =
        runAsync(() -> node.cache().invoke(key, (_, _) -> blockingPoint.blockThenReturn(true)));
    blockingPoint.awaitBlocked();
    return result;
  }

  @Test
  void laterWriteOfFreeKeyWaitsForQueuedBulkWrite() {
    Node holder = startNode();
    Node bulk = startNode();
    Node single = startNode();
    BlockingPoint blockingPoint = newBlockingPoint();
    var _ = lockKey(holder, "a", blockingPoint);
    var bulkWrite = startQueued(() -> bulk.cache().putAll(Map.of("a", "bulk", "b", "bulk")));
    var singleWrite = startQueued(() -> single.cache().put("b", "single"));

    blockingPoint.release();

    bulkWrite.join();
    singleWrite.join();
    assertThat(holder.cache().get("b")).isEqualTo("single");
    assertThat(countWaiters()).isZero();
  }

  @Test
  void keyWriteRunsBetweenTwoClears() {
    Node holder = startNode();
    Node first = startNode();
    Node writer = startNode();
    Node second = startNode();
    BlockingPoint blockingPoint = newBlockingPoint();
    var _ = lockKey(holder, "a", blockingPoint);
    var firstClear = runAsync(first.cache()::clear);
    waitUntil(
        () -> assertThat(redis.execute("HEXISTS", state.getKey("state"), "l:*c")).isEqualTo(1L));
    var write = startQueued(() -> writer.cache().put("b", "v"));
    var secondClear = startQueued(second.cache()::clear);

    blockingPoint.release();

    Stream.of(firstClear, write, secondClear).forEach(CompletableFuture::join);
    assertThat(holder.cache().get("b")).isNull();
  }

  @Test
  void nestedWriteIsNotDeadlockedByQueuedWrites() {
    Node holder = startNode();
    Node bulk = startNode();
    BlockingPoint blockingPoint = newBlockingPoint();
    var processor =
        runAsync(() ->
            holder
                .cache()
                .invoke(
                    "a",
                    (_, _) -> {
                      blockingPoint.blockThenReturn(true);
                      holder.cache().put("b", "nested");
                      return null;
                    }));
    blockingPoint.awaitBlocked();
    var bulkWrite = startQueued(() -> bulk.cache().putAll(Map.of("a", "bulk", "b", "bulk")));
    // This write holds the JVM-local lock of "b" in the holder, and queues in Redis behind the bulk
    // write.
    var singleWrite = startQueued(() -> holder.cache().put("b", "single"));

    blockingPoint.release();

    Stream.of(processor, bulkWrite, singleWrite).forEach(CompletableFuture::join);
    assertThat(holder.cache().get("a")).isEqualTo("bulk");
  }

  @Test
  void retriedRequestDoesNotQueueBehindItsOwnWaiters() {
    Node first = startNode();
    Node second = startNode();
    first.putWithRetry("k", "v");
    Trap reply = first.redis().hold(Match.replyTo(Mode.DECIDE.name()));
    var firstWrite = runAsync(() -> first.cache().invoke("k", (entry, _) -> entry.exists()));
    reply.awaitHit();
    var secondWrite = startQueued(() -> second.cache().put("k", "second"));

    try (Recording recording = first.redis().startRecording()) {
      first.redis().resetConnections();
      firstWrite.join();
      secondWrite.join();

      assertThat(recording.getRequests())
          .contains(Mode.DECIDE.name())
          .doesNotContain(Priority.OVERDUE.name());
    }
  }
}
