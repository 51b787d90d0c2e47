package dev.picket.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Script;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The requests of a call on a key that no other instance shares. */
class RoundTripTest extends AbstractRaceTest {
  private static final Traffic WRITE = new Traffic(List.of(Script.LOCK_KEYS, Script.UNLOCK), 1);
  private static final Traffic LOAD =
      new Traffic(List.of(Script.GET_FENCES, Script.LOCK_KEYS, Script.UNLOCK), 2);

  /**
   * Asserts the requests of {@code call} on a new key. It retries, since a lost lease or a token
   * reservation adds requests.
   */
  private static void assertTraffic(
      Node node, Consumer<String> setUp, Consumer<String> call, Traffic expected) {
    waitUntil(() -> {
      String key = UUID.randomUUID().toString();
      setUp.accept(key);
      assertThat(node.recordTraffic(() -> call.accept(key))).isEqualTo(expected);
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void writeTakesTwoScriptsAndOneRowRequestAndLoadTakesThreeAndTwo(String leases) {
    Node node = startNode(redis, new MutableConfiguration<>(), leases);
    startNode().putWithRetry("other", "v");
    Consumer<String> put = key -> node.cache().put(key, "v");

    assertTraffic(node, _ -> {}, put, WRITE);
    assertTraffic(node, put, put, WRITE);
    assertTraffic(node, put, key -> assertThat(node.cache().remove(key)).isTrue(), WRITE);
    assertTraffic(node, _ -> {}, key -> node.cache().get(key, _ -> "v"), LOAD);
  }

  @Test
  void unresponsiveNonSharerDelaysNoWriteOrLoad() {
    Node node = startNode();
    Node peer = startNode();
    peer.putWithRetry("other", "v");
    peer.awaitMemoryHit("other", "v");
    node.putWithRetry("k", "v");
    peer.redis().blackhole();

    Traffic traffic =
        node.recordTraffic(() -> {
          node.cache().put("k", "new");
          node.cache().remove("k");
          node.cache().get("loaded", _ -> "v");
          node.cache().putAll(createEntries("bulk", 3, "v"));
        });

    assertThat(traffic.scripts()).doesNotContain(Script.SEND_REVOCATIONS, Script.FIND_PENDING_ACKS);
    assertThat(node.cache().get("loaded")).isEqualTo("v");
    // The peer still counts as having a lease, so a write of its own key does wait.
    assertThat(node.recordTraffic(() -> node.cache().put("other", "new")).scripts())
        .contains(Script.FIND_PENDING_ACKS);
    peer.redis().heal();
  }
}
