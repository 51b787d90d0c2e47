package dev.picket.examples.stock;

import static java.util.Objects.requireNonNull;

import dev.picket.Invalidation;
import dev.picket.PicketCache;
import java.util.Set;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** The application updates the database itself, inside an invalidation. */
public final class CacheAsideStock implements Stock {
  private final PicketCache<Integer, Integer> cache;
  private final StockTable table;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public CacheAsideStock(CacheManager manager, StockTable table) {
    var configuration = new MutableConfiguration<Integer, Integer>();
    this.cache = manager.createCache("stock-aside", configuration).unwrap(PicketCache.class);
    this.table = table;
  }

  @Override
  public int getQuantity(int item) {
    return requireNonNull(cache.get(item, table::getQuantity));
  }

  @Override
  public int sell(int item) {
    // The transaction must commit inside the block. Meanwhile readers go to the database, and what
    // they read is not stored.
    try (Invalidation _ = cache.beginInvalidation(Set.of(item))) {
      return table.decrement(item);
    }
  }
}
