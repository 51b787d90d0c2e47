package dev.picket.examples.tenants;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.picket.EntryOptions;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** The prices of all tenants in one cache. Each entry has its tenant as a tag. */
public final class TenantPrices {
  record Key(int tenant, int product) {}

  /** The TTL also reclaims the invalidated entries that are never read again. */
  private static final EntryOptions OPTIONS =
      EntryOptions.defaults().withHardTtl(Duration.ofHours(1));

  private final PicketManager manager;
  private final PicketCache<Key, Long> cache;
  private final PriceTable table;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public TenantPrices(CacheManager manager, PriceTable table) {
    this.manager = manager.unwrap(PicketManager.class);
    this.table = table;
    cache = manager.createCache("prices", new MutableConfiguration<>()).unwrap(PicketCache.class);
  }

  public long getPrice(int tenant, int product) {
    return requireNonNull(
        cache.get(new Key(tenant, product), this::loadPrice, OPTIONS.withTags(toTag(tenant))));
  }

  /** Returns the price of each product, with one call of the loader for those that miss. */
  public Map<Integer, Long> getPrices(int tenant, Collection<Integer> products) {
    Set<Key> keys = products.stream().map(product -> new Key(tenant, product)).collect(toSet());
    return cache.getAll(keys, this::loadPrices, OPTIONS.withTags(toTag(tenant))).entrySet().stream()
        .collect(toMap(entry -> entry.getKey().product, Map.Entry::getValue));
  }

  /** Once this returns, no instance serves an old price of {@code tenant}. */
  public void raisePrices(int tenant, long cents) {
    table.raisePrices(tenant, cents);
    manager.invalidateTag(toTag(tenant));
  }

  private long loadPrice(Key key) {
    return table.getPrice(key.tenant, key.product);
  }

  private Map<Key, Long> loadPrices(Set<Key> keys) {
    return keys.stream().collect(toMap(key -> key, this::loadPrice));
  }

  private static String toTag(int tenant) {
    return "tenant:" + tenant;
  }
}
