package dev.picket.hibernate.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.MethodCache;
import dev.picket.PicketCachingProvider;
import dev.picket.hibernate.internal.cache.FailSafeCache;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PendingInvalidationsTest {
  @AutoClose private final CacheManager manager = new PicketCachingProvider().getCacheManager();

  private final Cache<Object, Object> cache =
      manager.createCache("cache", new MutableConfiguration<>());

  private final FailSafeCache failSafeCache = new FailSafeCache(cache.unwrap(MethodCache.class));

  private final AtomicLong now = new AtomicLong();
  private final PendingInvalidations invalidations = new PendingInvalidations(now::get);

  @Test
  void exceedingMaxKeysInvalidatesWholeCache() {
    cache.put("other", 1);
    IntStream.range(0, PendingInvalidations.MAX_KEYS)
        .forEach(key -> invalidations.add(failSafeCache, key));
    invalidations.blockFills();
    assertThat(cache.containsKey("other")).isTrue();
    invalidations.add(failSafeCache, -1);
    invalidations.complete();
    assertThat(cache.containsKey("other")).isFalse();
    assertThat(failSafeCache.fill(0, 1, failSafeCache.mark())).isTrue();
  }

  @Test
  void fillBlocksAreRenewedAfterRenewalInterval() {
    invalidations.add(failSafeCache, "key");
    invalidations.blockFills();
    // A put bypasses a fill block, and a new block removes its entry.
    cache.put("key", 1);
    invalidations.blockFills();
    assertThat(cache.containsKey("key")).isTrue();

    now.addAndGet(PendingInvalidations.RENEWAL_INTERVAL.toNanos());
    invalidations.blockFills();
    assertThat(cache.containsKey("key")).isFalse();
    assertThat(failSafeCache.fill("key", 1, failSafeCache.mark())).isFalse();
    invalidations.complete();
    assertThat(failSafeCache.fill("key", 1, failSafeCache.mark())).isTrue();
  }
}
