package dev.picket.redisalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** The scripts that a call sends. */
class RoundTripTest extends AbstractRedisAloneTest {
  private final AtomicInteger lastIndex = new AtomicInteger();

  /** Retries with a new index: on a busy machine a lease can expire, which adds requests. */
  private void assertScripts(
      List<Script> expected, Node node, IntConsumer setUp, IntConsumer call) {
    waitUntil(() -> {
      int index = lastIndex.incrementAndGet();
      setUp.accept(index);
      assertThat(node.recordTraffic(() -> call.accept(index)).scripts())
          .filteredOn(script -> script != Script.RECLAIM_ROWS)
          .containsExactlyElementsOf(expected);
    });
  }

  private void assertOnlyScript(Script expected, Node node, IntConsumer setUp, IntConsumer call) {
    assertScripts(List.of(expected), node, setUp, call);
  }

  @Test
  void putAndRemoveAreOneScript() {
    Node node = startNode();
    startNodeWithOldValue();
    var cache = node.cache();
    IntConsumer put = i -> cache.put("k" + i, "v");

    assertOnlyScript(Script.COMMIT_ROWS, node, _ -> {}, put);
    assertOnlyScript(Script.COMMIT_ROWS, node, put, put);
    assertOnlyScript(
        Script.COMMIT_ROWS, node, put, i -> assertThat(cache.remove("k" + i)).isTrue());
    assertOnlyScript(
        Script.COMMIT_ROWS, node, _ -> {}, i -> cache.putAll(createEntries(i + ":", 100, "v")));
  }

  @Test
  void coldGetIsOneScript() {
    Node reader = startNode();
    var writer = startNode().cache();

    assertOnlyScript(
        Script.GET_FENCES,
        reader,
        i -> writer.put("k" + i, "v"),
        i -> assertThat(reader.cache().get("k" + i)).isEqualTo("v"));
    assertOnlyScript(
        Script.GET_FENCES,
        reader,
        i -> writer.putAll(createEntries(i + ":", 100, "v")),
        i ->
            assertThat(reader.cache().getAll(createEntries(i + ":", 100, "v").keySet()))
                .hasSize(100));
  }

  @Test
  void lockReadsTheRowAndUnlockWritesIt() {
    Node node = startNode();
    var sharer = startNodeWithOldValue().cache();

    assertScripts(
        List.of(
            Script.LOCK_KEYS_ALLOWING_OOM,
            Script.REVOKE,
            Script.SEND_REVOCATIONS,
            Script.UNLOCK_DENYING_OOM),
        node,
        i -> sharer.put("k" + i, "v"),
        i -> {
          node.cache()
              .invoke(
                  "k" + i,
                  (entry, _) -> {
                    entry.setValue(entry.getValue() + "2");
                    return null;
                  });
          assertThat(sharer.get("k" + i)).isEqualTo("v2");
        });
  }

  @Test
  void loadOfMissingRowGetsItsLoadLockWithAnExistingFence() {
    Node node = startNodeWithOldValue();
    var other = startNodeWithoutLeases().cache();

    assertScripts(
        List.of(Script.GET_FENCES, Script.COMMIT_ROWS),
        node,
        i -> assertThat(other.get("k" + i)).isNull(),
        i -> assertThat(node.cache().get("k" + i, _ -> "v")).isEqualTo("v"));
  }

  @Test
  void committedValueIsServedFromMemoryAndRevokedByAnotherWriter() {
    Node first = startNodeWithOldValue();
    first.cache().put("k", "committed");
    first.awaitMemoryHit("k", "committed");

    startNode().cache().put("k", "new");

    first.assertReplaced("k", "committed", "new");
  }
}
