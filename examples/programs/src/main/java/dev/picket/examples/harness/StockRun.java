package dev.picket.examples.harness;

import dev.picket.examples.harness.StockTraffic.TrafficStats;
import dev.picket.examples.stock.CacheAsideStock;
import dev.picket.examples.stock.Stock;
import dev.picket.examples.stock.StockTable;
import dev.picket.examples.stock.WriteThroughStock;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.cache.CacheManager;

/** The same traffic on three instances: through a CacheWriter, then through beginInvalidation. */
record StockRun(Scale scale, TrafficStats writer, TrafficStats invalidation) implements Report {
  private static final int INSTANCE_COUNT = 3;
  private static final String LOAD_WAIT = "200ms";

  record Scale(int itemCount, int updatesPerSecond, int warmUpSeconds, int seconds) {
    static final Scale FULL = new Scale(200, 500, 5, 15);
  }

  static StockRun run(Properties settings, Scale scale) throws SQLException {
    try (var instances = new ManagerGroup()) {
      List<CacheManager> managers =
          instances.openManagers(
              ManagerGroup.withSetting(settings, "picket.defaults.load-wait", LOAD_WAIT),
              INSTANCE_COUNT);
      return new StockRun(
          scale,
          measureTraffic(managers, WriteThroughStock::new, scale),
          measureTraffic(managers, CacheAsideStock::new, scale));
    }
  }

  private static TrafficStats measureTraffic(
      List<CacheManager> managers,
      BiFunction<CacheManager, StockTable, Stock> stockFactory,
      Scale scale)
      throws SQLException {
    int connections =
        StockTraffic.MAX_CONCURRENT_SALES + StockTraffic.READERS_PER_INSTANCE * INSTANCE_COUNT;
    try (var database = new SlowDatabase(scale.itemCount, connections)) {
      StockTable table = database.getTable();
      List<Stock> stocks =
          managers.stream().map(manager -> stockFactory.apply(manager, table)).toList();
      return new StockTraffic(stocks, scale.itemCount).run(table, scale);
    }
  }

  @Override
  public String formatText() {
    return """
    Stock: %d items in H2, %d updates a second of %d ms each, %d instances, load-wait = %s.

    %-32s  %12s  %17s
    """
            .formatted(
                scale.itemCount,
                scale.updatesPerSecond,
                SlowDatabase.UPDATE_TIME.toMillis(),
                INSTANCE_COUNT,
                LOAD_WAIT,
                "",
                "CacheWriter",
                "beginInvalidation")
        + formatRow("updates", TrafficStats::updates)
        + formatRow("updates a second", stats -> Math.round(stats.updatesPerSecond()))
        + formatRow("reads", TrafficStats::reads)
        + formatRow("reads that went to the database", TrafficStats::databaseReads)
        + formatRow("stale reads", TrafficStats::staleReads)
        + formatRow("lost updates", TrafficStats::lostUpdates)
        + formatRow("wait, 99th percentile (ms)", stats -> stats.p99Wait().toMillis())
        + formatRow("longest wait (ms)", stats -> stats.maxWait().toMillis())
        + formatRow("wait behind a stuck update (ms)", stats -> stats.stalledWait().toMillis());
  }

  private String formatRow(String label, Function<TrafficStats, Number> getter) {
    return "%-32s  %,12d  %,17d\n"
        .formatted(label, getter.apply(writer), getter.apply(invalidation));
  }

  @Override
  public boolean isCorrect() {
    return Stream.of(writer, invalidation)
        .allMatch(stats -> stats.staleReads() == 0 && stats.lostUpdates() == 0);
  }
}
