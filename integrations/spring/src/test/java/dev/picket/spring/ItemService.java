package dev.picket.spring;

import static org.springframework.transaction.support.AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Cached methods over a JPA entity, in an application with further transaction managers. */
@CacheConfig(cacheNames = "prices")
class ItemService {
  @Entity(name = "Item")
  static class Item {
    @Id int id;
    int price = 100;
  }

  @EnableAutoConfiguration
  @EnableCaching(order = 1)
  @EnableTransactionManagement(order = 2)
  @Import(ItemService.class)
  static class Application {
    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory(
        @Value("${database.url}") String url) {
      var factory = new LocalContainerEntityManagerFactoryBean();
      factory.setDataSource(new DriverManagerDataSource(url));
      factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      factory.setManagedTypes(PersistenceManagedTypes.of(Item.class.getName()));
      factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "update"));
      return factory;
    }

    @Bean
    @Primary
    JpaTransactionManager jpa(EntityManagerFactory factory) {
      return new JpaTransactionManager(factory);
    }

    @Bean
    JpaTransactionManager unsynchronizedJpa(EntityManagerFactory factory) {
      var manager = new JpaTransactionManager(factory);
      manager.setTransactionSynchronization(SYNCHRONIZATION_NEVER);
      return manager;
    }

    @Bean
    DataSourceTransactionManager audit() {
      return new DataSourceTransactionManager(createDatabase());
    }

    @Bean
    DataSourceTransactionManager unsynchronizedAudit() {
      var manager = new DataSourceTransactionManager(createDatabase());
      manager.setTransactionSynchronization(SYNCHRONIZATION_NEVER);
      return manager;
    }

    private static DataSource createDatabase() {
      return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID());
    }
  }

  private final EntityManager entities;

  ItemService(EntityManagerFactory factory) {
    entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
  }

  @Transactional
  public void insertItem(int id) {
    var item = new Item();
    item.id = id;
    entities.persist(item);
  }

  public int findPrice(int id) {
    return entities.find(Item.class, id).price;
  }

  public int setPrice(int id, int price) {
    entities.find(Item.class, id).price = price;
    return price;
  }

  @Cacheable(key = "#p0")
  public int getPrice(int id) {
    return findPrice(id);
  }

  @Cacheable(key = "#p0", sync = true)
  public int getPriceSync(int id) {
    return findPrice(id);
  }

  @Cacheable(key = "#p0", sync = true)
  public CompletableFuture<Integer> getPriceAsync(int id) {
    return CompletableFuture.completedFuture(findPrice(id));
  }

  @CachePut(key = "#p0")
  public int reloadPrice(int id) {
    return findPrice(id);
  }

  @Transactional
  @CacheEvict(key = "#p0")
  public void updateAndEvict(int id, int price) {
    setPrice(id, price);
  }

  @CacheEvict(key = "#p0")
  public CompletableFuture<String> updateAndEvictAsync(
      int id, int price, CompletableFuture<String> result) {
    setPrice(id, price);
    return result;
  }

  @Transactional
  @CachePut(key = "#p0")
  public int updateAndPut(int id, int price) {
    return setPrice(id, price);
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  @CachePut(key = "#p0")
  public int updateAndPutSeparately(int id, int price) {
    return setPrice(id, price);
  }
}
