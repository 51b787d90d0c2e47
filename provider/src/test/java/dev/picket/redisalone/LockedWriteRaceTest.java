package dev.picket.redisalone;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.internal.store.shared.StoreSpecs;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryUpdatedListener;
import org.junit.jupiter.api.Test;

/** Interleavings of a write under locks, whose unlock stores its rows. */
class LockedWriteRaceTest extends AbstractRedisAloneTest {
  private static final String UNLOCK = Scripts.getSha1(Script.UNLOCK_DENYING_OOM);

  @Test
  void repeatedUnlockDoesNotOverwriteLaterWrite() {
    Node other = startNodeWithOldValue();
    Node writer = startNode();
    awaitWritable(writer.cache());
    Trap reply = writer.redis().hold(Match.replyTo(UNLOCK));
    var replaced = supplyAsync(() -> writer.cache().getAndPut("k", "first"));
    reply.awaitHit();

    other.cache().put("k", "later");
    writer.redis().resetConnections();
    reply.release();

    assertThat(awaitResult(replaced)).isEqualTo("old");
    writer.assertReplaced("k", "first", "later");
    other.assertReplaced("k", "first", "later");
  }

  @Test
  void unlockThatHasLostOneLockLeavesItsOtherKeysForRepair() {
    Node reader = startNodeWithOldValue();
    reader.cache().put("lost", "old");
    Node writer = startNode();
    awaitWritable(writer.cache());
    Trap unlock = writer.redis().hold(Match.request(UNLOCK));
    Trap reply = writer.redis().hold(Match.reply("LOST"));
    var put = runAsync(() -> writer.cache().putAll(Map.of("k", "new", "lost", "new")));
    unlock.awaitHit();

    String lock = "l:" + StoreSpecs.computeDigest("lost").toBase64() + "c";
    assertThat(redis.execute("HDEL", state.getKey("state"), lock)).isEqualTo(1L);
    unlock.release();
    reply.awaitHit();

    // The writer has not learned of the failure, and may die before it does.
    reader.assertReplaced("k", "old", null);
    reply.release();
    assertFails(put);
  }

  @Test
  void listenerOfTheWriterReadsTheNewValue() {
    Node other = startNodeWithOldValue();
    Node writer = startNode();
    awaitWritable(writer.cache());
    var valueInListener = new CompletableFuture<String>();
    CacheEntryUpdatedListener<String, String> listener =
        _ -> valueInListener.complete(other.cache().get("k"));
    writer
        .cache()
        .registerCacheEntryListener(
            new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    Trap unlock = writer.redis().hold(Match.request("CONFIRM"));

    var put = runAsync(() -> writer.cache().put("k", "new"));

    assertThat(awaitResult(valueInListener)).isEqualTo("new");
    unlock.release();
    awaitResult(put);
  }
}
