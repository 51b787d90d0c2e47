package dev.picket.redisalone;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketManager;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.testkit.Match;
import dev.picket.testkit.Servers;
import dev.picket.testkit.Trap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iteration, the operator's commands, and the mode of a namespace. */
class NamespaceTest extends AbstractRedisAloneTest {
  private static final List<String> CACHE_NAMES =
      List.of("a", "ab", "*", "a*", "?", "[ab]", "a\\", "\\a", "{a}:é");

  private PicketManager openWithOneEntryPerCache(String name) {
    PicketManager manager = openManager(getServers().settings(name));
    for (String cacheName : CACHE_NAMES) {
      var cache = manager.createCache(cacheName, newConfig());
      waitUntil(() -> cache.put(name + cacheName, "v"));
    }
    return manager;
  }

  @ParameterizedTest
  @ValueSource(strings = {"n*", "n?", "n[x]", "n\\x"})
  void globCharactersInNamesAreLiteral(String name) {
    PicketManager neighbor = openWithOneEntryPerCache("nx");
    PicketManager manager = openWithOneEntryPerCache(name);

    assertThat(manager.storedCaches()).containsExactlyInAnyOrderElementsOf(CACHE_NAMES);
    for (String cacheName : CACHE_NAMES) {
      assertThat(listKeys(manager.getCache(cacheName))).containsExactly(name + cacheName);
    }
    manager.getCache("*").clear();
    assertThat(manager.storedCaches()).hasSize(CACHE_NAMES.size() - 1).doesNotContain("*");

    manager.dropNamespace();

    waitUntil(
        () -> assertThat((List<?>) redis.execute("KEYS", "*:row:*")).hasSize(CACHE_NAMES.size()));
    assertThat(neighbor.storedCaches()).containsExactlyInAnyOrderElementsOf(CACHE_NAMES);
    assertThat(openManager(getServers().settings(name)).storedCaches()).isEmpty();
  }

  @Test
  void iterationReturnsEachKeyOnceAcrossScanPages() {
    Node writer = startNodeWithOldValue();
    Map<String, String> entries = createEntries("k", 2500, "v");
    writer.cache().putAll(entries);
    writer.cache().remove("k");

    assertThat(listKeys(startNode().cache())).hasSize(2500).hasSameElementsAs(entries.keySet());
  }

  @ParameterizedTest
  @EnumSource(names = {"SCAN_ROWS", "READ_ROWS", "GET_FENCES"})
  void iterationThatIsRetriedAfterAnOutageSkipsNoKey(Script failingScript) {
    Node writer = startNodeWithOldValue();
    writer.cache().putAll(createEntries("k", 49, "v"));
    Node reader = startNode();
    awaitWritable(reader.cache());
    waitUntil(() -> assertThat(state.getField("cleared_at")).isNull());
    Trap request = reader.redis().hold(Match.request(Scripts.getSha1(failingScript)));
    var entries = reader.cache().iterator();
    var firstAttempt = supplyAsync(entries::hasNext);
    request.awaitHit();
    reader.redis().cut();
    assertFails(firstAttempt);

    reader.redis().heal();

    List<String> keys = new ArrayList<>();
    waitUntil(() -> entries.forEachRemaining(entry -> keys.add(entry.getKey())));
    assertThat(keys).hasSize(51).doesNotHaveDuplicates();
  }

  @Test
  void iterationEndsAfterRedisHasLostItsState() {
    Node node = startNodeWithOldValue();
    var entries = node.cache().iterator();

    redis.execute("FLUSHALL");

    waitUntil(() -> assertThat(entries.hasNext()).isFalse());
  }

  @Test
  void pauseAfterReclamationHoldsBackEveryInstanceButNoDrop() {
    Node node = startNodeWithOldValue();
    waitUntil(() -> assertThat(state.getField("cleared_at")).isNull());
    redis.execute("SET", state.getKey("reclaimer"), "paused");
    node.cache().clear();
    try (Trap attempt = node.redis().hold(Match.replyTo(Scripts.getSha1(Script.RECLAIM_ROWS)))) {
      attempt.awaitHit();
    }
    assertRemainsTrue(() -> assertThat(state.findKeys("row:")).hasSize(1));

    node.manager().unwrap(PicketManager.class).dropNamespace();

    assertThat(state.findKeys("row:")).isEmpty();
  }

  @Test
  void namespaceIsDroppedOnlyByItsLastInstance() {
    Node other = startNodeWithOldValue();
    PicketManager manager = openManager(getServers().settings(namespace));
    assertThat(manager.instances())
        .hasSize(2)
        .anyMatch(name -> name.startsWith(getStatus(other.cache()).instance()));
    assertThatThrownBy(manager::dropNamespace).isInstanceOf(IllegalStateException.class);
    assertThat(other.cache().get("k")).isEqualTo("old");

    other.manager().close();
    assertThat(manager.instances()).hasSize(1);
    manager.dropNamespace();

    assertThat(state.findKeys("row:")).isEmpty();
  }

  @Test
  void dropWaitsForAnotherInstancesReclamation() {
    Node node = startNodeWithOldValue();
    redis.execute("SET", state.getKey("reclaimer"), "another instance");

    var drop = runAsync(node.manager().unwrap(PicketManager.class)::dropNamespace);
    waitUntil(() -> assertThat(state.getField("c:c")).as("the position of the clear").isNotNull());
    assertThat(completesWithoutBlocking(drop)).isFalse();
    redis.execute("DEL", state.getKey("reclaimer"));

    awaitResult(drop);
    assertThat(state.findKeys("row:")).isEmpty();
  }

  /** Sets the time at which the namespace's mode was last in use to 1970. */
  private void backdateMode() {
    String key = "picket:{" + namespace + "}:mode";
    redis.execute("SET", key, String.valueOf(redis.execute("GET", key)).replaceFirst("\\d+$", "0"));
  }

  @Test
  void scyllaCanBeAddedToIdleNamespaceButNotRemoved() {
    startNodeWithOldValue().manager().close();
    backdateMode();

    var manager = openManager(Servers.shared().withRedis(redis).settings(namespace));
    var cache = manager.createCache("c", newConfig());
    awaitWritable(cache);
    assertThat(cache.get("k")).isNull();
    waitUntil(() -> assertThat(state.findKeys("row:")).as("the rows of Redis alone").isEmpty());
    manager.close();
    backdateMode();

    assertThatThrownBy(this::startNode).hasMessageContaining("picket.scylla.contact-points");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void otherModeIsRejectedUntilNamespaceIsDropped(boolean startsWithScylla) {
    Properties withScylla = Servers.shared().withRedis(redis).settings(namespace);
    Properties redisAlone = getServers().settings(namespace);
    Properties otherMode = startsWithScylla ? redisAlone : withScylla;
    PicketManager first = openManager(startsWithScylla ? withScylla : redisAlone);
    var cache = first.createCache("c", newConfig());
    waitUntil(() -> cache.put("k", "v"));

    assertThatThrownBy(() -> openManager(otherMode))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("picket.scylla.contact-points");
    assertThat(cache.get("k")).isEqualTo("v");

    first.dropNamespace();
    var reopened = openManager(otherMode).createCache("c", newConfig());
    awaitWritable(reopened);
    assertThat(reopened.get("k")).isNull();
  }
}
