package dev.picket.bench.client;

import dev.picket.bench.workload.CacheSpec;
import java.util.Map;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;

/** Redisson's map with a near cache, which it invalidates through publish/subscribe. */
record LocalCachedMapClient(RedissonClient redisson) implements CacheClient {
  @Override
  public Cache<Object, Object> openCache(String name, CacheSpec spec) {
    RLocalCachedMap<Object, Object> map =
        redisson.getLocalCachedMap(LocalCachedMapOptions.name(name));
    return new CacheAdapter(spec) {
      @Override
      @Nullable Object readValue(Object key) {
        return map.get(key);
      }

      @Override
      public void put(Object key, Object value) {
        map.fastPut(key, value);
      }

      @Override
      public void putAll(Map<?, ?> entries) {
        map.putAll(entries);
      }

      @Override
      public boolean remove(Object key) {
        return map.fastRemove(key) == 1;
      }

      @Override
      public void clear() {
        map.delete();
      }
    };
  }

  @Override
  public void destroyCache(Cache<Object, Object> cache) {
    cache.clear();
  }

  @Override
  public void close() {
    redisson.shutdown();
  }
}
