package dev.picket.cdi;

import fish.payara.cdi.jsr107.impl.NamedCache;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.InjectionPoint;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheDefaults;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;

/** Produces the injectable caches, manager and provider. Default cache names match Payara's. */
@Dependent
final class JCacheProducers {
  private JCacheProducers() {}

  @Produces
  static CacheManager getManager(PicketExtension extension) {
    return extension.getManager();
  }

  @Produces
  static CachingProvider getProvider(PicketExtension extension) {
    return extension.getManager().getCachingProvider();
  }

  @Produces
  @SuppressWarnings("unchecked") // JCache leaves the types of a lookup by name unchecked.
  static <K, V> Cache<K, V> getCache(PicketExtension extension, InjectionPoint point) {
    NamedCache namedCache = point.getAnnotated().getAnnotation(NamedCache.class);
    String name =
        namedCache == null || namedCache.cacheName().isEmpty()
            ? getDefaultCacheName(point)
            : namedCache.cacheName();
    var configuration =
        namedCache == null ? new MutableConfiguration<>() : createConfiguration(namedCache);
    return (Cache<K, V>) extension.getCaches().openCache(name, configuration);
  }

  private static String getDefaultCacheName(InjectionPoint point) {
    Class<?> declaringClass = point.getMember().getDeclaringClass();
    Class<?> beanClass = point.getBean() == null ? declaringClass : point.getBean().getBeanClass();
    return beanClass.getAnnotation(CacheDefaults.class) instanceof CacheDefaults defaults
            && !defaults.cacheName().isEmpty()
        ? defaults.cacheName()
        : declaringClass.getCanonicalName();
  }

  @SuppressWarnings("unchecked") // NamedCache's classes are raw.
  private static MutableConfiguration<Object, Object> createConfiguration(NamedCache namedCache) {
    var configuration = new MutableConfiguration<Object, Object>();
    configuration.setTypes(namedCache.keyClass(), namedCache.valueClass());
    configuration.setStatisticsEnabled(namedCache.statisticsEnabled());
    configuration.setManagementEnabled(namedCache.managementEnabled());
    configuration
        .setReadThrough(namedCache.readThrough())
        .setWriteThrough(namedCache.writeThrough());
    // Despite their names, these attributes are policy, loader and writer classes, not factories.
    if (namedCache.expiryPolicyFactoryClass() != Object.class) {
      configuration.setExpiryPolicyFactory(
          FactoryBuilder.factoryOf(namedCache.expiryPolicyFactoryClass()));
    }
    if (namedCache.cacheLoaderFactoryClass() != Object.class) {
      configuration.setCacheLoaderFactory(
          FactoryBuilder.factoryOf(namedCache.cacheLoaderFactoryClass()));
    }
    if (namedCache.cacheWriterFactoryClass() != Object.class) {
      configuration.setCacheWriterFactory(
          FactoryBuilder.factoryOf(namedCache.cacheWriterFactoryClass()));
    }
    return configuration;
  }
}
