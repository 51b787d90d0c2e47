package dev.picket.hibernate;

import dev.picket.hibernate.internal.transaction.TransactionContext;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Cache access for the entities of one hierarchy. */
final class EntityCacheAccess extends AbstractDataAccess implements EntityDataAccess {

  EntityCacheAccess(DomainRegion region, DomainDataCachingConfig config) {
    super(region, config);
  }

  @Override
  public Object generateCacheKey(
      Object id,
      EntityPersister entity,
      SessionFactoryImplementor factory,
      @Nullable String tenant) {
    return DomainKeyFactory.createRowKey(role, tenant, id, entity.getIdentifierType(), factory);
  }

  @Override
  public Object getCacheKeyId(Object key) {
    return DomainKeyFactory.getId(key);
  }

  /** A bulk statement can also change the collections that these entities own. */
  @Override
  public void removeAll(SharedSessionContractImplementor session) {
    super.removeAll(session);
    CollectionCacheAccess.invalidateRoles(
        session,
        collection -> collection.getOwnerEntityPersister().getRootEntityName().equals(role));
    var metamodel = session.getFactory().getMappingMetamodel();
    for (String name : metamodel.getEntityDescriptor(role).getSubclassEntityNames()) {
      for (EntityPersister other :
          PicketCaching.getTableAliases(session).getOtherHierarchies(name)) {
        EntityWriteListener.invalidateHierarchy(other, session);
      }
      // Hibernate does this only for a stateful session.
      TransactionContext.of(session)
          .invalidateTables(metamodel.getEntityDescriptor(name).getPropertySpaces());
    }
  }

  /** A no-op: a delete invalidates its row's entry, so a new row has none. */
  @Override
  public boolean insert(
      SharedSessionContractImplementor session, Object key, Object value, Object version) {
    return false;
  }

  @Override
  public boolean afterInsert(
      SharedSessionContractImplementor session, Object key, Object value, Object version) {
    return false;
  }

  @Override
  public boolean update(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      Object version,
      Object previousVersion) {
    if (getAccessType() == AccessType.READ_ONLY) {
      throw new UnsupportedOperationException(
          "%s is cached as READ_ONLY, so it cannot be updated. Use READ_WRITE".formatted(role));
    }
    // Hibernate reports no tables for a forced version increment.
    var metamodel = session.getFactory().getMappingMetamodel();
    TransactionContext.of(session)
        .invalidateTables(metamodel.getEntityDescriptor(role).getPropertySpaces());
    return false;
  }

  @Override
  public boolean afterUpdate(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      Object version,
      Object previousVersion,
      SoftLock lock) {
    return false;
  }
}
