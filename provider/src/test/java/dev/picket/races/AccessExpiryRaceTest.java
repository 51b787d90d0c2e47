package dev.picket.races;

import static dev.picket.testkit.support.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.testkit.Match;
import dev.picket.testkit.Trap;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No access-expiry extension and no expiry event is lost while the servers are up. */
class AccessExpiryRaceTest extends AbstractRaceTest {
  private static Instant getDeadline(Node node, String key) {
    return node.cache().inspect(key).hardDeadline();
  }

  private static void sleepUntil(Instant instant) throws InterruptedException {
    Thread.sleep(Duration.between(Instant.now(), instant));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void accessSurvivesAnUpdateThatKeepsTheDeadline(boolean sameInstance)
      throws InterruptedException {
    Node reader = startNode(expireAfterAccess(30));
    Node writer = sameInstance ? reader : startNode(expireAfterAccess(30));
    writer.putWithRetry("k", "old");
    Instant created = getDeadline(writer, "k");
    Thread.sleep(500);

    // This access is in the first tenth of the TTL, so its extension is still pending at the put.
    assertThat(reader.cache().get("k")).isEqualTo("old");
    writer.cache().put("k", "new");

    Node auditor = startNodeWithoutLeases();
    waitUntil(() -> assertThat(getDeadline(auditor, "k")).isAfter(created.plusMillis(400)));
    assertThat(auditor.cache().get("k")).isEqualTo("new");
  }

  @Test
  void bulkAccessExtendsEveryEntry() throws InterruptedException {
    Node reader = startNode(expireAfterAccess(12));
    Node auditor = startNodeWithoutLeases();
    Map<String, String> entries = createEntries("k", 1000, "v");
    waitUntil(() -> reader.cache().putAll(entries));
    Instant expiry = Instant.now().plusSeconds(12);
    sleepUntil(expiry.minusSeconds(5));

    assertThat(reader.cache().getAll(entries.keySet())).hasSize(1000);

    sleepUntil(expiry.plusMillis(100));
    assertThat(auditor.cache().getAll(entries.keySet())).hasSize(1000);
  }

  @Test
  void closeStoresPendingExtensions() throws InterruptedException {
    Node reader = startNode(expireAfterAccess(600));
    reader.putWithRetry("k", "v");
    Instant created = getDeadline(reader, "k");
    Thread.sleep(1000);
    reader.cache().get("k");

    reader.manager().close();

    assertThat(getDeadline(startNode(), "k")).isAfter(created.plusMillis(900));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lateExtensionAppliesUnlessAWriteFoundTheEntryExpired(boolean written)
      throws InterruptedException {
    Node reader = startNode(expireAfterAccess(3));
    Node writer = startNode(expireAfterAccess(3));
    writer.putWithRetry("k", "old");
    Instant expiry = getDeadline(writer, "k");
    Trap extension = reader.redis().holdAll(Match.request(Mode.TRY.name()));
    sleepUntil(expiry.minusSeconds(1));
    assertThat(reader.cache().get("k")).isEqualTo("old");
    extension.awaitHit();
    sleepUntil(expiry.plusMillis(20));

    if (written) {
      assertThat(writer.cache().replace("k", "new")).isFalse();
    }
    extension.release();

    if (written) {
      assertRemainsTrue(() ->
          assertThat(List.of(reader, writer)).noneMatch(node -> node.cache().containsKey("k")));
    } else {
      waitUntil(() -> assertThat(writer.cache().containsKey("k")).isTrue());
    }
  }

  @Test
  void everyEntryInMemoryFiresExpired() throws InterruptedException {
    Node node =
        startNode(
            new MutableConfiguration<String, String>()
                .setExpiryPolicyFactory(
                    CreatedExpiryPolicy.factoryOf(new javax.cache.expiry.Duration(SECONDS, 1))));
    Queue<String> expiredKeys = new ConcurrentLinkedQueue<>();
    CacheEntryExpiredListener<String, String> listener =
        events -> events.forEach(event -> expiredKeys.add(event.getKey()));
    node.cache()
        .registerCacheEntryListener(
            new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    node.redis().delay(Duration.ofMillis(1));
    Map<String, String> entries = createEntries("k", 200, "v");

    for (String key : entries.keySet()) {
      node.putWithRetry(key, "v");
      Thread.sleep(10);
    }

    await()
        .atMost(Duration.ofSeconds(8))
        .untilAsserted(
            () -> assertThat(expiredKeys).containsExactlyInAnyOrderElementsOf(entries.keySet()));
  }
}
