package dev.picket.bench.workload;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.integration.CacheLoader;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.MutableEntry;

/** Application callbacks. They are serializable because Hazelcast sends them to its member. */
public final class Callbacks {
  private Callbacks() {}

  /** Reads the value and writes it back. */
  public record RewriteProcessor()
      implements EntryProcessor<Object, Object, Boolean>, Serializable {
    @Override
    public Boolean process(MutableEntry<Object, Object> entry, Object... arguments) {
      entry.setValue(entry.getValue());
      return true;
    }
  }

  /** A loader that is its own factory, and loads one key at a time. */
  public interface SingleKeyLoader extends CacheLoader<Object, Object>, Factory<SingleKeyLoader> {
    @Override
    default SingleKeyLoader create() {
      return this;
    }

    @Override
    default Map<Object, Object> loadAll(Iterable<?> keys) {
      Map<Object, Object> loaded = new HashMap<>();
      keys.forEach(key -> loaded.put(key, load(key)));
      return loaded;
    }
  }

  record Loader(ValueKind kind) implements SingleKeyLoader {
    @Override
    public Object load(Object key) {
      return kind.createValue(0);
    }
  }

  public record Listener() implements CacheEntryUpdatedListener<Object, Object>, Serializable {
    public static CacheEntryListenerConfiguration<Object, Object> createSynchronousConfiguration() {
      return new MutableCacheEntryListenerConfiguration<>(
          FactoryBuilder.factoryOf(new Listener()), null, false, true);
    }

    @Override
    public void onUpdated(Iterable<CacheEntryEvent<?, ?>> events) {
      events.forEach(CacheEntryEvent::getValue);
    }
  }
}
