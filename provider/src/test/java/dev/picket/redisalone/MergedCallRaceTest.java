package dev.picket.redisalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Concurrent reads and commits of single keys, which share one run of their script. */
class MergedCallRaceTest extends AbstractRedisAloneTest {
  private static final List<String> KEYS = List.of("a", "b", "c");

  /** Starts {@code call} for each key, so that their first scripts are sent in one batch. */
  private static <T> List<CompletableFuture<T>> callInOneBatch(
      Node node, Function<String, T> call) {
    try (Trap _ = blockScriptConnection(node)) {
      return KEYS.stream().map(key -> startQueuedCall(() -> call.apply(key))).toList();
    }
  }

  private static List<CompletableFuture<String>> replaceInOneBatch(Node writer) {
    return callInOneBatch(writer, key -> writer.cache().getAndPut(key, "new " + key));
  }

  private Node startWriter() {
    Node writer = startNode();
    for (String key : KEYS) {
      writer.putWithRetry(key, "old " + key);
      writer.awaitCachedInMemory(key, "old " + key);
    }
    return writer;
  }

  private static void assertAllValuesAreNew(Node node) {
    KEYS.forEach(key -> node.assertReplaced(key, "old " + key, "new " + key));
  }

  @Test
  void mergedReadsGetTheirOwnRowsAndRegisterTheirKeys() {
    Node writer = startWriter();
    writer.cache().remove("b");
    Node reader = startNode();

    var traffic =
        reader.recordTraffic(() ->
            assertThat(callInOneBatch(reader, reader.cache()::get))
                .map(CompletableFuture::join)
                .containsExactly("old a", null, "old c"));

    assertThat(traffic.scripts()).containsOnlyOnce(Script.GET_FENCES);
    KEYS.forEach(key -> writer.cache().put(key, "new " + key));
    assertAllValuesAreNew(reader);
  }

  @Test
  void mergedLoadsAcquireOnlyTheirOwnLoadLocks() {
    Node node = startNode();
    node.putWithRetry("probe", "probe");

    var traffic =
        node.recordTraffic(() ->
            assertThat(
                    callInOneBatch(
                        node,
                        key ->
                            key.equals("b")
                                ? node.cache().get(key)
                                : node.cache().get(key, _ -> "loaded " + key)))
                .map(CompletableFuture::join)
                .containsExactly("loaded a", null, "loaded c"));

    assertThat(traffic.scripts())
        .containsOnlyOnce(Script.GET_FENCES)
        .doesNotContain(Script.ACQUIRE_LOAD_LOCKS);
    assertThat(state.findKeys("load:")).hasSize(2);
  }

  @Test
  void mergedCommitsAreOneScript() {
    Node writer = startWriter();

    var traffic =
        writer.recordTraffic(() ->
            assertThat(replaceInOneBatch(writer))
                .map(CompletableFuture::join)
                .containsExactly("old a", "old b", "old c"));

    assertThat(traffic.scripts())
        .containsOnlyOnce(Script.COMMIT_ROWS)
        .doesNotContain(Script.LOCK_KEYS_ALLOWING_OOM);
    assertAllValuesAreNew(writer);
    assertAllValuesAreNew(startNode());
  }

  @Test
  void onlyTheKeyWithAnotherSharerTakesLocks() {
    Node writer = startWriter();
    Node sharer = startNode();
    sharer.awaitCachedInMemory("b", "old b");

    var traffic =
        writer.recordTraffic(() ->
            assertThat(replaceInOneBatch(writer))
                .map(CompletableFuture::join)
                .containsExactly("old a", "old b", "old c"));

    assertThat(traffic.scripts()).containsOnlyOnce(Script.COMMIT_ROWS, Script.UNLOCK_DENYING_OOM);
    assertAllValuesAreNew(sharer);
  }

  @Test
  void retriesAfterLostReplyDoNotOverwriteLaterWrites() {
    Node other = startNodeWithoutLeases();
    Node writer = startWriter();
    Trap reply = writer.redis().hold(Match.reply("$1\r\n1\r\n$1\r\n1\r\n$1\r\n1\r\n"));
    var writes = replaceInOneBatch(writer);
    reply.awaitHit();

    other.cache().put("b", "later");
    writer.redis().resetConnections();
    reply.release();

    assertThat(writes).map(CompletableFuture::join).containsExactly("old a", "old b", "old c");
    assertThat(KEYS).map(writer.cache()::get).containsExactly("new a", "later", "new c");
    assertThat(KEYS).map(other.cache()::get).containsExactly("new a", "later", "new c");
  }

  @Test
  void writesOfSharedKeysMostlySkipTheCommitUntilOneSucceeds() {
    Node writer = startWriter();
    Node sharer = startNode();
    Map<String, String> entries = createEntries("shared", 100, "old");
    writer.cache().putAll(entries);
    assertThat(sharer.cache().getAll(entries.keySet())).isEqualTo(entries);

    var shared =
        writer.recordTraffic(() -> entries.keySet().forEach(key -> writer.cache().put(key, "new")));
    var exclusive =
        writer.recordTraffic(
            () -> entries.keySet().forEach(key -> writer.cache().put(key, "newer")));

    assertThat(shared.scripts()).filteredOn(Script.COMMIT_ROWS::equals).hasSizeBetween(3, 15);
    assertThat(exclusive.scripts()).filteredOn(Script.COMMIT_ROWS::equals).hasSizeBetween(84, 100);
  }
}
