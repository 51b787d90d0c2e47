package dev.picket.internal.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.Mark;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.internal.config.CacheSettings;
import dev.picket.internal.config.Settings;
import dev.picket.internal.key.KeyCodec;
import dev.picket.internal.management.CacheLifecycleListener;
import dev.picket.internal.management.MBeanRegistration;
import dev.picket.internal.namespace.NamespaceAdmin;
import dev.picket.internal.stats.CallTracer;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.tag.SharedTagStore;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Closeables;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.Unwrap;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** Picket's {@link CacheManager}: the open caches of one instance. */
public final class CacheManagerImpl implements PicketManager {
  private static final System.Logger LOG = System.getLogger(CacheManagerImpl.class.getName());
  private static final int MAX_NAME_LENGTH = 1000;
  private static final Duration SWEEP_INTERVAL = Duration.ofMillis(250);

  private final CachingProvider provider;
  private final URI uri;
  private final ClassLoader loader;
  private final Properties properties;
  private final Consumer<CacheManagerImpl> onClose;
  private final ManagerContext context;
  private final Map<String, CacheImpl<?, ?>> caches = new ConcurrentHashMap<>();
  private final List<CacheLifecycleListener> lifecycleListeners = new CopyOnWriteArrayList<>();
  private final SubmittedTasks submittedTasks;
  private final @Nullable MBeanRegistration bean;
  private final PeriodicTask sweeper;
  private volatile boolean closed;

  public CacheManagerImpl(
      CachingProvider provider,
      URI uri,
      ClassLoader loader,
      Properties properties,
      Clock clock,
      Consumer<CacheManagerImpl> onClose) {
    this.provider = provider;
    this.uri = uri;
    this.loader = loader;
    this.properties = properties;
    this.onClose = onClose;
    context = new ManagerContext(Settings.load(uri, loader, properties), loader, clock);
    submittedTasks = new SubmittedTasks(context.executor, context.tracing);
    try {
      bean = registerInstanceBean();
    } catch (RuntimeException | Error e) {
      context.close();
      throw e;
    }
    sweeper = context.executor.startPeriodicTask("sweeper", this::sweep);
    LOG.log(Level.INFO, "Picket is " + context.describeMode());
  }

  private @Nullable MBeanRegistration registerInstanceBean() {
    if (!(context.getStatus() instanceof Status.Shared shared)) {
      return null;
    }
    var registration = MBeanRegistration.ofInstance(shared, this);
    registration.setRegistered(true);
    return registration;
  }

  private Duration sweep() {
    caches.values().forEach(cache -> cache.components.sweep());
    context.tags.sweep();
    lifecycleListeners.forEach(CacheLifecycleListener::onSweep);
    return SWEEP_INTERVAL;
  }

  public synchronized void addLifecycleListener(CacheLifecycleListener listener) {
    checkOpen();
    lifecycleListeners.add(listener);
    caches.values().forEach(cache -> notifyOpened(cache, listener));
  }

  private static void notifyOpened(CacheImpl<?, ?> cache, CacheLifecycleListener listener) {
    cache.setStatisticsEnabled(true);
    listener.onCacheOpened(
        cache.getName(), cache.configuration.statisticsBean, cache.components.spec.calls());
  }

  public void setTracer(CallTracer tracer) {
    context.tracing.setTracer(tracer);
  }

  /** As {@link dev.picket.PicketCache#mark}, for a caller that has no cache yet. */
  public Mark takeMark() {
    return context.takeMark();
  }

