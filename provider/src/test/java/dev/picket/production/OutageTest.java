package dev.picket.production;

import static dev.picket.production.DeploymentFixture.waitUntil;
import static dev.picket.production.DeploymentFixture.withSettings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.CacheUnavailableException;
import dev.picket.PicketCache;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The outage table of docs/production.md. */
class OutageTest {
  private static final Duration MAX_RECOVERY_TIME = Duration.ofSeconds(5);

  /** Long enough for several iterations of every retry loop. */
  private static final Duration OUTAGE_DURATION = Duration.ofSeconds(6);

  private static final Duration MIN_TIMEOUT = Duration.ofMillis(800);
  private static final int SAMPLE_COUNT = 25;
  private static final int MAX_LOG_LINES = 8;

  enum Fault {
    CONNECTION_REFUSED,
    BLACKHOLE;

    void injectInto(FaultProxy proxy) {
      switch (this) {
        case CONNECTION_REFUSED -> proxy.cut();
        case BLACKHOLE -> proxy.blackhole();
      }
    }
  }

  @AutoClose private final DeploymentFixture fixture = new DeploymentFixture();

  // Separate, so that the log of fixture has only the records of the instance under test.
  @AutoClose private final DeploymentFixture otherFixture = new DeploymentFixture();

  private final String namespace = "outage-" + UUID.randomUUID();

  /** Opens an instance that reaches both servers, and stores three entries. */
  private PicketCache<String, String> openHealthyInstance() {
    var cache = otherFixture.openCache(Servers.shared().settings(namespace));
    List.of("hot", "cold", "in-doubt").forEach(key -> waitUntil(() -> cache.put(key, "old")));
    return cache;
  }

  private PicketCache<String, String> openWarmInstance(Properties settings) {
    var cache = fixture.openCache(settings);
    waitUntil(() -> cache.put("hot", "old"));
    waitUntil(() -> assertThat(cache.get("in-doubt")).isEqualTo("old"));
    return cache;
  }

  @ParameterizedTest
  @EnumSource
  @RunsConcurrently
  void survivesRedisOutage(Fault fault) throws InterruptedException {
    var other = openHealthyInstance();
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    var cache = openWarmInstance(proxies.settings(namespace));
    fault.injectInto(proxies.redis());
    assertSurvivesRedisOutage(cache, other, proxies.redis());
  }

  @ParameterizedTest
  @EnumSource
  @RunsConcurrently
  void startsDuringRedisOutage(Fault fault) throws InterruptedException {
    var other = openHealthyInstance();
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    fault.injectInto(proxies.redis());
    assertSurvivesRedisOutage(
        fixture.openCache(proxies.settings(namespace)), other, proxies.redis());
  }

  private void assertSurvivesRedisOutage(
      PicketCache<String, String> cache, PicketCache<String, String> other, FaultProxy redis)
      throws InterruptedException {
    assertOutageBehavior(cache, "Redis");
    waitUntil(() -> assertThat(cache.get("cold")).isEqualTo("old"));
    waitUntil(() -> other.put("hot", "new"));
    assertThat(cache.get("hot")).isNotEqualTo("old");
    // The other instance detects the failed write through Scylla.
    waitUntil(() -> assertThat(other.get("in-doubt")).isNull());
    assertWritesResume(cache, redis::heal);
    assertFailedWritesAreMisses(cache, other);
  }

  @ParameterizedTest
  @EnumSource
  @RunsConcurrently
  void survivesScyllaOutage(Fault fault) throws InterruptedException {
    var other = openHealthyInstance();
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    var cache = openWarmInstance(proxies.settings(namespace));
    fault.injectInto(proxies.cql());
    assertSurvivesScyllaOutage(cache, other, proxies.cql(), "old");
  }

  @ParameterizedTest
  @EnumSource
  @RunsConcurrently
  void startsDuringScyllaOutage(Fault fault) throws InterruptedException {
    var other = openHealthyInstance();
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    fault.injectInto(proxies.cql());
    assertSurvivesScyllaOutage(
        fixture.openCache(proxies.settings(namespace)), other, proxies.cql(), null);
  }

  private void assertSurvivesScyllaOutage(
      PicketCache<String, String> cache,
      PicketCache<String, String> other,
      FaultProxy cql,
      String expectedCachedValue)
      throws InterruptedException {
    assertOutageBehavior(cache, "Scylla");
    waitUntil(() -> assertThat(cache.get("hot")).isEqualTo(expectedCachedValue));
    assertThat(cache.get("cold")).isNull();
    waitUntil(() -> other.put("hot", "new"));
    assertThat(cache.get("hot")).isNull();
    // The other instance detects the failed write through Redis.
    waitUntil(() -> assertThat(other.get("in-doubt")).isNull());
    assertWritesResume(cache, cql::heal);
    assertFailedWritesAreMisses(cache, other);
  }

  @Test
  @RunsConcurrently
  void startsDuringOutageOfBothServers() throws InterruptedException {
    var other = openHealthyInstance();
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    List<FaultProxy> both = List.of(proxies.redis(), proxies.cql());
    both.forEach(FaultProxy::cut);
    var cache = fixture.openCache(proxies.settings(namespace));
    assertOutageBehavior(cache, "unavailable");
    assertWritesResume(cache, () -> both.forEach(FaultProxy::heal));
    assertFailedWritesAreMisses(cache, other);
  }

