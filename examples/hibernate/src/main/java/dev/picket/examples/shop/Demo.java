package dev.picket.examples.shop;

import dev.picket.testkit.Servers;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.hibernate.exception.ConstraintViolationException;

/**
 * Runs one workload on two instances: with no cache, with separate caches, and with a shared one.
 */
public final class Demo {
  private static final int PRODUCT_COUNT = 20;
  private static final int FULL_PRICE = 10_000;
  private static final int VIEW_COUNT = 4_000;
  private static final int VIEWS_PER_SALE = 100;

  // A strong reference: the LogManager's is weak, and a collected logger loses its level.
  private static final Logger LOG = Logger.getLogger("");

  record RunResult(long statementCount, int staleViews) {}

  private Demo() {}

  public static void main(String[] args) {
    LOG.setLevel(Level.SEVERE);
    System.err.println("Starting Redis, and Cassandra as a substitute for Scylla...");
    Map<Object, Object> sharedSettings = new HashMap<>(createLocalSettings());
    // picket.namespace, picket.redis.url and picket.scylla.*
    sharedSettings.putAll(Servers.shared().settings());

    RunResult uncached =
        runWorkload(Map.of("hibernate.cache.use_second_level_cache", "false"), VIEW_COUNT);
    RunResult separate = runWorkload(createLocalSettings(), VIEW_COUNT);
    RunResult sharedResult = runWorkload(sharedSettings, VIEW_COUNT);
    IO.println(
        "%,d page views on two instances, with a sale after every %d.%n"
            .formatted(VIEW_COUNT, VIEWS_PER_SALE));
    IO.println("| second-level cache     | SQL statements |  saved | stale views |");
    IO.println("|------------------------|---------------:|-------:|------------:|");
    printRow("none", uncached, uncached);
    printRow("one for each instance", separate, uncached);
    printRow("Picket, shared", sharedResult, uncached);
  }

  static Map<String, String> createLocalSettings() {
    return Map.of(
        "hibernate.cache.region.factory_class", "picket",
        "hibernate.cache.use_query_cache", "true");
  }

  private static void printRow(String cache, RunResult result, RunResult uncached) {
    long saved = uncached.statementCount - result.statementCount;
    IO.println(
        "| %-22s | %,14d | %,6d | %,11d |"
            .formatted(cache, result.statementCount, saved, result.staleViews));
  }

  /** Counts a view as stale if it differs from the page expected after the preceding sales. */
  static RunResult runWorkload(Map<?, ?> cacheSettings, int viewCount) {
    String databaseUrl = "jdbc:h2:mem:" + UUID.randomUUID();
    try (var first = new Shop(databaseUrl, cacheSettings);
        var second = new Shop(databaseUrl, cacheSettings)) {
      first.createProducts(PRODUCT_COUNT, FULL_PRICE);
      var random = new SplittableRandom(1);
      Map<Integer, Integer> salePrices = new HashMap<>();
      int cheapest = FULL_PRICE;
      int staleCount = 0;
      for (int view = 1; view <= viewCount; view++) {
        Shop shop = random.nextBoolean() ? first : second;
        int id = random.nextInt(PRODUCT_COUNT);
        Set<String> labels = salePrices.containsKey(id) ? Set.of("sale") : Set.of();
        var expected = new Shop.Page(salePrices.getOrDefault(id, FULL_PRICE), labels, cheapest);
        if (!shop.viewProduct(id).equals(expected)) {
          staleCount++;
        }
        if (view % VIEWS_PER_SALE == 0 && tryPutOnSale(shop, id, cheapest - 1)) {
          salePrices.put(id, --cheapest);
        }
      }
      return new RunResult(first.getStatementCount() + second.getStatementCount(), staleCount);
    }
  }

  /** An instance with a stale cache may insert a label that is already there. */
  private static boolean tryPutOnSale(Shop shop, int id, int cents) {
    try {
      shop.putOnSale(id, cents);
      return true;
    } catch (ConstraintViolationException _) {
      return false;
    }
  }
}