  /**
   * Runs a blocking {@code task} as {@link dev.picket.AsyncPicketCache} runs its writes. {@link
   * #close} waits for it.
   */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task) {
    return submittedTasks.submit(task);
  }

  public TagInvalidator getTagInvalidator() {
    return context.tagInvalidator;
  }

  /** Whether a cache of this name is, or would be, shared with other instances. */
  public boolean isShared(String name) {
    return context.isShared(name);
  }

  public void excludeFromJson(String cacheName) {
    context.codecs.excludeFromJson(cacheName);
  }

  public CacheSettings getDefaultSettings() {
    return context.settings.defaults();
  }

  public CacheSettings getCacheSettings(String name) {
    return context.settings.getCacheSettings(name);
  }

  @Override
  public Status status() {
    return context.getStatus();
  }

  @Override
  public void invalidateTag(String tag) {
    checkOpen();
    context.tags.invalidate(EntryOptions.defaults().withTags(tag).tags());
  }

  @Override
  public List<String> instances() {
    checkOpen();
    return context.findNamespaceAdmin().map(NamespaceAdmin::listInstances).orElse(List.of());
  }

  @Override
  public SortedSet<String> storedCaches() {
    checkOpen();
    SortedSet<String> names = new TreeSet<>();
    context.findNamespaceAdmin().map(NamespaceAdmin::listCaches).ifPresent(names::addAll);
    names.remove(SharedTagStore.CACHE_NAME);
    return names;
  }

  @Override
  public void dropNamespace() {
    getNamespaceAdmin().dropNamespace(_ -> {});
    close();
  }

  KeyCodec getKeyCodec() {
    return context.codecs.getKeyCodec();
  }

  NamespaceAdmin getNamespaceAdmin() {
    checkOpen();
    return context
        .findNamespaceAdmin()
        .orElseThrow(() -> new IllegalStateException("A local manager has no namespace"));
  }

  @Override
  public synchronized <K, V, C extends Configuration<K, V>> Cache<K, V> createCache(
      String name, C configuration) {
    checkOpen();
    requireNonNull(configuration, "configuration");
    if (caches.containsKey(requireNonNull(name, "name"))) {
      throw new CacheException("Cache '%s' is already open".formatted(name));
    }
    // The servers receive the name as UTF-8, which encodes all unpaired surrogates identically.
    if (name.length() > MAX_NAME_LENGTH || !UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException(
          "A cache's name must be well-formed text of at most %d characters"
              .formatted(MAX_NAME_LENGTH));
    }
    if (name.equals(SharedTagStore.CACHE_NAME)) {
      throw new IllegalArgumentException(
          "The cache name '%s' is reserved for the versions of tags".formatted(name));
    }
    CacheSettings settings = getCacheSettings(name);
    MutableConfiguration<K, V> initial = Configurations.copy(name, configuration, settings);
    var cache = new CacheImpl<>(name, this, context, initial);
    try {
      cache.configuration.start(cache);
      cache.setStatisticsEnabled(initial.isStatisticsEnabled() || settings.statistics());
    } catch (RuntimeException | Error e) {
      cache.close();
      throw e;
    }
    caches.put(name, cache);
    lifecycleListeners.forEach(listener -> notifyOpened(cache, listener));
    return cache;
  }

  @Override
  @SuppressWarnings("unchecked") // The types are compared with those of the cache.
  public <K, V> @Nullable Cache<K, V> getCache(String name, Class<K> keyType, Class<V> valueType) {
    CacheImpl<?, ?> cache =
        findCache(name, requireNonNull(keyType, "keyType"), requireNonNull(valueType, "valueType"));
    StoreSpec spec = cache == null ? null : cache.components.spec;
    if (spec != null && (keyType != spec.keyType() || valueType != spec.valueType())) {
      throw new ClassCastException(
          "Cache '%s' is open with the types <%s, %s>, not <%s, %s>"
              .formatted(
                  name,
                  spec.keyType().getName(),
                  spec.valueType().getName(),
                  keyType.getName(),
                  valueType.getName()));
    }
    return (Cache<K, V>) cache;
  }

  @Override
  @SuppressWarnings("unchecked") // JCache leaves this lookup unchecked.
  public <K, V> @Nullable Cache<K, V> getCache(String name) {
    return (Cache<K, V>) findCache(name, Object.class, Object.class);
  }

  /** Finds an open cache, or opens one that the settings declare. */
  private <K, V> @Nullable CacheImpl<?, ?> findCache(
      String name, Class<K> keyType, Class<V> valueType) {
    checkOpen();
    if (!caches.containsKey(requireNonNull(name, "name")) && context.settings.declaresCache(name)) {
      synchronized (this) {
        if (!caches.containsKey(name)) {
          createCache(name, new MutableConfiguration<K, V>().setTypes(keyType, valueType));
        }
      }
    }
    return caches.get(name);
  }

  @Override
  public Iterable<String> getCacheNames() {
    checkOpen();
    return List.copyOf(caches.keySet());
  }

  @Override
  public void destroyCache(String name) {
    checkOpen();
    CacheImpl<?, ?> cache = caches.get(requireNonNull(name, "name"));
    if (cache == null && context.isShared(name) && !name.equals(SharedTagStore.CACHE_NAME)) {
      // A shared cache's entries exist even if it is not open on this instance.
      cache = new CacheImpl<>(name, this, context, new MutableConfiguration<>());
    }
    if (cache != null) {
      try (CacheImpl<?, ?> destroyed = cache) {
        destroyed.clear();
      }
    }
  }

  @Override
  public void enableManagement(String name, boolean enabled) {
    runIfOpen(name, cache -> cache.configuration.setManagementEnabled(enabled));
  }

  @Override
  public void enableStatistics(String name, boolean enabled) {
    runIfOpen(name, cache -> cache.setStatisticsEnabled(enabled));
  }

  private void runIfOpen(String name, Consumer<CacheImpl<?, ?>> action) {
    checkOpen();
    if (caches.get(requireNonNull(name, "name")) instanceof CacheImpl<?, ?> cache) {
      action.accept(cache);
    }
  }

  /** Removes a closed cache, but not a newer one of the same name. */
  void removeCache(CacheImpl<?, ?> cache) {
    context.hasClosedCache = true;
    lifecycleListeners.forEach(
        listener -> listener.onCacheClosed(cache.configuration.statisticsBean));
    caches.remove(cache.getName(), cache);
  }

  @Override
  public void close() {
    if (!closed) {
      // While the caches are still open: a framework's eviction that is lost leaves a stale entry.
      submittedTasks.awaitTasks();
    }
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    sweeper.stop();
    caches.values().forEach(Closeables::closeIfCloseable);
    if (bean != null) {
      bean.setRegistered(false);
    }
    context.close();
    sweeper.close();
    lifecycleListeners.forEach(CacheLifecycleListener::close);
    onClose.accept(this);
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The cache manager is closed");
    }
  }

  @Override
  public CachingProvider getCachingProvider() {
    return provider;
  }

  @Override
  public URI getURI() {
    return uri;
  }

  @Override
  public ClassLoader getClassLoader() {
    return loader;
  }

  @Override
  public Properties getProperties() {
    return properties;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrap.as(type, this);
  }
}
