package dev.picket.hibernate;

import dev.picket.hibernate.internal.cache.FailSafeCache.OpenInvalidation;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import java.util.function.Predicate;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/** Cache access for the collections of one role. */
final class CollectionCacheAccess extends AbstractDataAccess implements CollectionDataAccess {

  private record RegionLock(OpenInvalidation invalidation) implements SoftLock {}

  CollectionCacheAccess(DomainRegion region, DomainDataCachingConfig config) {
    super(region, config);
  }

  /**
   * Invalidates all collections of the roles that match {@code filter}, and the queries on their
   * collection tables.
   */
  static void invalidateRoles(
      SharedSessionContractImplementor session, Predicate<CollectionPersister> filter) {
    session
        .getFactory()
        .getMappingMetamodel()
        .forEachCollectionDescriptor(role -> {
          if (filter.test(role)) {
            if (role.hasCache()) {
              role.getCacheAccessStrategy().removeAll(session);
            }
            if (!role.isOneToMany()) {
              TransactionContext.of(session).invalidateTables(role.getCollectionSpaces());
            }
          }
        });
  }

  @Override
  @SuppressWarnings("removal") // Hibernate's own keys are built from this type.
  public Object generateCacheKey(
      Object id,
      CollectionPersister collection,
      SessionFactoryImplementor factory,
      @Nullable String tenant) {
    return DomainKeyFactory.createRowKey(role, tenant, id, collection.getKeyType(), factory);
  }

  @Override
  public Object getCacheKeyId(Object key) {
    return DomainKeyFactory.getId(key);
  }

  /** Hibernate's automatic eviction locks a region without calling {@link #removeAll}. */
  @Override
  public SoftLock lockRegion() {
    return region.sessionFactory.getSessionFactoryOptions().isAutoEvictCollectionCache()
        ? new RegionLock(cache.beginInvalidation())
        : super.lockRegion();
  }

  @Override
  public void unlockRegion(@Nullable SoftLock lock) {
    if (lock instanceof RegionLock(OpenInvalidation invalidation)) {
      invalidation.end().run();
    }
  }
}
