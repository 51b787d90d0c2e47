package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The lock of a whole cache, when the state is too large for one script to search. */
class LargeStateRaceTest extends AbstractRaceTest {
  private static final String ADD_FIELDS =
      "for i = 1, ARGV[1] do redis.call('HSET', KEYS[1], 'filler' .. i, '') end";

  private Node startNodeWithLargeState(int fieldCount) {
    loadScripts();
    Node node = startNode();
    node.putWithRetry("k", "old");
    redis.execute("EVAL", ADD_FIELDS, "1", state.getKey("state"), "" + fieldCount);
    return node;
  }

  @Test
  void clearSearchesStateInSlices() {
    Node node = startNodeWithLargeState(100_000);

    Traffic traffic = node.recordTraffic(node.cache()::clear);

    assertThat(traffic.scripts()).filteredOn(Script.LOCK_CACHE::equals).hasSizeBetween(5, 8);
    node.assertReplaced("k", "old", null);
    assertThat(state.countFields("s:")).isZero();
  }

  @Test
  void clearWaitsForKeyLockWhoseHolderTakesNestedLock() {
    Node clearer = startNodeWithLargeState(100_000);
    Node writer = startNode();
    BlockingPoint inProcessor = newBlockingPoint();
    var write =
        runAsync(() ->
            writer
                .cache()
                .invoke(
                    "k",
                    (entry, _) -> {
                      entry.setValue(inProcessor.blockThenReturn("outer"));
                      writer.cache().put("nested", "v");
                      return null;
                    }));
    inProcessor.awaitBlocked();

    var clear = runAsync(clearer.cache()::clear);

    waitUntil(() -> assertThat(state.getField("l:*c")).startsWith("L"));
    assertRemainsTrue(() -> assertThat(clear).isNotDone());
    inProcessor.release();
    awaitResult(write);
    awaitResult(clear);
    assertThat(writer.cache().getAll(Set.of("k", "nested"))).isEmpty();
  }

  @Test
  void nestedLockWaitsBetweenSlices() {
    Node clearer = startNodeWithLargeState(50_000);
    Node writer = startNode();
    var outerCache = writer.manager().createCache("outer", newConfig());
    Trap firstSlice = clearer.redis().hold(Match.replyTo(Scripts.getSha1(Script.LOCK_CACHE)));
    var clear = runAsync(clearer.cache()::clear);
    firstSlice.awaitHit();

    var write =
        runAsync(() ->
            outerCache.invoke(
                "outer",
                (_, _) -> {
                  writer.cache().put("k", "nested");
                  return null;
                }));

    assertRemainsTrue(() -> assertThat(write).isNotDone());
    firstSlice.release();
    awaitResult(clear);
    awaitResult(write);
    clearer.assertReplaced("k", "old", "nested");
  }
}
