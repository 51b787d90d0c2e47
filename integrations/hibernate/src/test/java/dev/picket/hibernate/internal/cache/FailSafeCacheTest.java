package dev.picket.hibernate.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.PicketCachingProvider;
import dev.picket.testkit.Servers;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Removals that fail and leave no key in doubt. */
class FailSafeCacheTest {
  @AutoClose
  private final CacheManager manager =
      new PicketCachingProvider().getCacheManager(null, null, Servers.shared().settings());

  private final MethodCache methodCache = MethodCache.of(manager, "cache");
  private final FailSafeCache cache = new FailSafeCache(methodCache);

  @Test
  void unencodableKeyDoesNotPreventRemovalOfOtherKeys() {
    Set<Object> keys = Set.of("written", new Object());
    assertThatThrownBy(() -> cache.delegate.removeAll(keys)).isInstanceOf(CacheException.class);
    cache.delegate.putAll(Map.of("written", 1, "other", 1));

    cache.beginInvalidation(keys).end().run();

    assertThat(cache.get("written")).isNull();
    assertThat(cache.get("other")).isEqualTo(1);
  }

  @Test
  void cachedMethodCanInvalidateTheRegionOfItsName() throws Exception {
    cache.delegate.put("row", 1);
    methodCache.call(
        "arguments",
        () -> {
          cache.beginInvalidation().end().run();
          return "result";
        });
    assertThat(cache.get("row")).isNull();
  }
}
