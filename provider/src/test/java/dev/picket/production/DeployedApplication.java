package dev.picket.production;

import dev.picket.PicketCache;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;

/**
 * The application that {@link RedeployingContainer} deploys. It opens a manager, stores instances
 * of its own classes, and returns the manager.
 */
public final class DeployedApplication implements Function<Properties, AutoCloseable> {
  private record Id(String text) implements Serializable {}

  private record Order(List<String> lines) implements Serializable {}

  @Override
  @SuppressWarnings("unchecked")
  public AutoCloseable apply(Properties settings) {
    ClassLoader loader = getClass().getClassLoader();
    CacheManager manager =
        Caching.getCachingProvider(PicketCache.class.getClassLoader())
            .getCacheManager(null, loader, settings);
    CacheEntryCreatedListener<Id, Order> listener = _ -> {};
    var configuration =
        new MutableConfiguration<Id, Order>()
            .setStatisticsEnabled(true)
            .setManagementEnabled(true)
            .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_HOUR))
            .addCacheEntryListenerConfiguration(
                new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    PicketCache<Id, Order> cache =
        manager.createCache("orders", configuration).unwrap(PicketCache.class);
    // Under load, calls may fail with a timeout.
    for (int attempt = 1; !canStoreEntry(cache); attempt++) {
      if (attempt == 300) {
        throw new IllegalStateException("No entry was stored in " + attempt + " attempts");
      }
      LockSupport.parkNanos(100_000_000);
    }
    return manager;
  }

  private static boolean canStoreEntry(PicketCache<Id, Order> cache) {
    var id = new Id(UUID.randomUUID().toString());
    var order = new Order(new ArrayList<>(List.of("tea")));
    try {
      return order.equals(cache.get(id, _ -> order)) && order.equals(cache.getAndRemove(id));
    } catch (CacheException _) {
      return false;
    }
  }
}
