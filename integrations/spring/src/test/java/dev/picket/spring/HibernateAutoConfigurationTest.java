package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.PicketManager;
import dev.picket.PicketMetrics;
import dev.picket.hibernate.PicketRegionFactory;
import dev.picket.testkit.Servers;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.JCacheManagerCustomizer;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.hibernate.LocalSessionFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Boot's own JPA configuration, and the health endpoint, are tested in examples/spring-jpa. */
class HibernateAutoConfigurationTest {
  private static final String REGION = Article.class.getName();
  private static final String FACTORY_PROPERTY =
      "spring.jpa.properties.hibernate.cache.region.factory_class=";

  private final DataSource database = createDatabase();
  private final ApplicationContextRunner emptyRunner =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  PicketAutoConfiguration.class,
                  CacheAutoConfiguration.class,
                  PicketHibernateAutoConfiguration.class));
  private final ApplicationContextRunner runner = addFactory(emptyRunner, "main", database);

  @Entity(name = "Article")
  @Cacheable
  static class Article {
    @Id long id = 1;
    int price = 1;
  }

  @EnableCaching
  static class CachingEnabled {}

  private static DataSource createDatabase() {
    return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
  }

  private static ApplicationContextRunner addFactory(
      ApplicationContextRunner runner, String beanName, DataSource database) {
    return runner.withBean(
        beanName,
        LocalContainerEntityManagerFactoryBean.class,
        () -> {
          var factory = new LocalContainerEntityManagerFactoryBean();
          factory.setDataSource(database);
          factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
          factory.setManagedTypes(PersistenceManagedTypes.of(Article.class.getName()));
          factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "update"));
          return factory;
        });
  }

  private static ApplicationContextRunner addSharedSettings(ApplicationContextRunner runner) {
    return runner.withPropertyValues(
        Servers.shared().settings().entrySet().stream()
            .map(setting -> setting.getKey() + "=" + setting.getValue())
            .toArray(String[]::new));
  }

  private static EntityManagerFactory getFactory(ApplicationContext context) {
    return context.getBean("main", EntityManagerFactory.class);
  }

  private static PicketManager getHibernateManager(ApplicationContext context) {
    return (PicketManager)
        getFactory(context).getProperties().get(PicketRegionFactory.CACHE_MANAGER);
  }

  private static int readPrice(EntityManagerFactory factory) {
    return factory.callInTransaction(entities -> entities.find(Article.class, 1L).price);
  }

  private static void updatePrice(EntityManagerFactory factory, int price) {
    factory.runInTransaction(entities -> entities.find(Article.class, 1L).price = price);
  }

  private static void insertAndCache(EntityManagerFactory factory) {
    factory.runInTransaction(entities -> entities.persist(new Article()));
    await().until(() -> readPrice(factory) == 1 && factory.getCache().contains(Article.class, 1L));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unrelated=true",
        FACTORY_PROPERTY + "picket",
        FACTORY_PROPERTY + "dev.picket.hibernate.PicketRegionFactory"
      })
  void regionsAreCachesOfTheManagerOfCachedMethods(String property) {
    runner
        .withUserConfiguration(CachingEnabled.class)
        .withPropertyValues(property)
        .run(context -> {
          insertAndCache(getFactory(context));
          assertThat(context.getBean(CacheManager.class).getCache(REGION)).hasSize(1);
          assertThat(context).hasSingleBean(PicketMetrics.class);
        });
  }

  @Test
  void withoutEnableCachingAnUpdateReachesAnotherInstance() {
    var sharedRunner = addSharedSettings(runner);
    var manager = new AtomicReference<PicketManager>();
    sharedRunner.run(reader -> {
      manager.set(getHibernateManager(reader));
      var meters = new SimpleMeterRegistry();
      reader.getBean(PicketMetrics.class).bindTo(meters);
      insertAndCache(getFactory(reader));
      sharedRunner.run(writer -> updatePrice(getFactory(writer), 2));

      assertThat(readPrice(getFactory(reader))).isEqualTo(2);
      assertThat(meters.getMeters())
          .anyMatch(meter -> REGION.equals(meter.getId().getTag("cache")));
    });
    assertThat(manager.get().isClosed()).isTrue();
  }

  @Test
  void settingsApplyWhenCachedMethodsUseAnotherCacheType() {
    runner
        .withUserConfiguration(CachingEnabled.class)
        .withPropertyValues("spring.cache.type=simple", "picket.max-memory=7M")
        .run(context -> {
          PicketManager manager = getHibernateManager(context);
          assertThat(manager.getProperties()).containsEntry("picket.max-memory", "7M");
          assertThat(manager.getCacheNames()).contains(REGION);
        });
  }

  @Test
  void customizerCanCreateTheCacheOfARegion() {
    runner
        .withUserConfiguration(CachingEnabled.class)
        .withBean(
            JCacheManagerCustomizer.class,
            () -> manager -> manager.createCache(REGION, new MutableConfiguration<>()))
        .run(context -> insertAndCache(getFactory(context)));
  }

  @Test
  void twoUnnamedPersistenceUnitsDoNotShareEntries() {
    addSharedSettings(addFactory(runner, "archive", createDatabase()))
        .run(context -> {
          var archive = context.getBean("archive", EntityManagerFactory.class);
          insertAndCache(archive);
          updatePrice(archive, 2);
          insertAndCache(getFactory(context));
          assertThat(readPrice(archive)).isEqualTo(2);
        });
  }

  @Test
  void nativeSessionFactoryUsesTheManager() {
    emptyRunner
        .withUserConfiguration(CachingEnabled.class)
        .withBean(
            LocalSessionFactoryBean.class,
            () -> {
              var factory = new LocalSessionFactoryBean();
              factory.setDataSource(database);
              factory.setAnnotatedClasses(Article.class);
              return factory;
            })
        .run(context ->
            assertThat(context.getBean(CacheManager.class).getCacheNames()).contains(REGION));
  }

  @Test
  void noManagerIsOpenedForAnotherFactoryOrWithoutTheModule() {
    runner
        .withPropertyValues(FACTORY_PROPERTY + "jcache")
        .run(context -> assertThat(getHibernateManager(context)).isNull());
    runner
        .withClassLoader(new FilteredClassLoader(PicketRegionFactory.class))
        .run(
            context -> assertThat(context).doesNotHaveBean(PicketHibernateAutoConfiguration.class));
  }
}
