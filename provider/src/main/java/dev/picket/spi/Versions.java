package dev.picket.spi;

import dev.picket.Mark;
import dev.picket.MethodCache;
import dev.picket.internal.jcache.MethodCacheImpl;
import java.util.UUID;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A random version for each key of a cache, which lasts until the key is removed. A value that is
 * stored with some keys' versions is valid while all of them are current, as an entry is with its
 * tags. Versions never repeat, so an evicted one only invalidates the values that have it.
 */
public final class Versions {
  private final MethodCacheImpl cache;

  /** Keeps the versions as the {@link UUID} values of {@code cache}. */
  public Versions(MethodCache cache) {
    this.cache = (MethodCacheImpl) cache;
  }

  /** Whether {@code key} still has {@code version}. It is false if the cache rejects the key. */
  public boolean isCurrent(Object key, @Nullable UUID version) {
    try {
      return version != null && version.equals(cache.cache().get(key));
    } catch (CacheException _) {
      return false;
    }
  }

  /**
   * Returns the version that {@code key} has had since {@code mark}, or null if it may have changed
   * or the cache rejects it. A missing version is created, and replaces any other value of the key.
   */
  public @Nullable UUID findVersionSince(Object key, Mark mark) {
    return cache.findKey(key) == null ? null : cache.findVersionSince(key, mark);
  }
}
