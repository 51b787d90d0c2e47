package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.testkit.support.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.Invalidation;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Members that lose their lease or their membership, and the locks that they leave behind. */
class MembershipRaceTest extends AbstractRaceTest {
  @Test
  void memberWhoseLeaseLapsedKeepsItsOtherEntries() {
    Node writer = startNode();
    Node reader = startNode();
    for (String key : List.of("k", "unchanged")) {
      writer.putWithRetry(key, "old");
      reader.awaitCachedInMemory(key, "old");
    }
    reader.redis().cut();
    writer.cache().put("k", "new");
    assertThat(reader.peekMemory("unchanged")).isNull();
    // Only a heartbeat's reply can now deliver the revocation.
    Trap inboxRead = reader.redis().holdAll(Match.request("STREAMS"));

    reader.redis().heal();

    reader.awaitMemoryHit("unchanged", "old");
    reader.assertReplaced("k", "old", "new");
    inboxRead.release();
  }

  @Test
  void removedMemberEmptiesItsMemoryWhenItReturns() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    writer.cache().put("other", "v");
    reader.awaitCachedInMemory("k", "old");
    reader.redis().cut();
    waitUntil(() -> assertThat(state.getMemberValues("id")).containsExactly(1L));
    writer.cache().put("k", "new");

    reader.redis().heal();

    reader.awaitCachedInMemory("other", "v");
    reader.assertReplaced("k", "old", "new");
    // It is a sharer under its new member ID.
    assertThat(state.getMemberValues("id")).containsExactly(1L, 3L);
    reader.awaitCachedInMemory("k", "new");
    writer.cache().put("k", "last");
    reader.assertReplaced("k", "new", "last");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void returnAfterThousandDeparturesEndsEpochOnlyIfRequestWasLost(boolean losesRequest) {
    Node other = startNode();
    Node absent = startNode();
    absent.putWithRetry("k", "v");
    String epoch = state.getField("epoch");
    absent.redis().cut();
    if (losesRequest) {
      redis.execute("HSET", state.getKey("state"), "n:" + getStatus(absent).instance(), "1");
    }
    state.dropMembersIdleDuring(() -> sleep(Duration.ofSeconds(1)));
    for (int i = 0; i < 10; i++) {
      List<String> arguments = new ArrayList<>(List.of(state.getKey("state")));
      for (int j = 0; j < 101; j++) {
        arguments.addAll(List.of("n:" + UUID.randomUUID(), "1234567890123456"));
      }
      redis.execute("HSET", arguments.toArray(String[]::new));
      waitUntil(() -> assertThat(state.countFields("n:")).isEqualTo(1));
    }

    absent.redis().heal();

    absent.awaitCachedInMemory("k", "v");
    other.awaitCachedInMemory("k", "v");
    assertThat(state.getField("epoch").equals(epoch)).isEqualTo(!losesRequest);
  }

  @Test
  void takeoverOfAbandonedLockRevokesTheSharers() {
    loadScripts();
    Node failing = startNode();
    Node reader = startNode();
    Node successor = startNode();
    failing.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    Trap lockReply = failing.redis().hold(Match.replyTo("OVERWRITE"));
    var write = runAsync(() -> failing.cache().put("k", "never stored"));
    lockReply.awaitHit();
    // The key is locked, and the writer can neither send its revocation nor report the failure.
    failing.cql().cut();
    failing.redis().cut();
    assertFails(write);
    reader.awaitMemoryHit("k", "old");

    successor.cache().put("k", "new");

    reader.assertReplaced("k", "old", "new");
  }

  @Test
  @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void abandonedFillBlockIsRepairedBesideTenThousandOpenOnes() {
    Node holder = startNode();
    Node owner = startNode();
    holder.putWithRetry("other", "v");
    var _ = holder.cache().beginInvalidation(createEntries("open", 10_000, "").keySet());
    Invalidation abandoned = owner.cache().beginInvalidation(Set.of("k"));
    owner.redis().cut();
    assertThatThrownBy(abandoned::close).isInstanceOf(CacheException.class);
    assertThat(state.countFields("h:")).isEqualTo(10_001);

    owner.redis().heal();

    await()
        .pollInterval(Duration.ofMillis(250))
        .untilAsserted(() -> assertThat(holder.cache().lookup("k").fill("v")).isTrue());
    assertThat(state.countFields("h:")).isEqualTo(10_000);
    assertThat(owner.cache().lookup("open7").fill("v")).isFalse();
  }
}
