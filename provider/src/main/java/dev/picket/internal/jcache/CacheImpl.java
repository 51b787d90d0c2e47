package dev.picket.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.picket.AsyncPicketCache;
import dev.picket.EntryLoader;
import dev.picket.EntryOptions;
import dev.picket.EntryReport;
import dev.picket.Invalidation;
import dev.picket.Lookup;
import dev.picket.Mark;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.read.LoadCoordinator.Purpose;
import dev.picket.internal.read.Loader;
import dev.picket.internal.read.ReadPath;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Unwrap;
import dev.picket.internal.write.NewEntry;
import dev.picket.internal.write.Operation;
import dev.picket.internal.write.Operations;
import dev.picket.internal.write.WritePipeline;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/** Implements {@link PicketCache}: checks each call's arguments, and delegates to a component. */
@SuppressWarnings("unchecked") // The components treat keys and values as objects.
final class CacheImpl<K, V> implements PicketCache<K, V> {
  private static final System.Logger LOG = System.getLogger(CacheImpl.class.getName());

  final CacheComponents components;
  final RuntimeConfiguration<K, V> configuration;

  final AsyncCacheImpl<K, V> async;
  private final CacheManagerImpl manager;
  private final ManagerContext context;
  private final Store store;
  private final ReadPath reads;
  private final WritePipeline pipeline;
  private volatile boolean closed;

  /**
   * Whether a hit only returns its value: the cache is open, without statistics or access expiry.
   */
  private volatile boolean fastPathEnabled;

  CacheImpl(
      String name,
      CacheManagerImpl manager,
      ManagerContext context,
      MutableConfiguration<K, V> initial) {
    this.manager = manager;
    this.context = context;
    components = new CacheComponents(name, context, initial);
    configuration = new RuntimeConfiguration<>(manager.getURI(), initial, components);
    store = components.store;
    reads = components.reads;
    pipeline = components.pipeline;
    async = new AsyncCacheImpl<>(this, components);
  }

  @Override
  public @Nullable V get(K key) {
    Object value = getIfFresh(key);
    return (V) (value != null ? value : reads.get(key, components.readThroughLoader));
  }

