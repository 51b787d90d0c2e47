package dev.picket.spi;

import javax.cache.CacheManager;

/**
 * Supplies an application's one cache manager to modules that its container starts independently.
 * The module that reads the application's settings implements it, and lists the implementation in
 * {@code META-INF/services}. Hibernate's region factory then finds it without configuration.
 *
 * <p>A persistence unit may start before the implementing module and stop after it, or the
 * deployment may fail in between. So an implementation needs no running container, keeps a
 * reference count for each application, and obtains its own module's manager by the same two
 * methods. It cannot rely on the thread's context class loader being the application's.
 */
public interface ApplicationManagerProvider {
  /** Returns the application's manager, which the first call opens. The caller never closes it. */
  CacheManager acquireManager();

  /** Ends one {@link #acquireManager} call. The last release closes {@code manager}. */
  void releaseManager(CacheManager manager);
}
