package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.ExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes whose requests or replies are delayed, lost or duplicated. */
class WriteRaceTest extends AbstractRaceTest {
  @Test
  void writerDoesNotCacheItsValueIfAnotherWriteFollowedItsUnlock() {
    Node first = startNode();
    Node second = startNode();
    first.putWithRetry("k", "start");
    first.awaitCachedInMemory("k", "start");
    Trap unlockReply = first.redis().hold(Match.replyTo("CONFIRM"));
    var put = runAsync(() -> first.cache().put("k", "first"));
    unlockReply.awaitHit();

    second.putWithRetry("k", "second");
    unlockReply.release();

    put.join();
    assertRemainsTrue(() -> assertThat(first.cache().get("k")).isEqualTo("second"));
  }

  @Test
  void processorDoesNotReadCachedRowWhoseRevocationIsDelayed() {
    Node delayed = startNode();
    Node other = startNode();
    other.putWithRetry("k", "old");
    delayed.awaitCachedInMemory("k", "old");
    Trap revocation = delayed.redis().holdAll(Match.reply("digests"));
    other.cache().put("k", "new");
    revocation.awaitHit();

    assertThat(delayed.cache().<String>invoke("k", (entry, _) -> entry.getValue()))
        .isEqualTo("new");
    revocation.release();
  }

  @Test
  void ownWriteDoesNotSkipEarlierRevocation() {
    Node delayed = startNode();
    Node other = startNode();
    other.putWithRetry("k", "old");
    delayed.awaitCachedInMemory("k", "old");
    Trap revocation = delayed.redis().holdAll(Match.reply("digests"));
    var put = runAsync(() -> other.cache().put("k", "new"));
    revocation.awaitHit();
    delayed.cache().put("own", "v");
    put.join();
    delayed.redis().resetConnections();
    revocation.release();

    delayed.awaitCachedInMemory("own", "v");
    assertThat(delayed.cache().get("k")).isEqualTo("new");
  }