  @Override
  public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
    return get(key, loader, EntryOptions.defaults());
  }

  @Override
  public @Nullable V get(
      K key, Function<? super K, ? extends @Nullable V> loader, EntryOptions options) {
    requireNonNull(loader, "loader");
    requireNonNull(options, "options");
    Object value = getIfFresh(key);
    return (V) (value != null ? value : reads.get(key, toLoader(loader, options)));
  }

  Loader toLoader(Function<? super K, ? extends @Nullable V> loader, EntryOptions options) {
    return Loader.of(Loader.Kind.FUNCTION, options, key -> loader.apply((K) key));
  }

  @Override
  public @Nullable V getOrLoad(K key, EntryLoader<? super K, ? extends V> loader) {
    requireNonNull(loader, "loader");
    Object value = getIfFresh(key);
    return (V) (value != null ? value : reads.get(key, Loader.of((EntryLoader<Object, ?>) loader)));
  }

  /** As {@link #getIfFresh}, for a caller that must not block. */
  @Nullable Object peek(K key) {
    return components.spec.accessExpiry() ? reads.peek(checkKey(key)) : getIfFresh(key);
  }

  @Nullable Object getIfFresh(K key) {
    if (fastPathEnabled) {
      var entry = store.getIfFresh(requireNonNull(key, "key"));
      return entry == null ? null : ValueConverter.toUserValue(entry.getStoredValue());
    }
    return reads.getIfFresh(checkKey(key));
  }

  @Override
  public Map<K, V> getAll(Set<? extends K> keys) {
    checkOpen();
    return (Map<K, V>) reads.getAll(requireNonNull(keys, "keys"), components.bulkReadThroughLoader);
  }

  @Override
  public Map<K, V> getAll(
      Set<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader) {
    return getAll(keys, loader, EntryOptions.defaults());
  }

  @Override
  public Map<K, V> getAll(
      Set<? extends K> keys,
      Function<? super Set<K>, ? extends Map<K, V>> loader,
      EntryOptions options) {
    checkOpen();
    return (Map<K, V>) reads.getAll(requireNonNull(keys, "keys"), toBulkLoader(loader, options));
  }

  Loader toBulkLoader(Function<? super Set<K>, ? extends Map<K, V>> loader, EntryOptions options) {
    requireNonNull(loader, "loader");
    return Loader.ofBulk(options, keys -> loader.apply((Set<K>) keys));
  }

  @Override
  public boolean containsKey(K key) {
    return reads.containsKey(checkKey(key));
  }

  @Override
  public Lookup<V> lookup(K key) {
    return (Lookup<V>) reads.lookup(checkKey(key), EntryOptions.defaults());
  }

  @Override
  public EntryReport inspect(K key) {
    return store.inspect(store.createKey(checkKey(key)));
  }

  @Override
  public Iterator<Entry<K, V>> iterator() {
    checkOpen();
    return (Iterator<Entry<K, V>>) (Iterator<?>) components.scanner.iterator();
  }

  @Override
  public void loadAll(
      Set<? extends K> userKeys, boolean replaceExisting, @Nullable CompletionListener listener) {
    List<Key> keys = createKeys(userKeys);
    var purpose = replaceExisting ? Purpose.RELOAD : Purpose.LOAD_MISSING;
    context.executor.execute(() -> {
      try {
        if (components.bulkLoader != null) {
          components.loads.loadAll(keys, components.bulkLoader, purpose);
        }
      } catch (RuntimeException | Error e) {
        if (listener == null) {
          LOG.log(Level.WARNING, "loadAll failed in cache '%s'".formatted(getName()), e);
        } else {
          listener.onException(e instanceof Exception cause ? cause : new CacheLoaderException(e));
        }
        return;
      }
      if (listener != null) {
        listener.onCompletion();
      }
    });
  }

  @Override
  public void put(K key, V value) {
    overwrite(key, value, Operations::put);
  }

  @Override
  public void put(K userKey, V value, EntryOptions options) {
    Key key = createKey(userKey);
    requireNonNull(options, "options");
    Value accepted = pipeline.createReplacement(List.of(key), value);
    components.entries.put(key, NewEntry.of(accepted, options, context.clock));
  }

  @Override
  public @Nullable V getAndPut(K key, V value) {
    return (V) overwrite(key, value, Operations::getAndPut);
  }

  private <R extends @Nullable Object> R overwrite(
      K userKey, V value, Function<Value, Operation<R>> operation) {
    Key key = createKey(userKey);
    return pipeline.execute(key, operation.apply(pipeline.createReplacement(List.of(key), value)));
  }

  @Override
  public void putAll(Map<? extends K, ? extends V> map) {
    checkOpen();
    // All keys and values are validated and copied before the first write.
    List<Key> keys = new ArrayList<>(requireNonNull(map, "map").size());
    List<V> userValues = new ArrayList<>(map.size());
    map.forEach((key, value) -> {
      keys.add(pipeline.createKey(key));
      userValues.add(value);
    });
    List<Value> values = Lists.map(userValues, value -> pipeline.createReplacement(keys, value));
    pipeline.executeAll(keys, i -> Operations.put(values.get(i)));
  }

  @Override
  public boolean putIfAbsent(K key, V value) {
    return pipeline.execute(createKey(key), Operations.putIfAbsent(pipeline.createValue(value)));
  }

  @Override
  public boolean putIfAbsent(K key, V value, EntryOptions options) {
    return components.entries.putIfAbsent(
        createKey(key), components.entries.createEntry(value, options));
  }

  @Override
  public boolean remove(K key) {
    return pipeline.execute(createKey(key), Operations.REMOVE);
  }

  @Override
  public boolean remove(K key, V expected) {
    return pipeline.execute(createKey(key), Operations.remove(requireNonNull(expected, "value")));
  }

  @Override
  public @Nullable V getAndRemove(K key) {
    return (V) pipeline.execute(createKey(key), Operations.getAndRemove());
  }

  @Override
  public boolean replace(K key, V expected, V value) {
    return pipeline.execute(
        createKey(key),
        Operations.replace(requireNonNull(expected, "oldValue"), pipeline.createValue(value)));
  }

  @Override
  public boolean replace(K key, V value) {
    return overwrite(key, value, Operations::replace);
  }

  @Override
  public @Nullable V getAndReplace(K key, V value) {
    return (V) overwrite(key, value, Operations::getAndReplace);
  }

  @Override
  public void removeAll(Set<? extends K> keys) {
    pipeline.executeAll(createKeys(keys), _ -> Operations.REMOVE);
  }

  @Override
  public void removeAll() {
    checkOpen();
    components.scanner.removeAll();
  }

  @Override
  public void clear() {
    checkOpen();
    pipeline.clear();
  }

  @Override
  public <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, Object... arguments) {
    return components.processors.invoke(
        new EntryProcessors.ProcessorKey<>(key, createKey(key)), processor, arguments);
  }

  @Override
  public <T> Map<K, EntryProcessorResult<T>> invokeAll(
      Set<? extends K> keys, EntryProcessor<K, V, T> processor, Object... arguments) {
    checkOpen();
    return components.processors.invokeAll(
        components.processors.<K>createKeys(keys), processor, arguments);
  }

  @Override
  public AsyncPicketCache<K, V> async() {
    return async;
  }

  @Override
  public Mark mark() {
    return context.takeMark();
  }

  @Override
  public boolean isUnchangedSince(K key, Mark mark) {
    return store.isUnchanged(store.createKey(checkKey(key)), context.marks.requireIssued(mark));
  }

  @Override
  public boolean fill(K key, V value, Mark mark) {
    return components.entries.fillIfUnchanged(
        createKey(key), components.entries.createEntry(value, EntryOptions.defaults()), mark);
  }

  @Override
  public Invalidation beginInvalidation(Set<? extends K> keys) {
    return components.invalidations.begin(createKeys(keys));
  }

  @Override
  public Invalidation beginInvalidation() {
    checkOpen();
    return components.invalidations.beginAll();
  }

  @Override
  public synchronized void registerCacheEntryListener(
      CacheEntryListenerConfiguration<K, V> listener) {
    checkOpen();
    configuration.addListener(listener, this);
  }

  @Override
  public synchronized void deregisterCacheEntryListener(
      CacheEntryListenerConfiguration<K, V> listener) {
    checkOpen();
    configuration.removeListener(listener);
  }

  synchronized void setStatisticsEnabled(boolean enabled) {
    components.spec.statistics().setEnabled(enabled);
    configuration.setStatisticsEnabled(enabled);
    fastPathEnabled = !closed && !enabled && !components.spec.accessExpiry();
  }

  @Override
  public <C extends Configuration<K, V>> C getConfiguration(Class<C> type) {
    return Unwrap.as(type, configuration.copy());
  }

  @Override
  public String getName() {
    return components.spec.name();
  }

  @Override
  public CacheManager getCacheManager() {
    return manager;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return type == MethodCache.class
        ? type.cast(new MethodCacheImpl((CacheImpl<Object, Object>) this, context))
        : Unwrap.as(type, this);
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      fastPathEnabled = false;
      configuration.close();
    }
    manager.removeCache(this);
    components.close();
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("Cache '%s' is closed".formatted(getName()));
    }
  }

  Object checkKey(K key) {
    checkOpen();
    return requireNonNull(key, "key");
  }

  Key createKey(K key) {
    return pipeline.createKey(checkKey(key));
  }

  List<Key> createKeys(Set<? extends K> keys) {
    checkOpen();
    return requireNonNull(keys, "keys").stream().map(pipeline::createKey).distinct().toList();
  }
}
