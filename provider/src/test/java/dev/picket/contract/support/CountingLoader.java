package dev.picket.contract.support;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import javax.cache.integration.CacheLoader;

/** A loader that counts its calls, with a load function that a test can replace. */
public final class CountingLoader implements CacheLoader<String, String> {
  private final AtomicInteger loadCount = new AtomicInteger();
  private final List<Set<String>> batches = new CopyOnWriteArrayList<>();
  private volatile UnaryOperator<String> loadFunction = key -> "loaded " + key;

  public void setLoadFunction(UnaryOperator<String> loadFunction) {
    this.loadFunction = loadFunction;
  }

  /** Returns the number of keys requested, singly or in batches. */
  public int getLoadCount() {
    return loadCount.get();
  }

  public List<Set<String>> getBatches() {
    return batches;
  }

  @Override
  public String load(String key) {
    loadCount.incrementAndGet();
    return loadFunction.apply(key);
  }

  @Override
  public Map<String, String> loadAll(Iterable<? extends String> keys) {
    var batch = new TreeSet<String>();
    keys.forEach(batch::add);
    batches.add(batch);
    var values = new HashMap<String, String>();
    batch.forEach(key -> values.put(key, load(key)));
    return values;
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  public static <T> T throwInjectedException() {
    throw new InjectedException();
  }

  /** The exception that loaders, writers, listeners and policies throw in these tests. */
  public static final class InjectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InjectedException() {
      super("thrown by the test", null, false, false);
    }
  }
}
