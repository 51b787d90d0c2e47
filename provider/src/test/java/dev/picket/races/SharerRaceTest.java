package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.startBlockedInvoke;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.internal.cluster.Scripts.getSha1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.Script;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.ExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every instance that may serve a key stays registered as its sharer until it is revoked. */
class SharerRaceTest extends AbstractRaceTest {
  @Test
  void writeRevokesEarlierReader() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");

    writer.cache().put("k", "new");

    reader.assertReplaced("k", "old", "new");
  }

  @Test
  void writeRevokesEarlierWriter() {
    Node first = startNode();
    Node second = startNode();
    first.putWithRetry("k", "old");
    first.awaitMemoryHit("k", "old");

    second.putWithRetry("k", "new");

    first.assertReplaced("k", "old", "new");
  }

  @Test
  void unlockWithoutRevocationKeepsTheSharers() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");

    Traffic traffic =
        writer.recordTraffic(() -> writer.cache().invoke("k", (entry, _) -> entry.exists()));
    assertThat(traffic.scripts()).contains(Script.UNLOCK).doesNotContain(Script.REVOKE);
    writer.cache().put("k", "new");

    reader.assertReplaced("k", "old", "new");
  }

  @Test
  void unlockWithUnsentRevocationKeepsTheSharers() {
    Node writer = startNode();
    Node reader = startNode();
    // Its put revokes the key with the lock, and fails before it sends the revocation.
    Node failing =
        startNode(
            new MutableConfiguration<String, String>().setExpiryPolicyFactory(FailingPolicy::new));
    writer.putWithRetry("other", "v");
    cacheAbsence(reader, "k");
    String position = state.getField("position");

    Traffic traffic =
        failing.recordTraffic(() ->
            assertThatThrownBy(() -> failing.cache().put("k", "v"))
                .isInstanceOf(LinkageError.class));
    assertThat(traffic.scripts()).contains(Script.UNLOCK).doesNotContain(Script.SEND_REVOCATIONS);
    assertThat(state.getField("position")).isNotEqualTo(position);
    writer.cache().put("k", "new");

    reader.assertReplaced("k", null, "new");
  }

  /** Throws an {@link Error}, since the cache would replace an exception with a default expiry. */
  private static final class FailingPolicy implements ExpiryPolicy {
    @Override
    public javax.cache.expiry.Duration getExpiryForCreation() {
      throw new LinkageError("thrown by the test");
    }

    @Override
    public javax.cache.expiry.Duration getExpiryForAccess() {
      return null;
    }

    @Override
    public javax.cache.expiry.Duration getExpiryForUpdate() {
      return null;
    }
  }

  @Test
  void readerThatRegistersUnderAProcessorsLockIsRevoked() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    BlockingPoint blockingPoint = newBlockingPoint();
    var write = startBlockedInvoke(writer.cache(), "k", "new", blockingPoint);
    reader.awaitCachedInMemory("k", "old");

    blockingPoint.release();

    write.join();
    reader.assertReplaced("k", "old", "new");
  }

  @Test
  void loadWaitsForSharerOfCachedAbsence() {
    Node loader = startNode();
    Node reader = startNode();
    loader.putWithRetry("other", "v");
    cacheAbsence(reader, "k");
    Trap revocation = reader.redis().holdAll(Match.reply("digests"));

    assertThat(loader.cache().get("k", _ -> "loaded")).isEqualTo("loaded");

    revocation.awaitHit();
    reader.assertReplaced("k", null, "loaded");
    revocation.release();
  }

  @Test
  void loadFromCachedAbsenceDoesNotOverwriteConcurrentPut() {
    Node writer = startNode();
    Node loader = startNode();
    writer.putWithRetry("other", "v");
    cacheAbsence(loader, "k");
    BlockingPoint blockingPoint = newBlockingPoint();
    var load =
        supplyAsync(() -> loader.cache().get("k", _ -> blockingPoint.blockThenReturn("old")));
    blockingPoint.awaitBlocked();

    writer.cache().put("k", "new");
    blockingPoint.release();

    assertThat(load.join()).isEqualTo("old");
    loader.assertReplaced("k", "old", "new");
    writer.assertReplaced("k", "old", "new");
  }

  @Test
  void removerThatCachedTheAbsenceIsRevoked() {
    Node remover = startNode();
    Node loader = startNode();
    remover.putWithRetry("k", "old");
    remover.cache().remove("k");
    assertThat(remover.recordTraffic(() -> remover.cache().get("k")).rowRequestCount()).isZero();

    waitUntil(() -> {
      loader.cache().get("k", _ -> "loaded");
      assertThat(loader.peekMemory("k")).isEqualTo("loaded");
    });

    remover.assertReplaced("k", null, "loaded");
  }

  @Test
  void expiryExtensionRevokesNothingAndKeepsTheSharers() {
    Node sharer = startNode();
    Node creator = startNode(expireAfterAccess(300));
    Node extender = startNode(expireAfterAccess(600));
    creator.putWithRetry("k", "old");
    sharer.awaitCachedInMemory("k", "old");
    var deadline = creator.cache().inspect("k").hardDeadline();

    extender.awaitCachedInMemory("k", "old");
    extender.cache().close();

    assertThat(state.countRevocationsByMember()).containsOnly(0L);
    Node writer = startNodeWithoutLeases();
    waitUntil(() ->
        assertThat(writer.cache().inspect("k").hardDeadline()).isAfter(deadline.plusSeconds(200)));
    sharer.awaitMemoryHit("k", "old");
    writer.cache().put("k", "new");
    sharer.assertReplaced("k", "old", "new");
  }

  @Test
  void accessThatShortensTheDeadlineRevokesTheSharers() {
    Node sharer = startNode();
    Node shortener = startNode(expireAfterAccess(1));
    shortener.putWithRetry("other", "v");
    sharer.putWithRetry("k", "old");
    sharer.awaitMemoryHit("k", "old");

    assertThat(shortener.cache().get("k")).isEqualTo("old");

    sleep(Duration.ofMillis(1050));
    sharer.assertReplaced("k", "old", null);
  }

  @Test
  void clearRevokesEveryMember() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");

    writer.cache().clear();

    reader.assertReplaced("k", "old", null);
  }

  @Test
  void markOfNonSharerDetectsWriteAndAdvancesWithHeartbeats() {
    Node writer = startNode();
    Node marker = startNode();
    marker.putWithRetry("other", "v");
    Trap heartbeat = marker.redis().holdAll(Match.request(getSha1(Script.HEARTBEAT)));
    heartbeat.awaitHit();
    var before = marker.cache().mark();

    writer.putWithRetry("k", "written");

    assertThat(state.countRevocationsByMember()).containsExactly(0L, 0L);
    assertThat(marker.cache().isUnchangedSince("k", before)).isFalse();
    assertThat(marker.cache().fill("k", "old", before)).isFalse();
    heartbeat.release();
    waitUntil(() -> assertThat(marker.cache().fill("k", "new", marker.cache().mark())).isTrue());
    writer.assertReplaced("k", "written", "new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bulkWriteRevokesTheSharersOfEachKey(boolean removes) {
    Node writer = startNode();
    List<Node> readers = List.of(startNode(), startNode());
    Node bystander = startNode();
    // More keys than one batch has. Reader 0 and reader 1 each share their own keys and "both".
    var entries = new HashMap<>(createEntries("both", 20, "old"));
    entries.putAll(createEntries("reader 0 ", 60, "old"));
    entries.putAll(createEntries("reader 1 ", 60, "old"));
    waitUntil(() -> writer.cache().putAll(entries));
    bystander.putWithRetry("other", "v");
    for (String key : entries.keySet()) {
      for (int i = 0; i < readers.size(); i++) {
        if (key.startsWith("both") || key.startsWith("reader " + i)) {
          readers.get(i).awaitCachedInMemory(key, "old");
        }
      }
    }
    Trap revocation = readers.getLast().redis().holdAll(Match.reply("digests"));

    if (removes) {
      writer.cache().removeAll(entries.keySet());
    } else {
      entries.replaceAll((_, _) -> "new");
      writer.cache().putAll(entries);
    }

    revocation.awaitHit();
    for (Node reader : readers) {
      assertThat(reader.cache().getAll(entries.keySet())).isEqualTo(removes ? Map.of() : entries);
    }
    assertThat(state.countRevocationsByMember().getLast()).as("sent to the bystander").isZero();
    revocation.release();
  }

  @Test
  void revocationThatIsLostWithItsInboxStillInvalidatesTheEntry() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    Trap inboxRead = reader.redis().holdAll(Match.request("STREAMS"));
    inboxRead.awaitHit();
    var write = runAsync(() -> writer.cache().put("k", "new"));
    waitUntil(() -> state.deleteKeys("inbox:"));

    inboxRead.release();

    write.join();
    reader.assertReplaced("k", "old", "new");
    reader.awaitCachedInMemory("k", "new");
    writer.cache().put("k", "last");
    reader.assertReplaced("k", "new", "last");
  }

  @Test
  void acknowledgementThatIsLostWithItsStreamIsFoundBeforeTheLeaseEnds() {
    loadScripts();
    Node writer = startNode();
    Node reader = startNode();

    // Retries: on a busy machine, the reader's heartbeat may take longer than a lease.
    waitUntil(() -> {
      writer.cache().put("k", "old");
      reader.awaitCachedInMemory("k", "old");
      try (Recording recording = writer.redis().startRecording();
          Trap ackRead = writer.redis().holdAll(Match.request("STREAMS"))) {
        ackRead.awaitHit();
        var write = runAsync(() -> writer.cache().put("k", "new"));
        waitUntil(() -> assertThat(write.isDone() || hasAcknowledgement()).isTrue());
        state.deleteKeys("acks:");
        write.join();

        assertThat(recording.getRequests())
            .contains(getSha1(Script.FIND_PENDING_ACKS))
            .doesNotContain("LEASE_ELAPSED");
      }
    });

    reader.assertReplaced("k", "old", "new");
  }

  private boolean hasAcknowledgement() {
    return state.findKeys("acks:").stream()
        .anyMatch(key -> redis.execute("XRANGE", key, "-", "+").toString().contains("applied"));
  }

  /** Reads the missing {@code key} until {@code node} answers without a request. */
  private static void cacheAbsence(Node node, String key) {
    node.awaitCachedInMemory("other", "v");
    waitUntil(() ->
        assertThat(node.recordTraffic(() -> assertThat(node.cache().get(key)).isNull()))
            .isEqualTo(new Traffic(List.of(), 0)));
  }
}
