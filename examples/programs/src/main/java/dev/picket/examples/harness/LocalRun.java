package dev.picket.examples.harness;

import dev.picket.examples.feed.Feeds;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.CacheManager;

/** One instance with no settings, and so with no server. */
record LocalRun(int linesAfterChange, int computationCount, HitTime hitTime) implements Report {
  private static final int READER_COUNT = 100;

  static LocalRun run(Duration measurementTime) {
    try (var instances = new ManagerGroup()) {
      CacheManager manager = instances.openManager(new Properties());
      Cache<String, Order> orders = Order.createCache(manager);
      orders.put(Order.KEY, new Order(1));
      orders.get(Order.KEY).lines.clear();
      int lines = orders.get(Order.KEY).lines.size();

      var computationCount = new AtomicInteger();
      var feeds =
          new Feeds(
              manager,
              user -> {
                computationCount.incrementAndGet();
                Threads.sleep(Duration.ofMillis(200));
                return "the feed of " + user;
              });
      Threads.runConcurrently(READER_COUNT, _ -> feeds.read("user-1"));
      return new LocalRun(lines, computationCount.get(), HitTime.measure(orders, measurementTime));
    }
  }

  @Override
  public String formatText() {
    return """
    Local mode: one instance, no server.

    Put an order with 5 lines, got it, and emptied that copy. Lines in the cache: %d
    %d threads missed the same slow key at once. Computations: %d

    %s
    Next, two JVMs on one Redis: bin/demo shared
    """
        .formatted(linesAfterChange, READER_COUNT, computationCount, hitTime.formatText());
  }

  @Override
  public boolean isCorrect() {
    return linesAfterChange == 5 && computationCount == 1;
  }
}
