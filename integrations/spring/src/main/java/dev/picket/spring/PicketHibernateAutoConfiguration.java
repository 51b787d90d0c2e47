package dev.picket.spring;

import dev.picket.PicketManager;
import dev.picket.PicketMetrics;
import dev.picket.hibernate.PicketRegionFactory;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheManager;
import org.hibernate.cfg.CacheSettings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheProperties;
import org.springframework.boot.cache.autoconfigure.JCachePropertiesCustomizer;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.hibernate.LocalSessionFactoryBean;

/**
 * Runs Hibernate's second-level cache on the application's Picket manager, if {@code
 * picket-hibernate} is present and no other region factory is named. If cached methods have no such
 * manager, it opens one with the same settings, health indicator and meters.
 */
@AutoConfiguration(
    after = {PicketAutoConfiguration.class, CacheAutoConfiguration.class},
    afterName = "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration")
@ConditionalOnClass(
    name = {
      "org.hibernate.SessionFactory",
      "dev.picket.hibernate.PicketRegionFactory",
      "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean"
    })
@ConditionalOnBean(EntityManagerFactory.class)
@Conditional(PicketHibernateAutoConfiguration.RegionFactoryCondition.class)
@EnableConfigurationProperties(CacheProperties.class)
public final class PicketHibernateAutoConfiguration {
  private static final String MANAGER_BEAN = "picketHibernateManager";

  private PicketHibernateAutoConfiguration() {}

  /** Not a {@link CacheManager}, which would make injection of another provider's ambiguous. */
  record ManagerReference(PicketManager manager, boolean isOwner) implements AutoCloseable {
    @Override
    public void close() {
      if (isOwner) {
        manager.close();
      }
    }
  }

  @Bean(MANAGER_BEAN)
  static ManagerReference picketHibernateManager(
      List<CacheManager> managers,
      ObjectProvider<PicketCacheManager> methodCaches,
      ConfigurableApplicationContext context,
      CacheProperties properties,
      ObjectProvider<JCachePropertiesCustomizer> customizers)
      throws IOException {
    // Its customizers may create a region's cache, which fails once Hibernate has opened it.
    methodCaches.getIfUnique();
    for (CacheManager manager : managers) {
      if (manager instanceof PicketManager picket) {
        return new ManagerReference(picket, false);
      }
    }
    // With another provider's manager, spring.cache.jcache.config is that provider's file.
    CacheManager opened =
        new PicketAutoConfiguration.ManagerConfiguration()
            .jCacheCacheManager(
                context, managers.isEmpty() ? properties : new CacheProperties(), customizers);
    return new ManagerReference(opened.unwrap(PicketManager.class), true);
  }

  /**
   * Unlike a {@code HibernatePropertiesCustomizer}, this reaches factories that Boot did not build.
   */
  @Bean
  static BeanPostProcessor picketHibernatePostProcessor(ConfigurableApplicationContext context) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof AbstractEntityManagerFactoryBean factory) {
          addSettings(factory.getJpaPropertyMap(), name, context.getBeanFactory());
        } else if (bean instanceof LocalSessionFactoryBean factory) {
          addSettings(factory.getHibernateProperties(), name, context.getBeanFactory());
        }
        return bean;
      }
    };
  }

  private static void addSettings(
      Map<? super String, Object> settings, String beanName, ConfigurableBeanFactory beans) {
    PicketManager manager = beans.getBean(MANAGER_BEAN, ManagerReference.class).manager();
    // Closes the session factory before the manager.
    beans.registerDependentBean(MANAGER_BEAN, beanName);
    settings.putIfAbsent(PicketRegionFactory.CACHE_MANAGER, manager);
    // Spring calls every persistence unit "default" unless the application names it.
    settings.putIfAbsent(PicketRegionFactory.UNIT_NAME, beanName);
  }

  @Bean
  @ConditionalOnMissingBean
  static ObservationBinding picketHibernateObservationBinding(
      ManagerReference reference, ObjectProvider<ObservationRegistry> registries) {
    return new ObservationBinding(reference.manager(), registries);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  @ConditionalOnEnabledHealthIndicator("picket")
  static class HealthConfiguration {
    @Bean
    @ConditionalOnMissingBean(name = "picketHealthIndicator")
    HealthIndicator picketHealthIndicator(ManagerReference reference) {
      return new PicketHealthIndicator(reference.manager());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class MetricsConfiguration {
    @Bean
    @ConditionalOnMissingBean
    PicketMetrics picketMetrics(ManagerReference reference) {
      return BootMetrics.createMetrics(
          reference.manager(), reference.isOwner() ? "hibernate" : "cacheManager");
    }
  }

  /** Matches unless {@code spring.jpa.properties} names another region factory. */
  static final class RegionFactoryCondition implements Condition {
    // String literals, since this may be evaluated without Hibernate on the class path.
    private static final Set<String> NAMES =
        Set.of("picket", "dev.picket.hibernate.PicketRegionFactory");

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      String property = "spring.jpa.properties." + CacheSettings.CACHE_REGION_FACTORY;
      return NAMES.contains(context.getEnvironment().getProperty(property, "picket").strip());
    }
  }
}
