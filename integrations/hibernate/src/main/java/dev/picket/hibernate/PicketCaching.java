package dev.picket.hibernate;

import dev.picket.hibernate.internal.mapping.MappingFingerprints;
import dev.picket.hibernate.internal.mapping.TableAliases;
import javax.cache.CacheException;
import org.hibernate.boot.Metadata;
import org.hibernate.cache.internal.EnabledCaching;
import org.hibernate.cache.spi.QueryResultsCache;
import org.hibernate.cache.spi.TimestampsCache;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Hibernate's cache service, with Picket's regions replacing its timestamp-based query cache. */
final class PicketCaching extends EnabledCaching {
  private static final long serialVersionUID = 1L;

  private transient @Nullable MappingFingerprints fingerprints;
  private transient volatile @Nullable TableAliases tableAliases;

  PicketCaching(SessionFactoryImplementor factory) {
    super(factory);
  }

  void computeFingerprints(Metadata metadata) {
    String scope = ((PicketRegionFactory) getRegionFactory()).getCaches().scope;
    fingerprints =
        new MappingFingerprints(metadata, getSessionFactory().getSessionFactoryOptions(), scope);
  }

  static MappingFingerprints getFingerprints(SessionFactoryImplementor factory) {
    if (factory.getCache() instanceof PicketCaching caching && caching.fingerprints != null) {
      return caching.fingerprints;
    }
    throw createNotInstalledException();
  }

  /** Builds the aliases lazily, because the mapping model is created after the regions. */
  static TableAliases getTableAliases(SharedSessionContractImplementor session) {
    var caching = (PicketCaching) session.getFactory().getCache();
    TableAliases aliases = caching.tableAliases;
    if (aliases == null) {
      aliases = new TableAliases(session.getFactory().getMappingMetamodel());
      caching.tableAliases = aliases;
    }
    return aliases;
  }

  static CacheException createNotInstalledException() {
    return new CacheException(
        "Hibernate has not loaded the services of picket-hibernate. If you merge jars into one,"
            + " merge their META-INF/services files");
  }

  /**
   * Also removes the table versions, which invalidates regions that this instance has not opened.
   */
  @Override
  public void evictQueryRegions() {
    super.evictQueryRegions();
    if (getTimestampsCache() instanceof TableVersionsRegion tables) {
      tables.clear();
    }
  }

  @Override
  public TimestampsCache getTimestampsCache() {
    TimestampsCache hibernateCache = super.getTimestampsCache();
    return hibernateCache.getRegion() instanceof TableVersionsRegion tables
        ? tables
        : hibernateCache;
  }

  @Override
  public @Nullable QueryResultsCache getDefaultQueryResultsCache() {
    return unwrapRegion(super.getDefaultQueryResultsCache());
  }

  @Override
  public @Nullable QueryResultsCache getQueryResultsCache(@Nullable String region) {
    return unwrapRegion(super.getQueryResultsCache(region));
  }

  @Override
  public @Nullable QueryResultsCache getQueryResultsCacheStrictly(@Nullable String region) {
    return unwrapRegion(super.getQueryResultsCacheStrictly(region));
  }

  private static @Nullable QueryResultsCache unwrapRegion(
      @Nullable QueryResultsCache hibernateCache) {
    return hibernateCache == null ? null : (QueryCacheRegion) hibernateCache.getRegion();
  }
}
