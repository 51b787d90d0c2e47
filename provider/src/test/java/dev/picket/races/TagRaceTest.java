package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryOptions;
import dev.picket.EntryReport.Tier;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.tag.SharedTagStore;
import dev.picket.internal.util.Clock;
import dev.picket.spi.CacheTransaction;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import dev.picket.spi.TransactionalTags;
import dev.picket.testkit.Match;
import dev.picket.testkit.Servers;
import dev.picket.testkit.Trap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags against slow instances, outages and the loss of their versions. */
@ParameterizedClass
@EnumSource(
    value = Tier.class,
    names = {"SCYLLA", "REDIS"})
class TagRaceTest extends AbstractRaceTest {
  private static final String TAG = "tenant:7";
  private static final EntryOptions TAGGED = EntryOptions.defaults().withTags(TAG);
  private static final String VERSION_REQUEST = SharedTagStore.CACHE_NAME;

  private final Tier tier;

  TagRaceTest(Tier tier) {
    this.tier = tier;
    overrides.setProperty("picket.caches.unshared.shared", "false");
  }

  /** Returns a constant time to the thread that froze it, so its hits never reread tag versions. */
  private static final class FreezableClock implements Clock {
    private final ThreadLocal<Long> frozenAt = new ThreadLocal<>();

    void freeze() {
      frozenAt.set(now());
    }

    @Override
    public long now() {
      return frozenAt.get() instanceof Long instant ? instant : Clock.system().now();
    }

    @Override
    public long currentTimeMillis() {
      return Clock.system().currentTimeMillis();
    }
  }

  @Override
  protected Servers getServers() {
    return tier == Tier.REDIS ? Servers.redisAlone(redis.getUrl()) : Servers.shared();
  }

  private static void invalidateTag(Node node) {
    node.manager().unwrap(PicketManager.class).invalidateTag(TAG);
  }

  private Node startWriter() {
    Node writer = startNode();
    waitUntil(() -> writer.cache().put("k", "old", TAGGED));
    return writer;
  }

  /** Returns {@code node} with an unshared cache, which has "old" for "k", in place of its own. */
  @SuppressWarnings("unchecked")
  private static Node openUnshared(Node node) {
    var cache = node.manager().createCache("unshared", newConfig()).unwrap(PicketCache.class);
    var unshared = new Node(node.manager(), cache, node.redis(), node.cql());
    waitUntil(() -> unshared.cache().put("k", "old", TAGGED));
    unshared.awaitCachedInMemory("k", "old");
    return unshared;
  }

  @Test
  void hitNeedsNoRequestAndInvalidationTakesThoseOfOneRemoval() {
    Node node = startWriter();
    node.cache()
        .getAll(
            createEntries("bulk", 500, "v").keySet(), _ -> createEntries("bulk", 500, "v"), TAGGED);
    var noTraffic = new Traffic(List.of(), 0);

    waitUntil(
        () -> assertThat(node.recordTraffic(() -> node.cache().get("bulk7"))).isEqualTo(noTraffic));
    waitUntil(() ->
        assertThat(node.recordTraffic(() -> invalidateTag(node)).scripts())
            .isEqualTo(
                node.recordTraffic(() -> node.cache().removeAll(Set.of("absent"))).scripts()));
    assertThat(node.cache().get("bulk7")).isNull();
  }

  @Test
  void lateTagWithKnownVersionNeedsNoCheckInRedis() {
    Node node = startWriter();

    Traffic traffic =
        node.recordTraffic(() ->
            node.cache()
                .getOrLoad(
                    "late",
                    (_, context) -> {
                      context.setOptions(TAGGED);
                      return "v";
                    }));

    assertThat(traffic.scripts()).isNotEmpty().doesNotContain(Script.IS_UNCHANGED);
    assertThat(node.cache().get("late")).isEqualTo("v");
  }

