package dev.picket.production;

import static dev.picket.production.DeploymentFixture.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import javax.cache.CacheException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Ten minutes of load on two instances, in which no key is reused. */
@EnabledIfSystemProperty(named = "soak", matches = "true")
class SoakTest {
  private static final int MINUTES = 10;
  private static final int ITERATIONS_PER_MINUTE = 1200;
  private static final int KEYS_PER_ITERATION = 5;
  private static final String VALUE = "x".repeat(4000);

  /** Memory, the revocation log and the event stream reach their bounds before this minute. */
  private static final int STEADY_STATE_MINUTE = 4;

  /** Over five minutes, this is about 35 bytes a key. */
  private static final long MAX_GROWTH_BYTES = 1 << 20;

  private static final int MAX_CONCURRENCY = 32;

  private record Sample(long heap, long redis) {}

  @AutoClose private final DeploymentFixture fixture = new DeploymentFixture();

  @Test
  void memoryUsageDoesNotGrow() throws InterruptedException {
    var redis = fixture.register(RedisServer.start());
    Properties settings =
        withSettings(
            Servers.shared().withRedis(redis).settings(), "max-memory=8M", "defaults.hard-ttl=1h");
    var caches = List.of(fixture.openCache(settings), fixture.openCache(settings));
    var events = new AtomicLong();
    caches.forEach(cache ->
        cache.registerCacheEntryListener(
            SmokeScenario.createListenerConfiguration(_ -> events.incrementAndGet())));

    List<Sample> samples = new ArrayList<>();
    long intervalNanos = Duration.ofMinutes(1).toNanos() / ITERATIONS_PER_MINUTE;
    long start = System.nanoTime();
    int iterationCount = 0;
    var failureCount = new AtomicLong();
    var permits = new Semaphore(MAX_CONCURRENCY);
    for (int minute = 1; minute <= MINUTES; minute++) {
      for (int i = 0; i < ITERATIONS_PER_MINUTE; i++, iterationCount++) {
        Thread.sleep(Duration.ofNanos(start + iterationCount * intervalNanos - System.nanoTime()));
        var a = caches.get(i % 2);
        var b = caches.get(1 - i % 2);
        String id = ":" + iterationCount;
        permits.acquire();
        Thread.startVirtualThread(() -> {
          try {
            failureCount.addAndGet(runIteration(a, b, id) ? 0 : 1);
          } finally {
            permits.release();
          }
        });
      }
      permits.acquire(MAX_CONCURRENCY);
      long heap = measureLiveHeap();
      permits.release(MAX_CONCURRENCY);
      samples.add(new Sample(heap, Long.parseLong(redis.getInfoField("used_memory"))));
      System.out.printf(
          "%4d s: %6d keys, %6d events, %d iterations failed; heap %.1f MB, Redis %.1f MB%n",
          Duration.ofNanos(System.nanoTime() - start).toSeconds(),
          iterationCount * KEYS_PER_ITERATION,
          events.get(),
          failureCount.get(),
          heap / 1e6,
          samples.getLast().redis / 1e6);
    }

    assertThat(failureCount.get()).as("failed iterations").isLessThan(iterationCount / 100);
    assertThat(events.get()).as("events").isGreaterThan(5L * iterationCount);
    assertNoGrowth("the heap", samples, Sample::heap);
    assertNoGrowth("Redis's memory", samples, Sample::redis);
  }

  /**
   * The minimum over several collections, since the serial collector compacts fully only in one of
   * four.
   */
  private static long measureLiveHeap() {
    long minUsed = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      System.gc();
      long used =
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getType() == MemoryType.HEAP)
              .mapToLong(pool -> pool.getCollectionUsage().getUsed())
              .sum();
      minUsed = Math.min(minUsed, used);
    }
    return minUsed;
  }

  private static boolean runIteration(
      PicketCache<String, String> a, PicketCache<String, String> b, String id) {
    try {
      a.put("put" + id, VALUE);
      a.beginInvalidation(Set.of("invalidated" + id)).close();
      return VALUE.equals(b.get("put" + id))
          && a.get("missed" + id) == null
          && VALUE.equals(a.get("loaded" + id, _ -> VALUE))
          && a.lookup("filled" + id).fill(VALUE);
    } catch (CacheException _) {
      return false;
    }
  }

  /** Compares the last two minutes with the first two of the steady state. */
  private static void assertNoGrowth(
      String description, List<Sample> samples, ToLongFunction<Sample> bytes) {
    long early =
        samples.subList(STEADY_STATE_MINUTE - 1, STEADY_STATE_MINUTE + 1).stream()
            .mapToLong(bytes)
            .max()
            .orElseThrow();
    long late = samples.subList(MINUTES - 2, MINUTES).stream().mapToLong(bytes).max().orElseThrow();
    assertThat(late - early)
        .as("the growth of %s in bytes", description)
        .isLessThan(MAX_GROWTH_BYTES);
  }
}
