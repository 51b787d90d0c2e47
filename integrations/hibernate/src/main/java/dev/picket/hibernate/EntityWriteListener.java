package dev.picket.hibernate;

import dev.picket.hibernate.internal.transaction.PendingInvalidations;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import java.util.Arrays;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.AbstractPreDatabaseOperationEvent;
import org.hibernate.event.spi.EventType;
import org.hibernate.metamodel.mapping.NaturalIdMapping;
import org.hibernate.persister.entity.EntityPersister;

/** Invalidates entries for the entity writes that Hibernate does not report to a region. */
final class EntityWriteListener {
  private static final boolean NO_VETO = false;

  private EntityWriteListener() {}

  static void register(SessionFactoryImplementor factory) {
    var listeners = factory.getEventListenerRegistry();
    listeners.appendListeners(EventType.PRE_INSERT, EntityWriteListener::onWrite);
    listeners.appendListeners(EventType.PRE_UPDATE, EntityWriteListener::onUpdate);
    listeners.appendListeners(EventType.PRE_UPSERT, EntityWriteListener::onUpdate);
    listeners.appendListeners(EventType.PRE_DELETE, EntityWriteListener::onDelete);
  }

  /**
   * Records the write, and invalidates its tables if the session is stateless, since Hibernate then
   * reports none.
   */
  private static boolean onWrite(AbstractPreDatabaseOperationEvent event) {
    TransactionContext context = TransactionContext.of(event.getSession());
    context.recordWrite();
    if (event.getSession().isStateless()) {
      EntityPersister entity = event.getPersister();
      context.invalidateTables(entity.getPropertySpaces());
      entity.forEachAttributeMapping(attribute -> {
        if (attribute.isPluralAttributeMapping()) {
          var collection = attribute.asPluralAttributeMapping().getCollectionDescriptor();
          if (!collection.isInverse()) {
            context.invalidateTables(collection.getCollectionSpaces());
          }
        }
      });
    }
    return NO_VETO;
  }

  private static boolean onUpdate(AbstractPreDatabaseOperationEvent event) {
    EntityPersister entity = event.getPersister();
    if (entity.getNaturalIdMapping() instanceof NaturalIdMapping naturalId
        && naturalId.isMutable()) {
      invalidateNaturalId(event);
    }
    invalidateOtherHierarchies(event);
    return onWrite(event);
  }

  private static boolean onDelete(AbstractPreDatabaseOperationEvent event) {
    invalidateNaturalId(event);
    invalidateOtherHierarchies(event);
    return onWrite(event);
  }

  /** Invalidates the written row's entries in the other hierarchies that map its table. */
  private static void invalidateOtherHierarchies(AbstractPreDatabaseOperationEvent event) {
    SharedSessionContractImplementor session = event.getSession();
    EntityPersister written = event.getPersister();
    for (EntityPersister other :
        PicketCaching.getTableAliases(session).getOtherHierarchies(written.getEntityName())) {
      if (!hasSameId(written, other)) {
        invalidateHierarchy(other, session);
        continue;
      }
      if (other.getCacheAccessStrategy() instanceof EntityCacheAccess access) {
        access.remove(
            session, access.generateCacheKey(event.getId(), other, session.getFactory(), null));
      }
      if (other.getNaturalIdCacheAccessStrategy() instanceof NaturalIdCacheAccess access) {
        access.invalidateRow(event.getId(), session);
      }
    }
  }

  private static boolean hasSameId(EntityPersister first, EntityPersister second) {
    return first.getIdentifierType().getReturnedClass()
            == second.getIdentifierType().getReturnedClass()
        && first.getRootTableName().equalsIgnoreCase(second.getRootTableName())
        && Arrays.equals(
            first.getRootTableKeyColumnNames(),
            second.getRootTableKeyColumnNames(),
            String.CASE_INSENSITIVE_ORDER);
  }

  /** Invalidates all entities and natural ids of the hierarchy of {@code root}. */
  static void invalidateHierarchy(EntityPersister root, SharedSessionContractImplementor session) {
    Stream.of(root.getCacheAccessStrategy(), root.getNaturalIdCacheAccessStrategy())
        .forEach(strategy -> {
          if (strategy instanceof AbstractDataAccess access) {
            TransactionContext.of(session).invalidate(access.cache, PendingInvalidations.ALL_KEYS);
          }
        });
  }

  private static void invalidateNaturalId(AbstractPreDatabaseOperationEvent event) {
    if (event.getPersister().getNaturalIdCacheAccessStrategy()
        instanceof NaturalIdCacheAccess access) {
      access.invalidateRow(event.getId(), event.getSession());
    }
  }
}
