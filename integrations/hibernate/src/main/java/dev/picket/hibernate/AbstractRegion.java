package dev.picket.hibernate;

import dev.picket.hibernate.internal.cache.FailSafeCache;
import org.hibernate.cache.spi.DirectAccessRegion;
import org.hibernate.cache.spi.Region;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Base class of the regions, each of which is backed by one cache. */
abstract class AbstractRegion implements Region {
  final FailSafeCache cache;
  private final String name;
  private final RegionFactory factory;

  AbstractRegion(String name, RegionFactory factory, FailSafeCache cache) {
    this.name = name;
    this.factory = factory;
    this.cache = cache;
  }

  @Override
  public final String getName() {
    return name;
  }

  @Override
  public final RegionFactory getRegionFactory() {
    return factory;
  }

  @Override
  public final void clear() {
    cache.clear();
  }

  /** The cache closes with its manager, when the factory stops. */
  @Override
  public final void destroy() {}

  /** A region that {@link PicketCaching} uses directly, without Hibernate's cache wrapper. */
  abstract static class Direct extends AbstractRegion implements DirectAccessRegion {
    Direct(String name, RegionFactory factory, FailSafeCache cache) {
      super(name, factory, cache);
    }

    @Override
    public final Object getFromCache(Object key, SharedSessionContractImplementor session) {
      throw PicketCaching.createNotInstalledException();
    }

    @Override
    public final void putIntoCache(
        Object key, Object value, SharedSessionContractImplementor session) {
      throw PicketCaching.createNotInstalledException();
    }
  }
}
