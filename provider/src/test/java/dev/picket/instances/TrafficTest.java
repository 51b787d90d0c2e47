package dev.picket.instances;

import static dev.picket.testkit.support.Polling.await;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Servers;
import dev.picket.testkit.support.Polling;
import java.time.Duration;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The requests that an instance sends to the servers. Every request for a cache contains the cache
 * name, which distinguishes it from concurrent heartbeats and control queries.
 */
@Timeout(300)
class TrafficTest {
  private static final String CACHE_NAME = "the-recorded-cache";

  private record Traffic(String redis, String cql) {
    long countStatements() {
      return countCacheNames(cql);
    }

    long countScriptCalls() {
      return countCacheNames(redis);
    }

    int countBytes() {
      return redis.length() + cql.length();
    }

    private static long countCacheNames(String requests) {
      return Pattern.compile(CACHE_NAME).matcher(requests).results().count();
    }
  }

  @AutoClose private final ProxiedServers proxies = Servers.shared().proxied();
  private final String namespace = "traffic-" + UUID.randomUUID();
  private final Properties proxied = proxies.settings(namespace);
  private final Properties direct = Servers.shared().settings(namespace);

  private Traffic recordTraffic(Runnable calls) {
    try (Recording redis = proxies.redis().startRecording();
        Recording cql = proxies.cql().startRecording()) {
      calls.run();
      return new Traffic(redis.getRequests(), cql.getRequests());
    }
  }

  /** Retries {@code check}: on a busy machine a lease can expire, which causes extra requests. */
  private static void waitUntil(Runnable check) {
    await().atMost(Duration.ofMinutes(1)).untilAsserted(check::run);
  }

  @Test
  void hitUnderLeaseSendsNoRequest() {
    try (var reader = InProcessInstance.open(proxied);
        var writer = InProcessInstance.open(direct)) {
      writer.getOrCreateCache(CACHE_NAME).put("k", "v");
      PicketCache<String, String> cache = reader.getOrCreateCache(CACHE_NAME);
      Runnable read = () -> assertThat(cache.get("k")).isEqualTo("v");
      Traffic fetch = recordTraffic(read);
      assertThat(fetch.countScriptCalls()).isPositive();
      assertThat(fetch.countStatements()).isPositive();

      waitUntil(
          () -> assertThat(recordTraffic(() -> repeatCall(1_000, read)).countBytes()).isZero());
      // The hits cause no deferred requests either, over a period longer than a lease.
      waitUntil(() -> {
        Traffic traffic =
            recordTraffic(() ->
                Polling.repeatFor(
                    Duration.ofMillis(1_200), Duration.ofMillis(1), () -> repeatCall(1_000, read)));
        assertThat(traffic.countScriptCalls()).isZero();
        assertThat(traffic.countStatements()).isZero();
      });
    }
  }

  @Test
  void hitWithoutLeasesQueriesOnlyRedis() {
    proxied.setProperty("picket.leases", "off");
    try (var reader = InProcessInstance.open(proxied)) {
      PicketCache<String, String> cache = reader.getOrCreateCache(CACHE_NAME);
      cache.put("k", "v");
      waitUntil(() -> {
        Traffic traffic =
            recordTraffic(() -> repeatCall(100, () -> assertThat(cache.get("k")).isEqualTo("v")));
        assertThat(traffic.countScriptCalls()).isGreaterThanOrEqualTo(100);
        assertThat(traffic.countStatements()).isZero();
      });
    }
  }

  @Test
  void clearRequestCountIsIndependentOfEntryCount() {
    try (var clearer = InProcessInstance.open(proxied)) {
      PicketCache<Integer, String> cache = clearer.getOrCreateCache(CACHE_NAME);
      // Loads the scripts into Redis.
      cache.clear();
      fillCache(1_000);
      Traffic smallClear = recordTraffic(cache::clear);
      fillCache(20_000);
      assertThat(cache.get(19_999)).isNotNull();
      Traffic largeClear = recordTraffic(cache::clear);

      assertThat(largeClear.countStatements()).isPositive().isEqualTo(smallClear.countStatements());
      assertThat(largeClear.countScriptCalls())
          .isPositive()
          .isEqualTo(smallClear.countScriptCalls());
      assertThat(cache.iterator()).isExhausted();
    }
  }

  @Test
  void putWithoutListenersReadsNoRowAndSendsNoValueToRedis() {
    try (var writer = InProcessInstance.open(proxied);
        var other = InProcessInstance.open(direct)) {
      PicketCache<String, String> cache = writer.getOrCreateCache(CACHE_NAME);
      Runnable put = () -> cache.put(UUID.randomUUID().toString(), "the value");
      Runnable assertNoEventTraffic =
          () -> {
            Traffic traffic = recordTraffic(put);
            assertThat(traffic.countStatements()).isEqualTo(1);
            assertThat(traffic.redis()).doesNotContain("the value");
          };
      other
          .<String, String>getOrCreateCache("another")
          .registerCacheEntryListener(new BlockingListener().newConfiguration());
      assertNoEventTraffic.run();

      var listener = new BlockingListener().newConfiguration();
      PicketCache<String, String> listenedCache = other.getOrCreateCache(CACHE_NAME);
      listenedCache.registerCacheEntryListener(listener);
      Traffic withListener = recordTraffic(put);
      assertThat(withListener.countStatements()).isEqualTo(2);
      assertThat(withListener.redis()).contains("the value");

      listenedCache.deregisterCacheEntryListener(listener);
      waitUntil(assertNoEventTraffic);
    }
  }

  private void fillCache(int entryCount) {
    try (var filler = InProcessInstance.open(direct)) {
      filler
          .getOrCreateCache(CACHE_NAME)
          .putAll(IntStream.range(0, entryCount).boxed().collect(toMap(key -> key, _ -> "v")));
    }
  }

  private static void repeatCall(int count, Runnable call) {
    for (int i = 0; i < count; i++) {
      call.run();
    }
  }
}
