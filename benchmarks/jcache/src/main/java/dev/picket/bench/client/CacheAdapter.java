package dev.picket.bench.client;

import dev.picket.bench.workload.CacheSpec;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a client that is not a JCache provider to the operations that its cases call. Read-through
 * is implemented as cache-aside: a miss calls the loader, and then {@code put}.
 */
abstract class CacheAdapter implements Cache<Object, Object> {
  private final @Nullable CacheLoader<Object, Object> loader;

  CacheAdapter(CacheSpec spec) {
    loader = spec.feature() == CacheSpec.Feature.LOADER ? spec.loaderFactory().create() : null;
  }

  abstract @Nullable Object readValue(Object key);

  @Override
  public @Nullable Object get(Object key) {
    Object value = readValue(key);
    if (value == null && loader != null) {
      value = loader.load(key);
      put(key, value);
    }
    return value;
  }

  @Override
  public Map<Object, Object> getAll(Set<?> keys) {
    Map<Object, Object> values = new HashMap<>();
    keys.forEach(key -> values.computeIfAbsent(key, this::get));
    return values;
  }

  @Override
  public boolean containsKey(Object key) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void loadAll(Set<?> keys, boolean replaceExisting, CompletionListener listener) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Object getAndPut(Object key, Object value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean putIfAbsent(Object key, Object value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean remove(Object key, Object oldValue) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Object getAndRemove(Object key) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean replace(Object key, Object oldValue, Object newValue) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean replace(Object key, Object value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Object getAndReplace(Object key, Object value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void removeAll(Set<?> keys) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void removeAll() {
    throw new UnsupportedOperationException();
  }

  @Override
  public <C extends Configuration<Object, Object>> C getConfiguration(Class<C> type) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <T> T invoke(
      Object key, EntryProcessor<Object, Object, T> processor, Object... arguments) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <T> Map<Object, EntryProcessorResult<T>> invokeAll(
      Set<?> keys, EntryProcessor<Object, Object, T> processor, Object... arguments) {
    throw new UnsupportedOperationException();
  }

  @Override
  public String getName() {
    throw new UnsupportedOperationException();
  }

  @Override
  public CacheManager getCacheManager() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean isClosed() {
    throw new UnsupportedOperationException();
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void registerCacheEntryListener(CacheEntryListenerConfiguration<Object, Object> listener) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void deregisterCacheEntryListener(
      CacheEntryListenerConfiguration<Object, Object> listener) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Iterator<Entry<Object, Object>> iterator() {
    throw new UnsupportedOperationException();
  }
}
