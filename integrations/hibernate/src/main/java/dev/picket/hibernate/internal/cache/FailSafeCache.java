package dev.picket.hibernate.internal.cache;

import dev.picket.Lookup;
import dev.picket.Mark;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.spi.FailedWrites;
import dev.picket.spi.Versions;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A Picket cache whose outages never fail a database transaction. A failed removal returns once no
 * instance can serve the old entries.
 */
public final class FailSafeCache {
  private static final System.Logger LOG = System.getLogger(FailSafeCache.class.getName());

  /**
   * An invalidation in progress. Removal and waiting are separate steps, so that waits can overlap.
   */
  public interface OpenInvalidation {
    /**
     * Removes the entries and allows fills again.
     *
     * @return blocks until no instance can serve the old entries; the caller must run it
     */
    Runnable end();
  }

  public final PicketCache<Object, Object> delegate;

  /** The versions of tables or rows in this cache, which a commit that changes them removes. */
  public final Versions versions;

  private final MethodCache methodCache;
  private final AtomicBoolean warned = new AtomicBoolean();

  public FailSafeCache(MethodCache methodCache) {
    this.methodCache = methodCache;
    delegate = methodCache.cache();
    versions = new Versions(methodCache);
  }

  public @Nullable Object get(Object key) {
    try {
      return delegate.get(key);
    } catch (CacheException e) {
      logRejectedEntry(e);
      return null;
    }
  }

  public boolean fill(Object key, Object value, Mark mark) {
    try {
      return delegate.fill(key, value, mark);
    } catch (CacheException e) {
      logRejectedEntry(e);
      return false;
    }
  }

  /** Reads and fills do not throw in an outage, so the key or the value caused {@code failure}. */
  private void logRejectedEntry(CacheException failure) {
    LOG.log(
        warned.getAndSet(true) ? Level.DEBUG : Level.WARNING,
        () ->
            "Region '%s' cannot store an entry, which is read from the database instead: %s"
                .formatted(delegate.getName(), failure.getMessage()));
  }

  /** Returns null if {@code key} cannot be encoded. */
  private @Nullable Lookup<Object> lookup(Object key) {
    try {
      return delegate.lookup(key);
    } catch (CacheException e) {
      logRejectedEntry(e);
      return null;
    }
  }

  public Mark mark() {
    return delegate.mark();
  }

  public void removeAll(Set<Object> keys) {
    tryRemoval(() -> delegate.removeAll(keys), () -> removeEach(keys)).run();
  }

  /**
   * In an outage, blocks until the entries cannot be served. Other failures are thrown, because the
   * entries may remain.
   */
  public void clear() {
    methodCache.clear();
  }

  public OpenInvalidation beginInvalidation(Set<Object> keys) {
    Runnable removal;
    try {
      removal = delegate.beginInvalidation(keys)::close;
    } catch (CacheException e) {
      logFailedRemoval(e);
      // After in-doubt recovery, old state can be stored again until the commit.
      removal = () -> delegate.removeAll(keys);
    }
    return toInvalidation(removal, () -> removeEach(keys));
  }

  public OpenInvalidation beginInvalidation() {
    try {
      return toInvalidation(delegate.beginInvalidation()::close, this::clear);
    } catch (CacheException e) {
      logFailedRemoval(e);
      return toInvalidation(delegate::clear, this::clear);
    } catch (IllegalStateException _) {
      // A cached method that has this cache's name is running on this thread.
      return () -> this::clear;
    }
  }

  private OpenInvalidation toInvalidation(Runnable removal, Runnable fallback) {
    return () -> tryRemoval(removal, fallback);
  }

  /**
   * Runs {@code removal}, and returns the remaining step: none on success, otherwise the wait for
   * invalidation, and {@code fallback} if the failure left nothing to wait for.
   */
  private Runnable tryRemoval(Runnable removal, Runnable fallback) {
    try {
      removal.run();
      return () -> {};
    } catch (CacheException e) {
      logFailedRemoval(e);
      return () -> {
        if (!FailedWrites.awaitInvalidation(e)) {
          fallback.run();
        }
      };
    }
  }

  /** One key that cannot be encoded fails a bulk removal for all {@code keys}. */
  private void removeEach(Set<Object> keys) {
    keys.stream()
        .filter(key -> lookup(key) != null)
        .map(key -> tryRemoval(() -> delegate.remove(key), this::clear))
        .toList()
        .forEach(Runnable::run);
  }

  /** Not a warning: Picket logs an outage once, when it begins. */
  private void logFailedRemoval(CacheException failure) {
    LOG.log(
        Level.DEBUG,
        () -> "A removal from cache '%s' failed".formatted(delegate.getName()),
        failure);
  }
}
