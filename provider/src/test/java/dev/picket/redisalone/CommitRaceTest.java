package dev.picket.redisalone;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.contract.support.RecordingListener;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.rows.RedisRowWriter;
import dev.picket.internal.util.Clock;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.util.List;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;

/** Interleavings of a write that is one script with other calls and with lost messages. */
class CommitRaceTest extends AbstractRedisAloneTest {
  /** A value that occurs in no other traffic. */
  private static final String VALUE = "the committed value";

  /** Blocks a writer while it builds its script, after it has installed its placeholder. */
  private static final class PausingClock implements Clock {
    volatile BlockingPoint pause;

    @Override
    public long now() {
      return Clock.system().now();
    }

    @Override
    public long currentTimeMillis() {
      Class<?> caller =
          StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
      long millis = Clock.system().currentTimeMillis();
      return pause != null && caller == RedisRowWriter.class
          ? pause.blockThenReturn(millis)
          : millis;
    }
  }

  /** Calls {@code put}, and runs {@code concurrentCalls} while {@code match} is withheld. */
  private static void putWhileHolding(Node writer, Match match, Runnable concurrentCalls) {
    Trap trap = writer.redis().hold(match);
    var put = runAsync(() -> writer.cache().put("k", VALUE));
    trap.awaitHit();
    concurrentCalls.run();
    trap.release();
    awaitResult(put);
  }

  private String readOnlyRow() {
    List<String> keys = state.findKeys("row:");
    assertThat(keys).hasSize(1);
    return (String) redis.execute("GET", keys.getFirst());
  }

  @Test
  void conditionalCommitWithLostReplyReportsSuccess() {
    Node writer = startNodeWithOldValue();
    Trap reply = writer.redis().lose(Match.replyTo(VALUE));

    assertThat(writer.cache().replace("k", "old", VALUE)).isTrue();

    assertThat(reply.wasHit()).isTrue();
    writer.assertReplaced("k", "old", VALUE);
  }

  @Test
  void repeatedCommitDoesNotOverwriteLaterWrite() {
    Node other = startNodeWithoutLeases();
    Node writer = startNodeWithOldValue();

    putWhileHolding(
        writer,
        Match.replyTo(VALUE),
        () -> {
          other.cache().put("k", "later");
          writer.redis().resetConnections();
        });

    writer.assertReplaced("k", VALUE, "later");
    other.assertReplaced("k", VALUE, "later");
  }

  @Test
  void lateCommitIsRejected() {
    Node writer = startNodeWithOldValue();
    Trap commits = writer.redis().holdAll(Match.request(VALUE));
    assertThatThrownBy(() -> writer.cache().put("k", VALUE)).isInstanceOf(CacheException.class);
    awaitNoDoubts(writer);
    writer.putWithRetry("k", "later");

    commits.release();

    // A read by another instance would add a sharer, which also rejects the commit.
    assertRemainsTrue(() -> assertThat(readOnlyRow()).contains("later"));
    writer.assertReplaced("k", VALUE, "later");
  }

  @Test
  void commitDelayedOverOneSecondTakesLocks() {
    Node writer = startNodeWithOldValue();
    Runnable delay =
        () -> {
          long deadline = System.currentTimeMillis() + 1100;
          waitUntil(() ->
              assertThat(Long.parseLong(state.getField("heartbeat_at"))).isGreaterThan(deadline));
        };

    var traffic = writer.recordTraffic(() -> putWhileHolding(writer, Match.request(VALUE), delay));

    assertThat(traffic.scripts())
        .containsSubsequence(Script.COMMIT_ROWS, Script.UNLOCK_DENYING_OOM);
    writer.assertReplaced("k", "old", VALUE);
  }

  @Test
  void iteratorDoesNotReturnRowThatItsOwnInstanceHasJustReplaced() {
    var clock = new PausingClock();
    Node other = startNodeWithoutLeases();
    Node writer = startNode(redis, new MutableConfiguration<>(), "on", clock);
    waitUntil(() -> writer.cache().putAll(createEntries("k", 2, "old")));
    writer.awaitCachedInMemory("k0", "old");
    var beforeSend = newBlockingPoint();
    clock.pause = beforeSend;
    var put = runAsync(() -> writer.cache().putAll(createEntries("k", 2, VALUE)));
    beforeSend.awaitBlocked();
    var entries = writer.cache().iterator();
    assertThat(entries.next().getValue()).isEqualTo("old");
    Trap reply = writer.redis().hold(Match.replyTo(VALUE));
    beforeSend.release();
    reply.awaitHit();
    assertThat(other.cache().get("k0")).isEqualTo(VALUE);

    var second = supplyAsync(() -> entries.next().getValue());

    // A read from Redis waits behind the held reply, whereas the prefetched row would not.
    assertThat(completesWithoutBlocking(second)).isFalse();
    reply.release();
    assertThat(awaitResult(second)).isEqualTo(VALUE);
    awaitResult(put);
  }

