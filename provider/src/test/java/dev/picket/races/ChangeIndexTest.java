package dev.picket.races;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An incomplete change index never reports a changed key as unchanged. */
class ChangeIndexTest extends AbstractRaceTest {
  @Test
  void evictedIndexValidatesOnlyLaterMarks() {
    Node node = startNode();
    node.putWithRetry("other", "v");
    var mark = node.cache().mark();
    node.cache().put("k", "v");

    state.deleteKeys("changes");

    assertRemainsTrue(() -> assertThat(node.cache().isUnchangedSince("k", mark)).isFalse());
    waitUntil(() -> assertThat(node.cache().isUnchangedSince("k", node.cache().mark())).isTrue());
    assertThat(node.cache().isUnchangedSince("k", mark)).isFalse();
  }

  @Test
  void trimmedIndexIsBoundedAndReportsTrimmedChanges() {
    Node node = startNode();
    node.putWithRetry("other", "v");
    var mark = node.cache().mark();
    node.cache().put("k", "v");
    node.cache().put("other", "v");

    String addMembers = "for n = 1, 40000 do redis.call('ZADD', KEYS[1], ARGV[1] + n, n) end";
    redis.execute("EVAL", addMembers, "1", state.getKey("changes"), "10");

    waitUntil(() ->
        assertThat((Long) redis.execute("ZCARD", state.getKey("changes"))).isLessThan(33_000));
    assertThat(node.cache().isUnchangedSince("k", mark)).isFalse();
  }

  @Test
  void localIndexReportsTrimmedChanges() {
    overrides.setProperty("picket.caches.c.shared", "false");
    Node node = startNode();
    var mark = node.cache().mark();
    node.cache().put("k", "v");

    node.cache()
        .putAll(IntStream.range(0, 40_000).boxed().collect(toMap(i -> "other" + i, _ -> "v")));

    assertThat(node.cache().isUnchangedSince("k", mark)).isFalse();
    assertThat(node.cache().isUnchangedSince("k", node.cache().mark())).isTrue();
  }
}