  @Test
  void partitionedInstanceServesNoEntryAfterInvalidationReturns() {
    Node writer = startWriter();
    Node reader = startNode();
    Node unshared = openUnshared(reader);
    reader.awaitCachedInMemory("k", "old");
    reader.redis().cut();

    invalidateTag(writer);

    assertThat(unshared.peekMemory("k")).as(STALE_READ).isNull();
    assertThat(unshared.cache().get("k")).as(STALE_READ).isNull();
    assertThat(reader.cache().get("k")).as(STALE_READ).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void referenceToAVersionEndsWithItsRevocationOrItsNearCache(boolean flush) {
    Node writer = startWriter();
    var clock = new FreezableClock();
    Node reader = openUnshared(startNode(redis, newConfig(), "on", clock));
    clock.freeze();
    assertThat(reader.peekMemory("k")).isEqualTo("old");

    if (flush) {
      // In the new epoch the reader is no sharer, and its near cache has been replaced.
      redis.execute("FLUSHALL");
      awaitResult(
          runAsync(() -> waitUntil(() -> reader.manager().getCache("c").put("probe", "v"))));
    }
    waitUntil(() -> invalidateTag(writer));

    assertThat(reader.peekMemory("k")).as(STALE_READ).isNull();
  }

  @Test
  void entryThatIsReplacedBeforeItsTagIsInvalidatedIsNeverAMiss() {
    Node writer = startWriter();
    Node reader = startNode();
    reader.putWithRetry("ready", "v");
    Trap versionRead = reader.redis().hold(Match.request(VERSION_REQUEST));
    var read = supplyAsync(() -> reader.cache().get("k"));
    versionRead.awaitHit();

    writer.cache().put("k", "untagged");
    invalidateTag(writer);
    versionRead.release();

    assertThat(awaitResult(read)).isEqualTo("untagged");
  }

  @Test
  void failedInvalidationThrowsAndTakesEffectAfterRecovery() {
    Node writer = startWriter();
    Node reader = startNode();
    reader.awaitCachedInMemory("k", "old");
    writer.redis().cut();

    assertThatThrownBy(() -> invalidateTag(writer)).isInstanceOf(CacheUnavailableException.class);

    assertThat(writer.cache().get("k")).isNull();
    writer.redis().heal();
    waitUntil(() -> assertThat(reader.cache().get("k")).isNull());
    waitUntil(() -> {
      writer.cache().put("k", "new", TAGGED);
      assertThat(reader.cache().get("k")).isEqualTo("new");
    });
  }

  @Test
  void suppressedFailureReturnsOnlyOnceNoInstanceServesTheEntry() {
    assumeThat(tier)
        .as("With Redis alone, a partitioned instance reaches no other")
        .isEqualTo(Tier.SCYLLA);
    Node writer = startWriter();
    Node reader = startNode();
    reader.awaitCachedInMemory("k", "old");
    writer.redis().cut();

    new TransactionalTags(writer.manager(), TransactionSource.NONE).invalidate(List.of(TAG));

    assertThat(reader.cache().get("k")).as(STALE_READ).isNull();
  }

  @Test
  void transactionWhoseInvalidationFailedSeesItsOwnChangeAndRepeatsIt() {
    Node writer = startWriter();
    Node other = startNode();
    var transaction = CacheTransaction.begin(writer.manager());
    var cache = new TransactionalCache(writer.cache().unwrap(MethodCache.class), () -> transaction);
    writer.redis().cut();
    new TransactionalTags(writer.manager(), () -> transaction).invalidate(List.of(TAG));
    writer.redis().heal();
    waitUntil(() -> assertThat(other.cache().get("k")).isNull());

    // Nothing blocks the tag, so another instance stores what it read before the commit.
    waitUntil(() -> {
      other.cache().put("k", "before commit", TAGGED);
      assertThat(writer.cache().get("k")).isEqualTo("before commit");
    });
    assertThat(cache.read("k").isHit()).isFalse();
    transaction.complete(true);

    assertThat(other.cache().get("k")).as(STALE_READ).isNull();
  }

  @Test
  void putThatGetsNoVersionFailsAndRemovesTheOldEntry() {
    Node node = startWriter();
    Node unshared = openUnshared(node);
    unshared.cache().put("k", "untagged");
    node.redis().cut();
    var options = TAGGED.withTags("new tag");

    for (Node target : List.of(node, unshared)) {
      assertThatThrownBy(() -> target.cache().put("k", "new", options))
          .isInstanceOf(CacheUnavailableException.class);
      assertThat(target.cache().get("k")).isNull();
      assertThat(target.cache().get("loaded", _ -> "v", options)).isEqualTo("v");
      assertThat(target.cache().get("loaded")).isNull();
    }
  }

  @Test
  void insertionThatCannotReadAVersionFailsAndKeepsTheEntry() {
    assumeThat(tier).as("Only Scylla can fail while the locks work").isEqualTo(Tier.SCYLLA);
    Node writer = startWriter();
    Node other = startNode();
    other.putWithRetry("ready", "v");

    try (Trap _ = other.cql().holdAll(Match.request(VERSION_REQUEST))) {
      assertThatThrownBy(() -> other.cache().putIfAbsent("k", "second"))
          .isInstanceOf(CacheUnavailableException.class)
          .hasMessageContaining("tag versions");
    }

    assertThat(writer.cache().get("k")).isEqualTo("old");
  }

  @Test
  void keyWhoseFenceHasExpiredJoinsTheOneLoaderCall() {
    Node node = startWriter();
    assertThat(node.cache().get("absent")).isNull();
    state.deleteKeys("fence:");
    List<Set<String>> calls = new ArrayList<>();

    node.cache()
        .getAll(
            Set.of("absent", "unread"),
            keys -> {
              calls.add(keys);
              return Map.of("absent", "v", "unread", "v");
            });

    assertThat(calls).containsExactly(Set.of("absent", "unread"));
  }
}
