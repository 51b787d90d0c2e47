package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.internal.cluster.Scripts.getSha1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The conditions under which a writer may use its cached row as the old entry, and skip the row
 * read.
 */
class OldEntryRaceTest extends AbstractRaceTest {
  @ParameterizedTest
  @ValueSource(strings = {"put", "clear"})
  void cachedRowRevokedDuringLockRequestIsNotUsedAsOldEntry(String write) {
    Node delayed = startNode();
    Node other = startNode();
    other.putWithRetry("k", "old");
    delayed.awaitCachedInMemory("k", "old");
    Trap lock = delayed.redis().hold(Match.request(Mode.OVERWRITE.name()));
    var replaced = supplyAsync(() -> delayed.cache().getAndPut("k", "last"));
    lock.awaitHit();

    if (write.equals("put")) {
      other.cache().put("k", "new");
    } else {
      other.cache().clear();
    }
    lock.release();

    assertThat(replaced.join()).isEqualTo(write.equals("put") ? "new" : null);
  }

  @Test
  void leaseThatExpiresDuringLockRequestDoesNotValidateCachedRow() {
    Node delayed = startNode();
    Node other = startNode();
    other.putWithRetry("k", "old");
    delayed.awaitCachedInMemory("k", "old");
    Trap lock = delayed.redis().hold(Match.request(Mode.OVERWRITE.name()));
    var replaced = supplyAsync(() -> delayed.cache().getAndPut("k", "last"));
    lock.awaitHit();
    Trap revocation = delayed.redis().holdAll(Match.reply("digests"));

    other.cache().put("k", "new");
    revocation.awaitHit();
    lock.release();

    assertThat(replaced.join()).isEqualTo("new");
    revocation.release();
  }

  @Test
  void leasedRowIsUsedAsOldEntryDespiteMissingFenceAndOwnRevocation() {
    Node writer = startNode();
    Node other = startNode();
    writer.putWithRetry("k", "v");

    // Retries: the writer may lose its lease on a busy machine.
    waitUntil(() -> {
      other.awaitCachedInMemory("k", "v");
      writer.awaitCachedInMemory("k", "v");
      state.deleteKeys("fence:");
      try (Recording recording = writer.cql().startRecording();
          Trap revocation = writer.redis().hold(Match.request(getSha1(Script.SEND_REVOCATIONS)))) {
        var replaced = supplyAsync(() -> writer.cache().getAndPut("k", "v"));
        revocation.awaitHit();
        Object afterRevocation = writer.peekMemory("k");
        revocation.release();

        assertThat(replaced.join()).isEqualTo("v");
        assertThat(afterRevocation).isNull();
        assertThat(recording.getRequests()).containsOnlyOnce(ROW_REQUEST);
      }
    });
  }

  @Test
  void withoutLeasesFenceValidatesCachedRow() {
    Node writer = startNodeWithoutLeases();
    writer.putWithRetry("k", "old");
    try (Recording recording = writer.cql().startRecording()) {
      assertThat(writer.cache().getAndPut("k", "new")).isEqualTo("old");
      assertThat(recording.getRequests()).containsOnlyOnce(ROW_REQUEST);
    }
  }
}
