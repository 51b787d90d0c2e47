package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.PicketCache;
import dev.picket.hibernate.Model.Product;
import jakarta.transaction.Synchronization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.hibernate.SessionEventListener;
import org.hibernate.SessionFactory;
import org.hibernate.SharedSessionContract;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cfg.Configuration;

/** One instance of an application: a session factory that counts its statements. */
final class Node implements AutoCloseable {
  private static final AtomicLong IDS = new AtomicLong();

  private final LongAdder statementCount = new LongAdder();
  final SessionFactory factory;

  Node(String url, Map<?, ?> settings) {
    this(url, settings, Model.ENTITY_CLASSES);
  }

  Node(String url, Map<?, ?> settings, List<Class<?>> entities) {
    this(url, settings, configuration -> entities.forEach(configuration::addAnnotatedClass));
  }

  Node(String url, Map<?, ?> settings, Consumer<Configuration> mapping) {
    var configuration =
        new Configuration()
            .setProperty("hibernate.connection.url", url)
            .setProperty("hibernate.cache.region.factory_class", "picket")
            .setProperty("hibernate.cache.use_query_cache", true)
            .setStatementInspector(sql -> {
              statementCount.increment();
              return sql;
            });
    configuration.getProperties().putAll(settings);
    mapping.accept(configuration);
    factory = configuration.buildSessionFactory();
  }

  static String createDatabaseUrl() {
    return "jdbc:h2:mem:" + UUID.randomUUID();
  }

  static Map<Object, Object> withSetting(Map<?, ?> settings, String name, Object value) {
    Map<Object, Object> copy = new HashMap<>(settings);
    copy.put(name, value);
    return copy;
  }

  /** The settings of {@code hibernate-jcache} with Picket as its provider. */
  static Map<Object, Object> createJCacheSettings(Properties picket, Path file) throws IOException {
    try (var out = Files.newBufferedWriter(file)) {
      picket.store(out, null);
    }
    return Map.of(
        "hibernate.cache.region.factory_class", "jcache",
        "hibernate.javax.cache.provider", "dev.picket.PicketCachingProvider",
        "hibernate.javax.cache.missing_cache_strategy", "create",
        "hibernate.javax.cache.uri", file.toUri().toString());
  }

  Node createTables() {
    factory.getSchemaManager().create(false);
    return this;
  }

  /** Runs {@code sql} through JDBC, bypassing the cache. */
  void executeSql(String sql) {
    factory.inTransaction(session ->
        session.doWork(connection -> {
          try (var statement = connection.createStatement()) {
            statement.execute(sql);
          }
        }));
  }

  PicketCache<Object, Object> getCache(String region) {
    var regions = (PicketRegionFactory) factory.getCache().unwrap(RegionFactory.class);
    return (PicketCache<Object, Object>)
        regions.getCaches().tableVersions.delegate.getCacheManager().getCache(region);
  }

  long insertProduct() {
    long id = IDS.incrementAndGet();
    factory.inTransaction(session -> session.persist(Product.createFirstGeneration(id)));
    return id;
  }

  void updateProduct(long id, long generation) {
    factory.inTransaction(session -> session.find(Product.class, id).setGeneration(generation));
  }

  long readGeneration(ReadKind read, long id) {
    return factory.fromTransaction(session -> read.readGeneration(session, id));
  }

  long countStatements(Runnable action) {
    long before = statementCount.sum();
    action.run();
    return statementCount.sum() - before;
  }

  /** Repeats {@code read} until it runs no SQL. Under load, a server timeout can discard a fill. */
  void awaitHit(Runnable read) {
    waitUntil(() -> countStatements(read) == 0);
  }

  void awaitNonNullHit(Supplier<?> read) {
    awaitHit(() -> assertThat(read.get()).isNotNull());
  }

  void cacheProduct(long id) {
    for (ReadKind read : ReadKind.values()) {
      awaitHit(() -> readGeneration(read, id));
    }
  }

  /** Reads twice, since the first read could store an old value. */
  void assertGeneration(long id, long generation) {
    for (ReadKind read : ReadKind.values()) {
      long expected = read == ReadKind.NATURAL_ID ? Math.min(generation, 2) : generation;
      assertThat(List.of(readGeneration(read, id), readGeneration(read, id)))
          .as("%s", read)
          .containsOnly(expected);
    }
  }

  static void waitUntil(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .until(condition);
  }

  /** Runs an action once, when the session's next statement has been executed but not yet read. */
  static void runAfterNextStatement(Session session, Runnable action) {
    var done = new AtomicBoolean();
    session.addEventListeners(
        new SessionEventListener() {
          @Override
          public void jdbcExecuteStatementEnd() {
            if (!done.getAndSet(true)) {
              action.run();
            }
          }
        });
  }

  /** Runs {@code action} after the database commit, and before the cache's completion callback. */
  static void runAfterDatabaseCommit(SharedSessionContract session, Runnable action) {
    session
        .getTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {}

              @Override
              public void afterCompletion(int status) {
                action.run();
              }
            });
  }

  @Override
  public void close() {
    factory.close();
  }
}