  @Test
  void readerDoesNotCacheDuringCommitWhosePlaceholderWasRevoked() {
    var clock = new PausingClock();
    Node other = startNodeWithoutLeases();
    Node writer = startNode(redis, new MutableConfiguration<>(), "on", clock);
    writer.putWithRetry("k", "old");
    writer.awaitCachedInMemory("k", "old");
    var beforeSend = newBlockingPoint();
    clock.pause = beforeSend;
    var put = runAsync(() -> writer.cache().put("k", VALUE));
    beforeSend.awaitBlocked();

    other.cache().put("k", "intermediate");
    assertThat(writer.cache().get("k")).isEqualTo("intermediate");

    // The commit could now replace that row, and would send no revocation to its own instance.
    assertThat(writer.peekMemory("k")).isNull();
    beforeSend.release();
    awaitResult(put);
    writer.assertReplaced("k", "intermediate", VALUE);
  }

  @Test
  void writerStopsServingOldValueBeforeItsCommitIsVisible() {
    Node other = startNode();
    Node writer = startNodeWithOldValue();

    putWhileHolding(
        writer,
        Match.replyTo(VALUE),
        () -> {
          other.assertReplaced("k", "old", VALUE);
          assertThat(writer.peekMemory("k")).as(STALE_READ).isNotEqualTo("old");
        });

    writer.assertReplaced("k", "old", VALUE);
  }

  @Test
  void readInFlightOnTheSameInstanceDoesNotCacheOldValue() {
    Node writer = startNode();
    awaitWritable(writer.cache());
    Node first = startNode();
    first.putWithRetry("k", "the old value");
    first.manager().close();
    Trap reply = writer.redis().hold(Match.reply("the old value"));
    var read = supplyAsync(() -> writer.cache().get("k"));
    reply.awaitHit();

    var put = runAsync(() -> writer.cache().put("k", VALUE));
    completesWithoutBlocking(put);
    reply.release();
    awaitResult(put);
    writer.assertReplaced("k", "the old value", VALUE);

    assertThat(awaitResult(read)).isIn("the old value", VALUE);
    writer.assertReplaced("k", "the old value", VALUE);
  }

  @Test
  void readDuringCommitOnTheSameInstanceDoesNotCacheOldValue() {
    Node writer = startNodeWithOldValue();
    Trap commit = writer.redis().hold(Match.request(VALUE));
    var put = runAsync(() -> writer.cache().put("k", VALUE));
    commit.awaitHit();

    var read = supplyAsync(() -> writer.cache().get("k"));
    completesWithoutBlocking(read);
    commit.release();
    awaitResult(put);

    assertThat(awaitResult(read)).isIn("old", VALUE);
    writer.assertReplaced("k", "old", VALUE);
  }

  @Test
  void sharerThatRegistersBeforeTheCommitIsRevoked() {
    Node reader = startNode();
    Node writer = startNodeWithOldValue();

    putWhileHolding(writer, Match.request(VALUE), () -> reader.awaitCachedInMemory("k", "old"));

    reader.assertReplaced("k", "old", VALUE);
  }

  @Test
  void listenerThatRegistersBeforeTheCommitGetsItsEvent() {
    Node observer = startNode();
    Node writer = startNodeWithOldValue();
    var listener = new RecordingListener();

    putWhileHolding(
        writer,
        Match.request(VALUE),
        () -> observer.cache().registerCacheEntryListener(listener.newConfiguration()));

    listener.awaitEvents("UPDATED k old>" + VALUE);
  }

  @Test
  void commitWaitsForAnotherInstancesLock() {
    Node owner = startNodeWithoutLeases();
    Node writer = startNodeWithOldValue();
    Trap commit = writer.redis().hold(Match.request(VALUE));
    var put = runAsync(() -> writer.cache().put("k", VALUE));
    commit.awaitHit();
    var inProcessor = newBlockingPoint();
    var invocation =
        supplyAsync(() ->
            owner
                .cache()
                .invoke(
                    "k",
                    (entry, _) -> {
                      String previous = entry.getValue();
                      entry.setValue(inProcessor.blockThenReturn("processed"));
                      return previous;
                    }));
    inProcessor.awaitBlocked();

    commit.release();
    assertThat(completesWithoutBlocking(put)).isFalse();
    inProcessor.release();

    assertThat(awaitResult(invocation)).isEqualTo("old");
    awaitResult(put);
    owner.assertReplaced("k", "processed", VALUE);
  }

  @Test
  void conditionalCommitFailsAfterAnotherInstancesWrite() {
    Node other = startNodeWithoutLeases();
    Node writer = startNodeWithOldValue();
    Trap commit = writer.redis().hold(Match.request(VALUE));
    var replace = supplyAsync(() -> writer.cache().replace("k", "old", VALUE));
    commit.awaitHit();

    other.cache().put("k", "later");
    commit.release();

    assertThat(awaitResult(replace)).isFalse();
    writer.assertReplaced("k", "old", "later");
  }

  @Test
  void commitAfterClearIsKept() {
    Node other = startNode();
    Node writer = startNodeWithOldValue();

    putWhileHolding(writer, Match.request(VALUE), other.cache()::clear);

    other.assertReplaced("k", "old", VALUE);
    writer.assertReplaced("k", "old", VALUE);
  }

  @Test
  void clearAfterCommitRemovesItBeforeItsReplyArrives() {
    Node other = startNode();
    Node writer = startNodeWithOldValue();

    putWhileHolding(writer, Match.replyTo(VALUE), other.cache()::clear);

    writer.assertReplaced("k", VALUE, null);
    other.assertReplaced("k", VALUE, null);
  }
}
