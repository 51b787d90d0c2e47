package dev.picket.hibernate;

import static dev.picket.hibernate.PicketRegionFactory.CACHE_MANAGER;
import static dev.picket.hibernate.PicketRegionFactory.UNIT_NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.PicketCachingProvider;
import dev.picket.hibernate.Model.Product;
import dev.picket.spi.ApplicationManagerProvider;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.hibernate.boot.registry.BootstrapServiceRegistryBuilder;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The region factory on a manager that the application owns. */
class HostManagerTest {
  private static final PicketCachingProvider SERVICE_PROVIDER = new PicketCachingProvider();

  private final String databaseUrl = Node.createDatabaseUrl();
  @AutoClose private final PicketCachingProvider provider = new PicketCachingProvider();

  public static final class ManagerService implements ApplicationManagerProvider {
    @Override
    public CacheManager acquireManager() {
      return SERVICE_PROVIDER.getCacheManager();
    }

    @Override
    public void releaseManager(CacheManager manager) {
      manager.close();
    }
  }

  private CacheManager openManager(boolean shared) {
    return provider.getCacheManager(
        null, null, shared ? Servers.shared().settings() : new Properties());
  }

  @Test
  void managerSettingSelectsFactoryAndIsNotClosed() {
    CacheManager manager = openManager(false);
    Supplier<CacheManager> supplier = () -> manager;
    try (var node =
        new Node(
            databaseUrl,
            Map.of(CACHE_MANAGER, supplier),
            configuration -> {
              configuration.getProperties().remove("hibernate.cache.region.factory_class");
              Model.ENTITY_CLASSES.forEach(configuration::addAnnotatedClass);
            })) {
      node.cacheProduct(node.createTables().insertProduct());
      assertThat(manager.getCache("products")).hasSize(1);
    }
    assertThat(manager.isClosed()).isFalse();
  }

  @Test
  void managerIsAcquiredFromServiceAndReleased(@TempDir Path directory) throws IOException {
    Path services = Files.createDirectories(directory.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(ApplicationManagerProvider.class.getName()),
        ManagerService.class.getName());
    CacheManager manager = SERVICE_PROVIDER.getCacheManager();
    try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      var configuration =
          new Configuration(new BootstrapServiceRegistryBuilder().applyClassLoader(loader).build())
              .setProperty("hibernate.connection.url", databaseUrl)
              .setProperty("hibernate.cache.region.factory_class", "picket");
      Model.ENTITY_CLASSES.forEach(configuration::addAnnotatedClass);
      try (var _ = configuration.buildSessionFactory()) {
        assertThat(manager.getCacheNames()).contains("products");
      }
    }
    assertThat(manager.isClosed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void regionAndCachedMethodsCanHaveOneName(boolean shared) {
    CacheManager manager = openManager(shared);
    var openedFirst = MethodCache.of(manager, "products");
    try (var node = new Node(databaseUrl, Map.of(CACHE_MANAGER, manager)).createTables()) {
      long id = node.insertProduct();
      var methodCaches = List.of(openedFirst, MethodCache.of(manager, "tags"));
      methodCaches.forEach(cache -> cache.put(id, "result"));
      node.cacheProduct(id);
      node.updateProduct(id, 2);
      node.assertGeneration(id, 2);
      assertThat(methodCaches)
          .allSatisfy(cache -> assertThat(cache.read(id).result()).isEqualTo("result"));
    }
  }

  @Test
  void sharedMethodResultsAreCopiedInCacheThatRegionOpened() {
    CacheManager manager = openManager(true);
    try (var _ = new Node(databaseUrl, Map.of(CACHE_MANAGER, manager))) {
      var cache = MethodCache.of(manager, "products");
      var result = new ArrayList<>(List.of(1));
      cache.put("key", result);
      result.clear();
      assertThat(cache.read("key").result()).isEqualTo(List.of(1));
    }
  }

  @Test
  void unusableManagerOrCacheFailsStartUp() {
    assertThatThrownBy(() -> new Node(databaseUrl, Map.of(CACHE_MANAGER, "text")))
        .hasStackTraceContaining(CACHE_MANAGER + " must be a CacheManager");
    CacheManager manager = openManager(false);
    manager.createCache(
        "products", new MutableConfiguration<Long, Object>().setTypes(Long.class, Object.class));
    assertThatThrownBy(() -> new Node(databaseUrl, Map.of(CACHE_MANAGER, manager)))
        .hasStackTraceContaining("cannot use cache 'products'");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoDatabasesOnOneManagerDoNotShareEntries(boolean shared) {
    var settings = Map.of(CACHE_MANAGER, openManager(shared));
    try (var live = new Node(databaseUrl, Node.withSetting(settings, UNIT_NAME, "live"));
        var archive =
            new Node(Node.createDatabaseUrl(), Node.withSetting(settings, UNIT_NAME, "archive"))) {
      long id = live.createTables().insertProduct();
      archive
          .createTables()
          .factory
          .inTransaction(session -> session.persist(Product.createFirstGeneration(id)));
      archive.updateProduct(id, 2);
      live.cacheProduct(id);
      archive.assertGeneration(id, 2);
      live.assertGeneration(id, 1);
    }
  }

  @Test
  void entriesOfFactoryWithOwnManagerAreHits() {
    CacheManager manager = openManager(true);
    try (var standalone = new Node(databaseUrl, manager.getProperties()).createTables();
        var hosted = new Node(databaseUrl, Map.of(CACHE_MANAGER, manager))) {
      long id = standalone.insertProduct();
      standalone.cacheProduct(id);
      assertThat(hosted.countStatements(() -> hosted.readGeneration(ReadKind.ENTITY, id))).isZero();
    }
  }

  @Test
  void settingsInHibernatePropertiesApplyOverApplicationSettings() {
    CacheManager manager = openManager(true);
    var repeated = Node.withSetting(manager.getProperties(), CACHE_MANAGER, manager);
    var overridden = Map.of(CACHE_MANAGER, manager, "picket.caches.products.max-memory", "1M");
    try (var reader = new Node(databaseUrl, overridden).createTables()) {
      assertThat(manager.getCacheNames()).isEmpty();
      try (var writer = new Node(databaseUrl, repeated)) {
        assertThat(manager.getCacheNames()).contains("products");
        long id = writer.insertProduct();
        reader.cacheProduct(id);
        writer.updateProduct(id, 2);
        reader.assertGeneration(id, 2);
      }
    }
  }
}