  @Test
  void delayedRowWriteDoesNotOverwriteLaterWrite() {
    Node paused = startNode();
    Node other = startNode();
    paused.putWithRetry("k", "start");
    Trap rowWrite = paused.cql().hold(Match.request("late value"));
    var put = runAsync(() -> paused.cache().put("k", "late value"));
    rowWrite.awaitHit();
    // The writer can now neither unlock nor remove the key later.
    paused.redis().cut();
    redis.execute("FLUSHALL");
    other.putWithRetry("k", "new");
    assertFails(put);
    paused.manager().close();

    rowWrite.release();

    Node auditor = startNodeWithoutLeases();
    assertRemainsTrue(() -> assertThat(auditor.cache().get("k")).isNotEqualTo("late value"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DECIDE", "CONFIRM"})
  void scriptIsRetriedAfterLostReplyAndAppliedOnce(String script) {
    Node writer = startNode();
    writer.putWithRetry("k", "a");
    var runCount = new AtomicInteger();
    Trap lostReply = writer.redis().lose(Match.replyTo(script));

    writer
        .cache()
        .invoke(
            "k",
            (entry, _) -> {
              entry.setValue(entry.getValue() + runCount.incrementAndGet());
              return null;
            });

    assertThat(lostReply.wasHit()).isTrue();
    assertThat(startNode().cache().get("k")).isEqualTo("a1");
    assertThat(runCount).hasValue(1);
  }

  @Test
  void duplicatedReplyCompletesNoOtherCall() {
    Node writer = startNode();
    Node nonMember = startNodeWithoutLeases();
    writer.putWithRetry("k", "old");
    assertThat(nonMember.cache().get("k")).isEqualTo("old");
    Trap duplicatedReply = nonMember.redis().duplicate(Match.replyTo(":fence:"));
    assertThat(nonMember.cache().get("k")).isEqualTo("old");
    duplicatedReply.awaitHit();

    writer.cache().put("k", "new");

    assertThat(nonMember.cache().get("k")).isEqualTo("new");
  }

  @Test
  void lockAcquiredAfterCallerTimedOutIsReleased() {
    Node delayed = startNode();
    Node other = startNode();
    delayed.putWithRetry("k", "old");
    Trap lock = delayed.redis().hold(Match.request(Mode.OVERWRITE.name()));
    assertThatThrownBy(() -> delayed.cache().put("k", "lost")).isInstanceOf(CacheException.class);
    waitUntil(() -> assertThat(other.cache().get("k")).isNull());

    lock.release();

    assertRemainsTrue(() -> assertThat(other.cache().get("k")).isNull());
    other.cache().put("k", "new");
    assertThat(delayed.cache().get("k")).isIn("new", null);
  }

  @Test
  void writeThatLostItsLockThrowsAndResultsInMiss() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    Trap unlock = writer.redis().hold(Match.request("CONFIRM"));
    var put = runAsync(() -> writer.cache().put("k", "unconfirmed"));
    unlock.awaitHit();

    redis.execute("FLUSHALL");
    unlock.release();

    assertFails(put);
    assertThat(writer.cache().get("k")).isNull();
    waitUntil(() -> assertThat(reader.cache().get("k")).isNull());
  }

  @Test
  void activeWriteCompletesAndLeasesRenewAtMaxMemory() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("other", "v");
    reader.awaitCachedInMemory("other", "v");
    BlockingPoint blockingPoint = newBlockingPoint();
    var write = startBlockedInvoke(writer.cache(), "k", "v", blockingPoint);

    redis.execute("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");
    blockingPoint.release();

    write.join();
    assertThat(reader.cache().get("k")).isEqualTo("v");
    // Longer than a lease.
    sleep(java.time.Duration.ofMillis(1200));
    waitUntil(() -> assertThat(reader.peekMemory("other")).isEqualTo("v"));
  }

  @Test
  void readThatShortensDeadlineDoesNotRemoveSlowWrite() {
    var shortening =
        new MutableConfiguration<String, String>()
            .setExpiryPolicyFactory(ShortenOnAccessPolicy::new);
    Node writer = startNode(shortening);
    Node reader = startNode(shortening);
    writer.putWithRetry("k", "old");
    BlockingPoint blockingPoint = newBlockingPoint();
    var write =
        runAsync(() ->
            writer
                .cache()
                .invoke(
                    "k",
                    (entry, _) -> {
                      entry.setValue(
                          blockingPoint.blockThenReturn(writer.cache().get("k") + " and new"));
                      return null;
                    }));
    blockingPoint.awaitBlocked();
    var read = supplyAsync(() -> reader.cache().get("k"));
    for (int i = 0; i < 3; i++) {
      assertRemainsTrue(() -> assertThat(write).isNotDone());
    }

    blockingPoint.release();

    write.join();
    assertThat(read.join()).startsWith("old");
    assertRemainsTrue(() -> assertThat(reader.cache().get("k")).isEqualTo("old and new"));
  }

  private static final class ShortenOnAccessPolicy implements ExpiryPolicy {
    @Override
    public Duration getExpiryForCreation() {
      return Duration.ONE_HOUR;
    }

    @Override
    public Duration getExpiryForAccess() {
      return Duration.FIVE_MINUTES;
    }

    @Override
    public Duration getExpiryForUpdate() {
      return Duration.ONE_HOUR;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "remove"})
  void expiryExtensionDoesNotUndoConcurrentWrite(String write) {
    var sliding =
        new MutableConfiguration<String, String>()
            .setExpiryPolicyFactory(
                AccessedExpiryPolicy.factoryOf(new Duration(TimeUnit.SECONDS, 10)));
    Node reader = startNode(sliding);
    Node writer = startNode(sliding);
    writer.putWithRetry("k", "old");
    Trap extension = reader.redis().hold(Match.request(Mode.TRY.name()));
    waitUntil(() -> {
      reader.cache().get("k");
      assertThat(extension.wasHit()).isTrue();
    });

    if (write.equals("put")) {
      writer.cache().put("k", "new");
    } else {
      writer.cache().remove("k");
    }
    try (Recording recording = reader.redis().startRecording()) {
      extension.release();
      waitUntil(() -> assertThat(recording.getRequests()).contains("CONFIRM"));
    }

    assertThat(startNode().cache().get("k")).isEqualTo(write.equals("put") ? "new" : null);
  }
}
