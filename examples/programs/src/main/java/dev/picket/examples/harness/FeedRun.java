package dev.picket.examples.harness;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import dev.picket.SoftHardExpiryPolicy;
import dev.picket.examples.feed.Feeds;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** A burst of requests for one slow feed on three instances, in each state of its entry. */
record FeedRun(Scale scale, List<Burst> bursts) implements Report {
  private static final int INSTANCE_COUNT = 3;
  private static final String OLD = "old";
  private static final String NEW = "new";
  private static final Duration SHORT_TTL = Duration.ofMillis(500);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  record Scale(Duration computationTime, int requestCount, Duration window) {
    static final Scale FULL = new Scale(Duration.ofSeconds(4), 300, Duration.ofSeconds(3));
  }

  enum Phase {
    COLD("cold"),
    SOFT_EXPIRED("past the soft TTL"),
    HARD_EXPIRED("past the hard TTL"),
    GET_AND_PUT("soft TTL, get and put");

    final String label;

    Phase(String label) {
      this.label = label;
    }

    /** Returns how many requests should get the old feed without waiting for the new one. */
    int getExpectedOldCount(int requestCount) {
      return switch (this) {
        case COLD, HARD_EXPIRED -> 0;
        case SOFT_EXPIRED -> requestCount;
        case GET_AND_PUT -> requestCount - 1;
      };
    }
  }

  record Burst(
      Phase phase, int computationCount, int oldCount, int newCount, Duration maxLatency) {}

  private record Response(String feed, Duration time) {}

  static FeedRun run(Properties settings, Scale scale) {
    try (var instances = new ManagerGroup()) {
      List<CacheManager> managers = instances.openManagers(settings, INSTANCE_COUNT);
      return new FeedRun(
          scale,
          Arrays.stream(Phase.values()).map(phase -> runBurst(managers, phase, scale)).toList());
    }
  }

  static Burst runBurst(List<CacheManager> managers, Phase phase, Scale scale) {
    String user = phase.name();
    switch (phase) {
      case COLD -> {}
      case SOFT_EXPIRED, GET_AND_PUT -> storeOldFeed(managers, user, Duration.ofHours(1));
      case HARD_EXPIRED -> storeOldFeed(managers, user, SHORT_TTL);
    }
    var source =
        new SlowFeedSource(scale.computationTime, phase.getExpectedOldCount(scale.requestCount));
    List<Feeds> feeds = managers.stream().map(each -> new Feeds(each, source::compute)).toList();
    List<Response> responses =
        Threads.runStaggered(
            scale.requestCount,
            scale.window,
            i -> {
              Feeds instance = feeds.get(i % feeds.size());
              long start = System.nanoTime();
              String feed =
                  phase == Phase.GET_AND_PUT
                      ? instance.readWithGetAndPut(user)
                      : instance.read(user);
              source.recordResponse();
              return new Response(feed, Threads.getElapsed(start));
            });
    feeds.forEach(instance -> awaitNewFeed(instance, user));
    managers.forEach(manager -> manager.getCache(Feeds.CACHE).close());
    List<String> returnedFeeds = responses.stream().map(Response::feed).toList();
    return new Burst(
        phase,
        source.computationCount.get(),
        Collections.frequency(returnedFeeds, OLD),
        Collections.frequency(returnedFeeds, NEW),
        Collections.max(responses.stream().map(Response::time).toList()));
  }

  /**
   * Writes the old feed with a short TTL. Deadlines are stored with the entry, so they still apply
   * after the cache is reopened with longer TTLs.
   */
  private static void storeOldFeed(List<CacheManager> managers, String user, Duration hardTtl) {
    var configuration =
        new MutableConfiguration<String, String>()
            .setExpiryPolicyFactory(SoftHardExpiryPolicy.factoryOf(SHORT_TTL, hardTtl));
    try (var cache = managers.getFirst().createCache(Feeds.CACHE, configuration)) {
      cache.put(user, OLD);
    }
    Threads.sleep(SHORT_TTL.plusMillis(50));
  }

  private static void awaitNewFeed(Feeds instance, String user) {
    long start = System.nanoTime();
    while (!instance.read(user).equals(NEW)) {
      if (Threads.getElapsed(start).compareTo(TIMEOUT) > 0) {
        throw new IllegalStateException("The feed was not refreshed within " + TIMEOUT);
      }
      Threads.sleep(Duration.ofMillis(20));
    }
  }

  @Override
  public String formatText() {
    String heading =
        """
        Feed: a result that takes %,d ms, and %d requests within %,d ms on %d instances.

        entry                  computations  got the old  got the new  longest wait
        """
            .formatted(
                scale.computationTime.toMillis(),
                scale.requestCount,
                scale.window.toMillis(),
                INSTANCE_COUNT);
    return bursts.stream()
        .map(burst ->
            "%-21s  %12d  %11d  %11d  %,9d ms\n"
                .formatted(
                    burst.phase.label,
                    burst.computationCount,
                    burst.oldCount,
                    burst.newCount,
                    burst.maxLatency.toMillis()))
        .collect(joining("", heading, ""));
  }

  @Override
  public boolean isCorrect() {
    return bursts.stream()
        .allMatch(burst ->
            burst.computationCount == 1
                && burst.oldCount == burst.phase.getExpectedOldCount(scale.requestCount)
                && burst.oldCount + burst.newCount == scale.requestCount);
  }

  /**
   * The slow computation. It also waits for the responses that should have the old feed, so that on
   * an overloaded machine a late request does not find the new feed already stored.
   */
  private static final class SlowFeedSource {
    final AtomicInteger computationCount = new AtomicInteger();
    private final Duration time;
    private final AtomicInteger pendingResponseCount;
    private final CompletableFuture<String> result = new CompletableFuture<>();

    SlowFeedSource(Duration time, int expectedOldCount) {
      this.time = time;
      pendingResponseCount = new AtomicInteger(expectedOldCount);
      if (expectedOldCount == 0) {
        result.complete(NEW);
      }
    }

    void recordResponse() {
      if (pendingResponseCount.decrementAndGet() == 0) {
        result.complete(NEW);
      }
    }

    String compute(String user) {
      computationCount.incrementAndGet();
      Threads.sleep(time);
      return result.completeOnTimeout(NEW, TIMEOUT.toSeconds(), SECONDS).join();
    }
  }
}
