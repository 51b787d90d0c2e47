package dev.picket.bench.feature;

import static java.util.stream.Collectors.toMap;

import dev.picket.EntryOptions;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.workload.ValueKind;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Gatherers;
import javax.cache.CacheManager;

/**
 * Times the removal of all entries of a cache, which have one tag. In a shared mode a second
 * instance has one of them in memory, so that each removal has to revoke a copy.
 */
final class InvalidationScenario implements AutoCloseable {
  private static final String TAG = "tenant:7";
  private static final Object VALUE = ValueKind.STRING.createValue(0);

  private final List<String> keys;
  private final CacheManager manager;
  private final CacheManager otherManager;
  private final MethodCache methodCache;
  private final PicketCache<Object, Object> otherCache;

  InvalidationScenario(Provider provider, int entryCount) {
    keys = Calls.createKeys(entryCount);
    manager = openManager(provider);
    otherManager = provider.usesNetwork() ? openManager(provider) : manager;
    String name = "tagged-" + UUID.randomUUID();
    methodCache = MethodCache.of(manager, name);
    otherCache = MethodCache.of(otherManager, name).cache();
    // A put waits until the instance has joined its namespace, and a load would not be stored.
    methodCache.cache().put("ready", VALUE);
    otherCache.remove("ready");
  }

  private static CacheManager openManager(Provider provider) {
    return ((CacheClient.JCacheClient) CacheClient.of(provider)).manager();
  }

  double timeInvalidateTag() {
    return timeRemoval(() -> manager.unwrap(PicketManager.class).invalidateTag(TAG));
  }

  double timeEvictIf() {
    return timeRemoval(() -> methodCache.evictIf(key -> key.toString().startsWith("key-")));
  }

  private double timeRemoval(Runnable removal) {
    methodCache.clear();
    var options = EntryOptions.defaults().withTags(TAG);
    keys.stream()
        .gather(Gatherers.windowFixed(1000))
        .forEach(batch ->
            methodCache
                .cache()
                .getAll(
                    Set.copyOf(batch),
                    missing -> missing.stream().collect(toMap(key -> key, _ -> VALUE)),
                    options));
    Calls.checkHit(otherCache.get(keys.getFirst()));
    long startNanos = System.nanoTime();
    removal.run();
    long elapsedNanos = System.nanoTime() - startNanos;
    if (otherCache.get(keys.getFirst()) != null || otherCache.get(keys.getLast()) != null) {
      throw new IllegalStateException("An entry is present after its removal");
    }
    return (double) elapsedNanos;
  }

  @Override
  public void close() {
    methodCache.clear();
    otherManager.close();
    manager.close();
  }
}
