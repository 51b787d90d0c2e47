package dev.picket.hibernate;

import static java.util.Objects.requireNonNull;

import dev.picket.hibernate.internal.cache.RegionCaches;
import dev.picket.hibernate.internal.transaction.IsolationCheck;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import java.util.Map;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.cfg.spi.DomainDataRegionBuildingContext;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * A second-level cache from which no transaction gets state older than a commit that returned
 * before it began. Choose it with {@code hibernate.cache.region.factory_class=picket}.
 *
 * <p>It runs on the first of these cache managers:
 *
 * <ol>
 *   <li>The value of {@link #CACHE_MANAGER}, which it never closes. This is for frameworks that can
 *       add an object to Hibernate's properties, as Spring Boot and Quarkus can.
 *   <li>The manager of a {@link dev.picket.spi.ApplicationManagerProvider} that is listed in the
 *       application's {@code META-INF/services}. The factory acquires it when it starts, and
 *       releases it when it stops. This is for Jakarta EE, where a persistence unit that only names
 *       this factory may start before CDI: {@code picket-cdi} is the provider, and its extension
 *       acquires the same manager.
 *   <li>One of its own, opened with the {@code picket.*} entries of Hibernate's properties.
 * </ol>
 *
 * <p>If Hibernate's properties have Picket settings that the application's manager lacks, the
 * factory opens its own manager, with those settings over the application's.
 *
 * <p>Each region is the cache of the same name. Cached methods may use that name too: their keys
 * never equal a region's.
 */
public final class PicketRegionFactory implements RegionFactory {
  /**
   * The setting whose value is the application's {@link javax.cache.CacheManager}, or a {@link
   * java.util.function.Supplier} of it that is called when the session factory is built. It also
   * selects this factory, unless another is named.
   */
  public static final String CACHE_MANAGER = "hibernate.cache.picket.manager";

  /**
   * The setting that identifies a session factory among those on the application's manager. It must
   * be the same on every instance. Factories with different names do not read each other's entries.
   * The default is the persistence unit's name.
   */
  public static final String UNIT_NAME = "hibernate.cache.picket.unit_name";

  /** The setting that names Picket's settings file, as it does for {@code hibernate-jcache}. */
  public static final String SETTINGS_URI = "hibernate.javax.cache.uri";

  /**
   * Set this to {@code true} if no statement runs in a JTA transaction, or on a connection given to
   * a session, before that session opens. Without it such sessions store nothing at isolation
   * levels above READ COMMITTED, since their snapshot may be of any age.
   */
  public static final String SESSION_OPENS_FIRST = "hibernate.cache.picket.session_opens_first";

  private static final long serialVersionUID = 1L;

  private transient @Nullable RegionCaches caches;
  private transient @Nullable IsolationCheck isolationCheck;

  /** For Hibernate. */
  public PicketRegionFactory() {}

  @Override
  public synchronized void start(SessionFactoryOptions options, Map<String, Object> settings) {
    if (caches == null) {
      isolationCheck = IsolationCheck.of(settings);
      caches = new RegionCaches(options, settings);
    }
  }

  @Override
  public synchronized void stop() {
    if (caches != null) {
      caches.close();
      caches = null;
    }
  }

  RegionCaches getCaches() {
    return requireNonNull(caches, "The region factory has not been started");
  }

  @Override
  public DomainDataRegion buildDomainDataRegion(
      DomainDataRegionConfig config, DomainDataRegionBuildingContext context) {
    return new DomainRegion(
        this, getCaches().openDomainCache(config), config, context.getSessionFactory());
  }

  @Override
  public QueryResultsRegion buildQueryResultsRegion(
      String name, SessionFactoryImplementor factory) {
    return new QueryCacheRegion(
        name, this, getCaches().openQueryCache(name), getCaches().tableVersions);
  }

  @Override
  public TimestampsRegion buildTimestampsRegion(String name, SessionFactoryImplementor factory) {
    return new TableVersionsRegion(name, this, getCaches().tableVersions);
  }

  @Override
  public CacheTransactionSynchronization createTransactionContext(
      SharedSessionContractImplementor session) {
    return new TransactionContext(
        getCaches().tableVersions,
        requireNonNull(isolationCheck),
        () -> PicketCaching.getTableAliases(session),
        session);
  }

  @Override
  public String qualify(String regionName) {
    return getCaches().qualify(regionName);
  }

  @Override
  public AccessType getDefaultAccessType() {
    return AccessType.READ_WRITE;
  }

  @Override
  public boolean isMinimalPutsEnabledByDefault() {
    return true;
  }

  /** Returns 0: this cache does not use timestamps. */
  @Override
  public long nextTimestamp() {
    return 0;
  }
}
