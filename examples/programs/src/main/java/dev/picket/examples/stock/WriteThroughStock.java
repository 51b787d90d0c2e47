package dev.picket.examples.stock;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;

/** The application calls only the cache, which reads and updates the database. */
public final class WriteThroughStock implements Stock {
  private final Cache<Integer, Integer> cache;

  public WriteThroughStock(CacheManager manager, StockTable table) {
    var configuration =
        new MutableConfiguration<Integer, Integer>()
            .setReadThrough(true)
            .setCacheLoaderFactory(() -> new Loader(table))
            .setWriteThrough(true)
            .setCacheWriterFactory(() -> new Writer(table));
    cache = manager.createCache("stock-through", configuration);
  }

  @Override
  public int getQuantity(int item) {
    return cache.get(item);
  }

  @Override
  public int sell(int item) {
    // The processor and the writer hold this key's cluster-wide lock, so no update is lost.
    return cache.invoke(
        item,
        (entry, _) -> {
          int remaining = entry.getValue() - 1;
          entry.setValue(remaining);
          return remaining;
        });
  }

  private record Loader(StockTable table) implements CacheLoader<Integer, Integer> {
    @Override
    public Integer load(Integer item) {
      return table.getQuantity(item);
    }

    @Override
    public Map<Integer, Integer> loadAll(Iterable<? extends Integer> items) {
      var quantities = new HashMap<Integer, Integer>();
      items.forEach(item -> quantities.put(item, load(item)));
      return quantities;
    }
  }

  private record Writer(StockTable table) implements CacheWriter<Integer, Integer> {
    @Override
    public void write(Cache.Entry<? extends Integer, ? extends Integer> entry) {
      table.setQuantity(entry.getKey(), entry.getValue());
    }

    @Override
    public void writeAll(Collection<Cache.Entry<? extends Integer, ? extends Integer>> entries) {
      // If a write fails, JCache treats the entries still in the collection as not written.
      for (var pending = entries.iterator(); pending.hasNext(); pending.remove()) {
        write(pending.next());
      }
    }

    @Override
    public void delete(Object item) {
      throw new UnsupportedOperationException("An item is never deleted: set its quantity to 0");
    }

    @Override
    public void deleteAll(Collection<?> items) {
      items.forEach(this::delete);
    }
  }
}
