package dev.picket.contract.support;

import static java.util.stream.Collectors.toMap;

import dev.picket.EntryReport.Tier;
import dev.picket.PicketCache;
import dev.picket.testkit.Servers;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.Configuration;

/**
 * Creates and closes one test's caches, managers and blocking points. Tests share a namespace and,
 * unless they need their own settings, managers. Every cache has a unique name.
 */
public final class CacheFixture implements AutoCloseable {
  private static final String NAMESPACE_PREFIX = "contract-" + UUID.randomUUID();

  private static final Set<CacheManager> COMMON_MANAGERS = ConcurrentHashMap.newKeySet();

  /** Two handles on one cache. They are the same object, except with two instances. */
  public record CachePair<K, V>(PicketCache<K, V> a, PicketCache<K, V> b) {
    /** Returns {@code a} for an even {@code callerIndex}, and {@code b} for an odd one. */
    public PicketCache<K, V> selectCache(int callerIndex) {
      return callerIndex % 2 == 0 ? a : b;
    }
  }

  private final Deployment deployment;
  private final Deque<Runnable> cleanupActions = new ArrayDeque<>();

  public CacheFixture(Deployment deployment) {
    this.deployment = deployment;
  }

  public static String newCacheName() {
    return "c" + UUID.randomUUID();
  }

  /**
   * Writes to every partition, so that the next mark of {@code manager} follows all earlier writes.
   */
  public void advancePositions(CacheManager manager) {
    createNamedCache(manager, newCacheName(), CacheConfigs.newConfig())
        .putAll(IntStream.range(0, 100).boxed().collect(toMap(String::valueOf, String::valueOf)));
  }

  public static void closeCommonManagers() {
    COMMON_MANAGERS.forEach(CacheManager::close);
    COMMON_MANAGERS.clear();
  }

  @SuppressWarnings("unchecked")
  static <K, V> PicketCache<K, V> unwrapPicketCache(Cache<K, V> cache) {
    return cache.unwrap(PicketCache.class);
  }

  /** Returns the common namespace. Each mode has its own, since modes cannot share one. */
  public String getNamespace() {
    return NAMESPACE_PREFIX
        + "-"
        + deployment.getTier()
        + (deployment.usesCluster() ? "-cluster" : "");
  }

  public CacheManager getManagerA() {
    return getCommonManager("a");
  }

  public CacheManager getManagerB() {
    return getCommonManager(deployment.hasTwoInstances() ? "b" : "a");
  }

  /**
   * Opens a manager for this test only. Each of {@code settings} is {@code name=value}, without the
   * prefix {@code picket.}.
   */
  public CacheManager newManager(String... settings) {
    return newManager(CacheFixture.class.getClassLoader(), settings);
  }

  public CacheManager newManager(ClassLoader loader, String... settings) {
    return newManager(URI.create("urn:contract:" + newCacheName()), loader, settings);
  }

  public CacheManager newManager(URI uri, ClassLoader loader, String... settings) {
    var manager =
        Caching.getCachingProvider().getCacheManager(uri, loader, buildProperties(settings));
    cleanupActions.push(manager::close);
    return manager;
  }

  public <K, V> PicketCache<K, V> createCache(Configuration<K, V> config, String... settings) {
    return createNamedCache(
        settings.length == 0 ? getManagerA() : newManager(settings), newCacheName(), config);
  }

  public <K, V> CachePair<K, V> createPair(Configuration<K, V> config, String... settings) {
    var a = createCache(config, settings);
    if (!deployment.hasTwoInstances()) {
      return new CachePair<>(a, a);
    }
    var manager = settings.length == 0 ? getManagerB() : newManager(settings);
    return new CachePair<>(a, createNamedCache(manager, a.getName(), config));
  }

  public <K, V> PicketCache<K, V> createNamedCache(
      CacheManager manager, String name, Configuration<K, V> config) {
    var cache = unwrapPicketCache(manager.createCache(name, config));
    cleanupActions.push(cache::close);
    return cache;
  }

  /** Returns a blocking point that is released at the latest when the test ends. */
  public BlockingPoint newBlockingPoint() {
    var blockingPoint = new BlockingPoint();
    cleanupActions.push(blockingPoint::release);
    return blockingPoint;
  }

  @Override
  public void close() {
    cleanupActions.forEach(Runnable::run);
  }

  private CacheManager getCommonManager(String instanceName) {
    var uri = URI.create("urn:contract:" + getNamespace() + "-" + instanceName);
    var manager =
        Caching.getCachingProvider()
            .getCacheManager(uri, CacheFixture.class.getClassLoader(), buildProperties());
    COMMON_MANAGERS.add(manager);
    return manager;
  }

  private Properties buildProperties(String... settings) {
    var properties = new Properties();
    if (deployment != Deployment.LOCAL) {
      Servers servers =
          deployment.getTier() == Tier.REDIS ? Servers.sharedRedisAlone() : Servers.shared();
      servers = deployment.usesCluster() ? servers.withSharedCluster() : servers;
      properties.putAll(servers.settings(getNamespace()));
      if (deployment == Deployment.CLUSTER) {
        properties.setProperty("picket.row-cache-size", "64M");
      }
    }
    // Longer than any test's timeout, so that an unexpected wait for a load fails the test.
    properties.setProperty("picket.defaults.load-wait", "5m");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.setProperty("picket." + parts[0], parts[1]);
    }
    return properties;
  }
}
