package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.NearCaches;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An instance's near caches in one partition, by cache name. A name may be reopened while it is
 * closing.
 */
public final class NearCacheRegistry implements NearCaches {
  private final ConcurrentMap<String, List<NearCache>> byCacheName = new ConcurrentHashMap<>();

  void register(String cache, NearCache nearCache) {
    byCacheName.merge(
        cache, List.of(nearCache), (a, b) -> Stream.concat(a.stream(), b.stream()).toList());
  }

  void unregister(String cache, NearCache nearCache) {
    byCacheName.computeIfPresent(cache, (_, all) -> Lists.filter(all, c -> !c.equals(nearCache)));
    byCacheName.remove(cache, List.of());
  }

  @Override
  public void revoke(Target target, @Nullable Fence revocation) {
    for (NearCache nearCache : byCacheName.getOrDefault(target.cache(), List.of())) {
      if (target.digest() == null) {
        nearCache.revokeAll(revocation);
      } else {
        nearCache.revokeKey(target.digest(), revocation);
      }
    }
  }

  @Override
  public void invalidateAll() {
    byCacheName.keySet().forEach(cache -> invalidate(Target.ofCache(cache)));
  }

  @Override
  public long getEntryCount() {
    return byCacheName.values().stream()
        .flatMap(List::stream)
        .mapToLong(NearCache::getEntryCount)
        .sum();
  }
}
