package dev.picket.contract.support;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;

/** A writer that records its calls. */
public final class RecordingWriter implements CacheWriter<Object, Object> {
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private volatile Runnable action = () -> {};

  public void onCall(Runnable action) {
    this.action = action;
  }

  public List<String> getCalls() {
    return calls;
  }

  @Override
  public void write(Cache.Entry<?, ?> entry) {
    calls.add("write " + entry.getKey() + " " + entry.getValue());
    action.run();
  }

  @Override
  public void delete(Object key) {
    calls.add("delete " + key);
    action.run();
  }

  @Override
  public void writeAll(Collection<Cache.Entry<?, ?>> entries) {
    for (var iterator = entries.iterator(); iterator.hasNext(); iterator.remove()) {
      write(iterator.next());
    }
  }

  @Override
  public void deleteAll(Collection<?> keys) {
    for (var iterator = keys.iterator(); iterator.hasNext(); iterator.remove()) {
      delete(iterator.next());
    }
  }
}