  @Test
  @RunsConcurrently
  void survivesRedisRestartWithoutState() throws InterruptedException {
    assertSurvivesProcessFault(RedisServer::kill, RedisServer::restart);
  }

  @Test
  @RunsConcurrently
  void survivesSuspendedRedis() throws InterruptedException {
    assertSurvivesProcessFault(RedisServer::freeze, RedisServer::thaw);
  }

  // Uses TLS, since SSLSocket.close can block.
  private void assertSurvivesProcessFault(Consumer<RedisServer> stop, Consumer<RedisServer> start)
      throws InterruptedException {
    var redis = fixture.register(RedisServer.builder().tls().start());
    var cache =
        fixture.openCache(
            TlsStoreSettings.withTrustStore("redis", Servers.shared().withRedis(redis).settings()));
    List.of("cold", "in-doubt").forEach(key -> waitUntil(() -> cache.put(key, "old")));
    stop.accept(redis);
    assertOutageBehavior(cache, "Redis");
    assertWritesResume(cache, () -> start.accept(redis));
    assertFailedWritesAreMisses(cache, cache);
  }

  @Test
  @RunsConcurrently
  void reconnectsToScyllaAtAnotherAddress() {
    ProxiedServers before = fixture.register(Servers.shared().proxied());
    ProxiedServers after = fixture.register(Servers.shared().proxied());
    after.cql().cut();
    String both = before.cql().getHostAndPort() + "," + after.cql().getHostAndPort();
    var cache =
        fixture.openCache(
            withSettings(Servers.shared().settings(), "scylla.contact-points=" + both));
    waitUntil(() -> cache.put("key", "value"));

    before.cql().cut();
    assertWritesResume(cache, after.cql()::heal);
  }

  @Test
  @RunsConcurrently
  void closeDuringBlackholeReturnsAndLeaksNoConnection() {
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    var cache = fixture.openCache(proxies.settings(namespace));
    waitUntil(() -> cache.put("key", "value"));
    proxies.redis().blackhole();
    proxies.cql().blackhole();

    assertThat(measureTime(cache.getCacheManager()::close))
        .isLessThan(DeploymentFixture.scaleTimeLimit(Duration.ofSeconds(8)));
    proxies.redis().heal();
    proxies.cql().heal();
    waitUntil(() ->
        assertThat(proxies.redis().getConnectionCount() + proxies.cql().getConnectionCount())
            .isZero());
  }

  /** Asserts the behavior common to all outages, then sleeps until {@code OUTAGE_DURATION} ends. */
  private void assertOutageBehavior(PicketCache<String, String> cache, String expectedLogText)
      throws InterruptedException {
    Instant end = Instant.now().plus(OUTAGE_DURATION);
    assertThatThrownBy(() -> cache.put("in-doubt", "new"))
        .isInstanceOf(CacheUnavailableException.class);
    waitUntil(() ->
        assertThat(fixture.getLogLines())
            .anyMatch(line -> line.contains(expectedLogText) && line.contains("is unavailable")));

    List<Duration> latencies =
        IntStream.range(0, SAMPLE_COUNT)
            .mapToObj(i -> measureTime(() -> assertCallsFallBack(cache, "loaded " + i)))
            .sorted()
            .toList();
    assertThat(DeploymentFixture.TIMED ? latencies.getLast() : latencies.get(SAMPLE_COUNT / 2))
        .isLessThan(MIN_TIMEOUT);
    Thread.sleep(Duration.between(Instant.now(), end));
  }

  private static void assertCallsFallBack(PicketCache<String, String> cache, String loaded) {
    assertThat(cache.get("absent", _ -> loaded)).isEqualTo(loaded);
    assertThat(cache.lookup("absent").fill("filled")).isFalse();
    assertThat(cache.get("in-doubt")).isNull();
    assertThatThrownBy(() -> cache.put("in-doubt", "new"))
        .isInstanceOf(CacheUnavailableException.class);
  }

  private void assertWritesResume(PicketCache<String, String> cache, Runnable endOutage) {
    endOutage.run();
    Duration recoveryTime = measureTime(() -> waitUntil(() -> cache.put("resumed", "yes")));
    System.out.println("Writes resumed after " + recoveryTime.toMillis() + " ms");
    assertThat(recoveryTime).isLessThan(DeploymentFixture.scaleTimeLimit(MAX_RECOVERY_TIME));
  }

  private void assertFailedWritesAreMisses(
      PicketCache<String, String> cache, PicketCache<String, String> other) {
    waitUntil(() -> assertThat(cache.get("cold")).isEqualTo("old"));
    for (var instance : List.of(cache, other)) {
      assertThat(instance.get("absent")).isNull();
      waitUntil(() -> assertThat(instance.get("in-doubt")).isNull());
    }
    SmokeScenario.assertCoherent(cache, other);
    assertThat(fixture.getLogLines())
        .anyMatch(line -> line.contains("is available again"))
        .hasSizeLessThanOrEqualTo(MAX_LOG_LINES);
  }

  private static Duration measureTime(Runnable action) {
    long start = System.nanoTime();
    action.run();
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
