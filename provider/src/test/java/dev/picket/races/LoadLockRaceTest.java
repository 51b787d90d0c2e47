package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.internal.cluster.Scripts.getSha1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.Script;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Load locks that a read reserves together with a new fence. */
class LoadLockRaceTest extends AbstractRaceTest {
  @Test
  void unusedLoadLockReservationIsReleased() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "v");
    reader.putWithRetry("other", "v");
    // A read with a loader reserves the load lock of a fence that it creates.
    state.deleteKeys("fence:");
    Trap release = reader.redis().holdAll(Match.request(getSha1(Script.RENEW_LOAD_LOCKS)));

    assertThat(reader.cache().get("k", _ -> "unused")).isEqualTo("v");

    release.awaitHit();
    // Without its TTL, only the release can delete the load lock.
    assertThat(redis.execute("PERSIST", state.findKeys("load:").getFirst())).isEqualTo(1L);
    release.release();
    waitUntil(() -> assertThat(state.findKeys("load:")).isEmpty());
  }

  @Test
  void retryAfterLostReplyKeepsItsReservation() {
    loadScripts();
    Node node = startNode();
    node.putWithRetry("other", "v");
    Trap lostReply = node.redis().lose(Match.replyTo(getSha1(Script.GET_FENCES)));

    Traffic traffic =
        node.recordTraffic(() -> assertThat(node.cache().get("k", _ -> "v")).isEqualTo("v"));

    assertThat(lostReply.wasHit()).isTrue();
    // A wait for the load lock's TTL would poll. One call may replace a released reservation.
    assertThat(traffic.scripts()).filteredOn(Script.ACQUIRE_LOAD_LOCKS::equals).hasSizeLessThan(2);
  }

  @Test
  void recreatedFenceDoesNotGrantARunningLoadsLockAgain() {
    Node first = startNode();
    Node second = startNode();
    first.putWithRetry("other", "v");
    second.putWithRetry("other", "v");
    BlockingPoint blockingPoint = newBlockingPoint();
    var firstLoad =
        supplyAsync(() -> first.cache().get("k", _ -> blockingPoint.blockThenReturn("first")));
    blockingPoint.awaitBlocked();
    state.deleteKeys("fence:");

    var secondLoad = supplyAsync(() -> second.cache().get("k", _ -> "second"));
    waitUntil(() -> assertThat(state.findKeys("fence:")).isNotEmpty());
    assertRemainsTrue(() -> assertThat(secondLoad).isNotDone());
    blockingPoint.release();

    assertThat(List.of(firstLoad.join(), secondLoad.join())).containsOnly("first");
  }
}
