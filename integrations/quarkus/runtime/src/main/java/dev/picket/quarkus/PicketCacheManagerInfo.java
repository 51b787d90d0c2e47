package dev.picket.quarkus;

import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import io.quarkus.arc.Arc;
import io.quarkus.cache.Cache;
import io.quarkus.cache.CacheManagerInfo;
import io.quarkus.cache.runtime.CacheManagerImpl;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** Opens the caches whose type is {@code picket}. */
record PicketCacheManagerInfo(CaffeineExpiry expiry, PicketRecorder.StartReason startReason)
    implements CacheManagerInfo {
  static final String TYPE = "picket";

  @Override
  public boolean supports(Context context) {
    return context.cacheEnabled() && context.cacheType().equals(TYPE);
  }

  @Override
  public Supplier<io.quarkus.cache.CacheManager> get(Context context) {
    return () -> openCaches(context.cacheNames());
  }

  private CacheManagerImpl openCaches(Set<String> names) {
    CacheManager manager = Arc.container().select(CacheManager.class).get();
    TransactionSource transactions = TransactionObserver.findSource();
    Map<String, Cache> caches = new HashMap<>();
    for (String name : names) {
      // By reference in shared caches too, as Quarkus's own caches are.
      var configuration = new MutableConfiguration<>().setStoreByValue(false);
      expiry.configure(name, configuration, manager.getProperties());
      var cache = TransactionalCache.open(manager, name, configuration, transactions);
      if (startReason == PicketRecorder.StartReason.RELOAD) {
        cache.clear();
      }
      caches.put(name, new QuarkusCache(cache, transactions));
    }
    return new CacheManagerImpl(caches);
  }
}
