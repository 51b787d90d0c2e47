package dev.picket.spring;

import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.PicketMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.net.URI;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheManagerCustomizer;
import org.springframework.boot.cache.autoconfigure.CacheManagerCustomizers;
import org.springframework.boot.cache.autoconfigure.CacheProperties;
import org.springframework.boot.cache.autoconfigure.JCacheManagerCustomizer;
import org.springframework.boot.cache.autoconfigure.JCachePropertiesCustomizer;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.io.Resource;

/** Serves {@code @EnableCaching} from Picket, unless the application has chosen another cache. */
@AutoConfiguration(before = CacheAutoConfiguration.class)
@ConditionalOnBean(CacheAspectSupport.class)
public final class PicketAutoConfiguration {
  private PicketAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static InterceptorInstaller picketInterceptorInstaller() {
    return new InterceptorInstaller();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static TagAnnotationValidator picketTagAnnotationValidator(
      ConfigurableListableBeanFactory beans) {
    return new TagAnnotationValidator(beans);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.transaction.TransactionExecutionListener")
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static final class TransactionConfiguration {
    private TransactionConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static TransactionListenerInstaller picketTransactionListenerInstaller() {
      return new TransactionListenerInstaller();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(
        name = {"jakarta.servlet.Filter", "org.springframework.orm.jpa.EntityManagerHolder"})
    static class RequestConfiguration {
      @Bean
      RequestStartFilter picketRequestStartFilter(TransactionListenerInstaller installer) {
        return new RequestStartFilter(installer);
      }
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(name = "spring.cache.type", havingValue = "jcache", matchIfMissing = true)
  @ConditionalOnProperty(
      name = "spring.cache.jcache.provider",
      havingValue = "dev.picket.PicketCachingProvider",
      matchIfMissing = true)
  @ConditionalOnMissingBean(
      value = {CacheManager.class, javax.cache.CacheManager.class},
      name = "cacheResolver")
  @EnableConfigurationProperties(CacheProperties.class)
  static class ManagerConfiguration {
    /** MBeans are named after their manager's URI, so each context's is different. */
    private static final AtomicInteger CONTEXT_COUNT = new AtomicInteger();

    @Bean
    javax.cache.CacheManager jCacheCacheManager(
        ConfigurableApplicationContext context,
        CacheProperties properties,
        ObjectProvider<JCachePropertiesCustomizer> customizers)
        throws IOException {
      Properties settings = EnvironmentSettings.read(context.getEnvironment());
      customizers.orderedStream().forEach(customizer -> customizer.customize(settings));
      Resource file = properties.resolveConfigLocation(properties.getJcache().getConfig());
      URI uri =
          file != null
              ? file.getURI()
              : URI.create("urn:picket:spring-" + CONTEXT_COUNT.incrementAndGet());
      // Caching's provider would give two contexts one manager, which the first to stop closes.
      return new PicketCachingProvider().getCacheManager(uri, context.getClassLoader(), settings);
    }

    @Bean
    PicketCacheManager cacheManager(
        javax.cache.CacheManager jCache,
        CacheProperties properties,
        ObjectProvider<javax.cache.configuration.Configuration<?, ?>> configuration,
        ConfigurableApplicationContext context,
        ObjectProvider<JCacheManagerCustomizer> jCacheCustomizers,
        ObjectProvider<CacheManagerCustomizer<?>> customizers) {
      var defaults = new CacheDefaults(jCache, configuration.getIfAvailable(), properties, context);
      var manager = new PicketCacheManager(jCache, defaults::createConfiguration);
      properties.getCacheNames().forEach(manager::openCache);
      jCacheCustomizers.orderedStream().forEach(customizer -> customizer.customize(jCache));
      return new CacheManagerCustomizers(customizers.orderedStream().toList()).customize(manager);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {
      @Bean
      @ConditionalOnAvailableEndpoint
      PicketEndpoint picketEndpoint(javax.cache.CacheManager jCache) {
        return new PicketEndpoint(jCache);
      }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnEnabledHealthIndicator("picket")
    static class HealthConfiguration {
      @Bean
      @ConditionalOnMissingBean(name = "picketHealthIndicator")
      HealthIndicator picketHealthIndicator(javax.cache.CacheManager jCache) {
        return new PicketHealthIndicator(jCache.unwrap(PicketManager.class));
      }
    }

    /** Boot binds each binder bean to its registries. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    @ConditionalOnMissingBean(PicketMetrics.class)
    static class MetricsConfiguration {
      @Bean
      PicketMetrics picketMetrics(javax.cache.CacheManager jCache) {
        return BootMetrics.createMetrics(jCache, "cacheManager");
      }

      @Bean
      BootMetrics.NoOpBinderProvider picketCacheMeterBinderProvider() {
        return new BootMetrics.NoOpBinderProvider();
      }
    }

    @Bean
    ObservationBinding picketObservationBinding(
        javax.cache.CacheManager jCache, ObjectProvider<ObservationRegistry> registries) {
      return new ObservationBinding(jCache, registries);
    }
  }
}
