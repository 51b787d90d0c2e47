package dev.picket.spring;

import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Cached methods over a table. As in Boot, the cache advice is outside the transaction advice. */
@CacheConfig(cacheNames = "prices")
class PriceService {
  @EnableAutoConfiguration
  @EnableCaching(order = 1)
  @EnableTransactionManagement(order = 2)
  @Import(PriceService.class)
  static class Application {
    @Bean(destroyMethod = "dispose")
    JdbcConnectionPool dataSource(@Value("${database.url}") String url) {
      return JdbcConnectionPool.create(url, "", "");
    }

    @Bean
    DataSourceTransactionManager transactionManager(DataSource dataSource) {
      return new DataSourceTransactionManager(dataSource);
    }
  }

  private final JdbcTemplate jdbc;
  private final LongAdder selectCount = new LongAdder();

  PriceService(DataSource dataSource) {
    jdbc = new JdbcTemplate(dataSource);
  }

  public void createTable(int rowCount) {
    jdbc.execute("create table price (id int primary key, cents int)");
    jdbc.execute(
        "insert into price select x, 100 from system_range(0, %d)".formatted(rowCount - 1));
  }

  public long getSelectCount() {
    return selectCount.sum();
  }

  public int selectPrice(int id) {
    selectCount.increment();
    return jdbc.queryForObject("select cents from price where id = ?", Integer.class, id);
  }

  public int updatePrice(int id, int cents) {
    jdbc.update("update price set cents = ? where id = ?", cents, id);
    return cents;
  }

  public int incrementPrice(int id) {
    jdbc.update("update price set cents = cents + 1 where id = ?", id);
    return selectPrice(id);
  }

  @Cacheable(key = "#p0")
  public int getPrice(int id) {
    return selectPrice(id);
  }

  @Cacheable(key = "#p0", sync = true)
  public int getPriceSync(int id) {
    return selectPrice(id);
  }

  @Transactional
  @Cacheable(key = "#p0")
  public int getPriceAfter(int id, Runnable body) {
    body.run();
    return selectPrice(id);
  }

  @Transactional
  @CacheEvict(key = "#p0")
  public void updateAndEvict(int id, Runnable body) {
    body.run();
  }

  @Transactional
  @CacheEvict(key = "#p0", beforeInvocation = true)
  public void evictAndUpdate(int id, Runnable body) {
    body.run();
  }

  @Transactional
  @CacheEvict(allEntries = true)
  public void updateAndClear(Runnable body) {
    body.run();
  }

  @Transactional
  @CacheEvict(allEntries = true, beforeInvocation = true)
  public void clearAndUpdate(Runnable body) {
    body.run();
  }

  @Transactional
  @CachePut(key = "#p0")
  public int updateAndPut(int id, Runnable body) {
    body.run();
    return selectPrice(id);
  }

  @Transactional
  @CachePut(key = "#p0")
  @CacheEvict(key = "#p0", beforeInvocation = true)
  public int evictUpdateAndPut(int id, Runnable body) {
    body.run();
    return selectPrice(id);
  }

  @Transactional
  @CachePut(key = "#p0")
  @CacheEvict(allEntries = true, beforeInvocation = true)
  public int clearUpdateAndPut(int id, Runnable body) {
    body.run();
    return selectPrice(id);
  }
}
