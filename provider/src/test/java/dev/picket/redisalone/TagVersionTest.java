package dev.picket.redisalone;

import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.EntryOptions;
import dev.picket.internal.tag.SharedTagStore;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** How long the versions of tags are kept, which Redis's own TTLs show. */
class TagVersionTest extends AbstractRedisAloneTest {
  private static final EntryOptions TAGGED = EntryOptions.defaults().withTags("t");

  private String findVersionKey() {
    return state.findKeys("row:").stream()
        .filter(key -> key.contains(SharedTagStore.CACHE_NAME))
        .findAny()
        .orElseThrow();
  }

  private void awaitVersionTtl(Duration min, Duration max) {
    waitUntil(() ->
        assertThat(Duration.ofMillis((Long) redis.execute("PTTL", findVersionKey())))
            .isBetween(min, max));
  }

  @Test
  void versionOutlivesItsLongestEntryByABoundedTime() {
    var cache = startNodeWithOldValue().cache();

    cache.put("minute", "v", TAGGED.withHardTtl(Duration.ofMinutes(1)));
    awaitVersionTtl(Duration.ofMinutes(1), Duration.ofMinutes(14));
    cache.put("day", "v", TAGGED.withHardTtl(Duration.ofDays(1)));
    awaitVersionTtl(Duration.ofDays(1), Duration.ofHours(49));
    cache.put("eternal", "v", TAGGED);
    awaitVersionTtl(Duration.ofDays(30), Duration.ofDays(61));
    cache.put("minute", "v", TAGGED.withHardTtl(Duration.ofMinutes(1)));

    assertRemainsTrue(() -> awaitVersionTtl(Duration.ofDays(30), Duration.ofDays(61)));
    assertThat(startNode().cache().getAll(Set.of("minute", "day", "eternal"))).hasSize(3);
  }

  @Test
  void accessThatExtendsAnEntryExtendsItsVersion() {
    var policy =
        newExpiryPolicy(
            () -> toJCacheDuration(Duration.ofMinutes(1)),
            () -> toJCacheDuration(Duration.ofDays(1)),
            () -> null);
    var cache = startNode(newConfig().setExpiryPolicyFactory(policy)).cache();
    waitUntil(() -> cache.put("k", "v", TAGGED));
    awaitVersionTtl(Duration.ofMinutes(1), Duration.ofMinutes(14));

    assertThat(cache.get("k")).isEqualTo("v");

    awaitVersionTtl(Duration.ofDays(1), Duration.ofHours(49));
  }

  @Test
  void lostVersionIsAMiss() {
    startNodeWithOldValue().cache().put("k", "v", TAGGED);

    redis.execute("DEL", findVersionKey());

    var cache = startNode().cache();
    assertThat(cache.get("k")).isNull();
    cache.put("other", "v", TAGGED);
    assertThat(cache.get("k")).isNull();
  }
}
