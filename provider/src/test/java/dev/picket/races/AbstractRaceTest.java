package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.testkit.support.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.redis.ScriptMultiplexer;
import dev.picket.internal.util.Clock;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.Match;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Recording;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import dev.picket.testkit.Trap;
import dev.picket.testkit.support.Polling;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.spi.CachingProvider;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Base class of tests that force an interleaving. Each test has its own Redis, and instances that
 * connect through fault proxies.
 */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Execution(ExecutionMode.CONCURRENT)
public abstract class AbstractRaceTest {
  /** The description of the assertion that a removed protocol rule is expected to fail. */
  public static final String STALE_READ = "stale read";

  /** The cache name as a CQL bound value, which only requests for that cache's rows contain. */
  protected static final String ROW_REQUEST = "\0\0\0\1c";

  /** One instance, with its own proxy to each server. {@code cql} is null with Redis alone. */
  public record Node(
      CacheManager manager, PicketCache<String, String> cache, FaultProxy redis, FaultProxy cql) {
    /**
     * Returns the value that memory serves for {@code key} without a request to a server, or null.
     */
    public Object peekMemory(String key) {
      return cache.unwrap(MethodCache.class).peek(key) instanceof MethodCache.Read hit
          ? hit.result()
          : null;
    }

    /** Reads {@code key} until {@code value} is served from memory under a lease. */
    public void awaitCachedInMemory(String key, String value) {
      waitUntil(() -> {
        assertThat(cache.get(key)).isEqualTo(value);
        assertThat(peekMemory(key)).isEqualTo(value);
      });
    }

    /** Waits until memory serves {@code value}, without a read that could fetch or register it. */
    public void awaitMemoryHit(String key, String value) {
      waitUntil(() -> assertThat(peekMemory(key)).isEqualTo(value));
    }

    /** Asserts that a read returns {@code newValue}, which has replaced {@code oldValue}. */
    public void assertReplaced(String key, String oldValue, String newValue) {
      String actual = cache.get(key);
      assertThat(actual).as(STALE_READ).isNotEqualTo(oldValue);
      assertThat(actual).isEqualTo(newValue);
    }

    /** Runs {@code calls}, and returns their scripts and row requests. */
    public Traffic recordTraffic(Runnable calls) {
      try (Recording scripts = redis.startRecording();
          Recording rows = cql == null ? null : cql.startRecording()) {
        calls.run();
        return Traffic.parse(scripts.getRequests(), rows == null ? "" : rows.getRequests());
      }
    }

    /** Retries the put until it no longer throws a {@link CacheException}. */
    public void putWithRetry(String key, String value) {
      waitUntil(() -> cache.put(key, value));
    }
  }

  protected final RedisServer redis = RedisServer.start();
  protected final String namespace = "race-" + UUID.randomUUID();
  protected final RedisState state = new RedisState(redis, namespace);
  protected final Properties overrides = new Properties();
  protected final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final CachingProvider provider = new PicketCachingProvider();

  protected Node startNode() {
    return startNode(redis, new MutableConfiguration<>(), "on");
  }

  protected Node startNode(MutableConfiguration<String, String> configuration) {
    return startNode(redis, configuration, "on");
  }

  protected Node startNodeWithoutLeases() {
    return startNode(redis, new MutableConfiguration<>(), "off");
  }

  protected Node startNode(
      RedisServer server, MutableConfiguration<String, String> configuration, String leases) {
    return startNode(server, configuration, leases, Clock.system());
  }

  @SuppressWarnings("unchecked")
  protected Node startNode(
      RedisServer server,
      MutableConfiguration<String, String> configuration,
      String leases,
      Clock clock) {
    ProxiedServers proxies = getServers().withRedis(server).proxied();
    resources.push(proxies);
    Properties settings = proxies.settings(namespace);
    settings.setProperty("picket.leases", leases);
    settings.putAll(overrides);
    var uri = URI.create("urn:" + UUID.randomUUID());
    var manager =
        new CacheManagerImpl(
            provider, uri, provider.getDefaultClassLoader(), settings, clock, _ -> {});
    resources.push(manager);
    var cache = manager.createCache("c", configuration).unwrap(PicketCache.class);
    return new Node(manager, cache, proxies.redis(), getServers().hasCql() ? proxies.cql() : null);
  }

  /** Returns the servers whose CQL server, if they have one, the instances use. */
  protected Servers getServers() {
    return Servers.shared();
  }

  /** Loads every script, so that the reply to its first call is not {@code NOSCRIPT}. */
  protected void loadScripts() {
    for (Script script : Script.values()) {
      redis.execute("SCRIPT", "LOAD", Scripts.getSource(script));
    }
  }

  protected static Map<String, String> createEntries(String prefix, int count, String value) {
    return IntStream.range(0, count).boxed().collect(toMap(i -> prefix + i, _ -> value));
  }

  protected static MutableConfiguration<String, String> expireAfterAccess(int seconds) {
    return new MutableConfiguration<String, String>()
        .setExpiryPolicyFactory(
            AccessedExpiryPolicy.factoryOf(new javax.cache.expiry.Duration(SECONDS, seconds)));
  }

  protected BlockingPoint newBlockingPoint() {
    var blockingPoint = new BlockingPoint();
    resources.push(blockingPoint::release);
    return blockingPoint;
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable closeable : resources) {
      closeable.close();
    }
    redis.close();
  }

  /**
   * Blocks the script connection of {@code node}, so that its script calls are batched when the
   * trap is closed.
   */
  protected static Trap blockScriptConnection(Node node) {
    // Loads the script, so that the held reply is not NOSCRIPT.
    node.cache().inspect("unrelated");
    Trap trap = node.redis().hold(Match.replyTo(":load:"));
    var _ = supplyAsync(() -> node.cache().inspect("unrelated"));
    trap.awaitHit();
    // A second batch is sent while the first awaits its reply. If a background task has sent that
    // one, this call is queued instead.
    try (Recording recording = node.redis().startRecording()) {
      Thread second = Thread.ofPlatform().daemon().start(() -> node.cache().inspect("unrelated"));
      await()
          .until(() ->
              recording.getRequests().contains(Scripts.getSha1(Script.INSPECT))
                  || LockSupport.getBlocker(second) instanceof ScriptMultiplexer);
    }
    return trap;
  }

  /**
   * Starts {@code call}, and returns once its thread is parked waiting for the script connection.
   */
  protected static <T> CompletableFuture<T> startQueuedCall(Supplier<T> call) {
    var thread = new CompletableFuture<Thread>();
    var result =
        CompletableFuture.supplyAsync(
            call, task -> thread.complete(Thread.ofPlatform().start(task)));
    waitUntil(() ->
        assertThat(LockSupport.getBlocker(thread.join())).isInstanceOf(ScriptMultiplexer.class));
    return result;
  }

  protected static void assertFails(CompletableFuture<?> call) {
    assertThatThrownBy(call::join).hasCauseInstanceOf(CacheException.class);
  }

  protected static void waitUntil(ThrowingRunnable assertion) {
    await()
        .ignoreExceptionsInstanceOf(CacheException.class)
        .atMost(Duration.ofSeconds(40))
        .untilAsserted(assertion);
  }

  /** Runs {@code assertion} repeatedly for 500 ms, and fails at its first failure. */
  protected static void assertRemainsTrue(Runnable assertion) {
    Polling.repeatFor(Duration.ofMillis(500), Duration.ofMillis(1), assertion);
  }

  protected static Status.Shared getStatus(Node node) {
    return (Status.Shared) node.manager().unwrap(PicketManager.class).status();
  }
}
