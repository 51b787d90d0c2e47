package dev.picket.hibernate.internal.cache;

import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.hibernate.PicketRegionFactory;
import dev.picket.spi.FrameworkCaches;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.Duration;
import javax.cache.expiry.ModifiedExpiryPolicy;
import org.hibernate.boot.registry.classloading.spi.ClassLoaderService;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.support.RegionNameQualifier;
import org.hibernate.cfg.PersistenceSettings;

/** The caches of one region factory. They stay open until their manager closes. */
public final class RegionCaches implements AutoCloseable {
  private final SessionFactoryOptions options;
  private final ManagerHandle handle;
  private final Map<String, FailSafeCache> domainCaches = new ConcurrentHashMap<>();
  private final Map<String, FailSafeCache> queryCaches = new ConcurrentHashMap<>();
  public final FailSafeCache tableVersions;

  /**
   * Separates this factory's entries from those of others on the application's manager, whose
   * databases may have the same tables. Empty on any other manager.
   */
  public final String scope;

  public RegionCaches(SessionFactoryOptions options, Map<String, Object> settings) {
    this.options = options;
    handle =
        ManagerHandle.open(
            settings, options.getServiceRegistry().requireService(ClassLoaderService.class));
    try {
      scope = createScope(settings);
      tableVersions =
          openDomainCache(
              RegionFactory.DEFAULT_UPDATE_TIMESTAMPS_REGION_UNQUALIFIED_NAME,
              new MutableConfiguration<>().setStoreByValue(false));
    } catch (RuntimeException e) {
      handle.close();
      throw e;
    }
  }

  private String createScope(Map<String, Object> settings) {
    if (!handle.isHosted()) {
      return "";
    }
    Object unitName =
        settings.getOrDefault(
            PicketRegionFactory.UNIT_NAME, settings.get(PersistenceSettings.PERSISTENCE_UNIT_NAME));
    // A random scope in local mode: a later factory may recreate the schema.
    return handle.isShared() ? "unit " + unitName : UUID.randomUUID().toString();
  }

  public String qualify(String region) {
    return RegionNameQualifier.INSTANCE.qualify(region, options);
  }

  /**
   * Stores by reference, because Hibernate copies entity state on each put and get. A cache whose
   * name cached methods may also use gets the configuration that they require.
   */
  public FailSafeCache openDomainCache(DomainDataRegionConfig region) {
    String name = region.getRegionName();
    return openDomainCache(
        name,
        handle.isHosted() && hasCustomName(region)
            ? FrameworkCaches.createMethodConfiguration(handle.manager(), qualify(name))
            : new MutableConfiguration<>().setStoreByValue(false));
  }

  private FailSafeCache openDomainCache(
      String region, MutableConfiguration<Object, Object> configuration) {
    return domainCaches.computeIfAbsent(qualify(region), name -> openCache(name, configuration));
  }

  private static boolean hasCustomName(DomainDataRegionConfig region) {
    return Stream.of(
            region.getEntityCaching(), region.getCollectionCaching(), region.getNaturalIdCaching())
        .flatMap(roles -> roles.stream().map(role -> role.getNavigableRole().getFullPath()))
        .noneMatch(region.getRegionName()::startsWith);
  }

  /** Stores by value: Hibernate returns a result's dates and arrays without copying them. */
  public FailSafeCache openQueryCache(String region) {
    String name = qualify(region);
    var configuration =
        new MutableConfiguration<>()
            .setExpiryPolicyFactory(ModifiedExpiryPolicy.factoryOf(Duration.ONE_HOUR));
    FailSafeCache queryCache =
        queryCaches.computeIfAbsent(
            domainCaches.containsKey(name) ? name + ".queries" : name,
            cacheName -> openCache(cacheName, configuration));
    return getConfiguration(queryCache.delegate).isStoreByValue()
        ? queryCache
        : openQueryCache(region + ".queries");
  }

  /** Opens cache {@code name}. If it is already open, it keeps its current configuration. */
  private FailSafeCache openCache(String name, MutableConfiguration<Object, Object> configuration) {
    CacheManager manager = handle.manager();
    FrameworkCaches.excludeFromJson(manager, name);
    MethodCache cache =
        MethodCache.of(manager, name, FrameworkCaches.withDefaultTtl(manager, name, configuration));
    CompleteConfiguration<?, ?> actual = getConfiguration(cache.cache());
    if (actual.isReadThrough()
        || actual.isWriteThrough()
        || actual.getKeyType() != Object.class
        || actual.getValueType() != Object.class) {
      throw new CacheException(
          ("Hibernate cannot use cache '%s' as a region: it is open with key or value types, or as"
                  + " read-through or write-through. Rename the region, or set"
                  + " hibernate.cache.region_prefix")
              .formatted(name));
    }
    return new FailSafeCache(cache);
  }

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  private static CompleteConfiguration<?, ?> getConfiguration(PicketCache<Object, Object> cache) {
    return cache.getConfiguration(CompleteConfiguration.class);
  }

  @Override
  public void close() {
    handle.close();
  }
}
