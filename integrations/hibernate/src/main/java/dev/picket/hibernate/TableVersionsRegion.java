package dev.picket.hibernate;

import dev.picket.hibernate.internal.cache.FailSafeCache;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.hibernate.action.internal.BulkOperationCleanupAction;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsCache;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Replaces Hibernate's timestamps cache: invalidates the versions of the tables that a transaction
 * writes.
 */
final class TableVersionsRegion extends AbstractRegion.Direct
    implements TimestampsRegion, TimestampsCache {

  TableVersionsRegion(String name, RegionFactory factory, FailSafeCache versions) {
    super(name, factory, versions);
  }

  @Override
  public TimestampsRegion getRegion() {
    return this;
  }

  @Override
  public void preInvalidate(String[] tables, SharedSessionContractImplementor session) {
    TransactionContext.of(session).invalidateTables(tables);
    // Outside a flush, only a native statement writes a collection's own table. Hibernate would
    // leave that collection cached.
    if (!session.getPersistenceContextInternal().isFlushing()) {
      List<String> written = List.of(tables);
      CollectionCacheAccess.invalidateRoles(
          session, role -> !role.isOneToMany() && written.contains(role.getTableName()));
      // Hibernate matches a native statement's tables with the mapped ones by their exact text.
      Set<String> mappedNames = PicketCaching.getTableAliases(session).findMappedNames(written);
      if (!mappedNames.isEmpty()) {
        BulkOperationCleanupAction.schedule(session, mappedNames);
      }
    }
  }

  /** A no-op: {@link TransactionContext} completes the invalidations. */
  @Override
  public void invalidate(String[] tables, SharedSessionContractImplementor session) {}

  @Override
  public boolean isUpToDate(String[] tables, Long time, SharedSessionContractImplementor session) {
    return isUpToDate(List.of(tables), time, session);
  }

  /** Returns false: {@link QueryCacheRegion} compares versions instead of timestamps. */
  @Override
  public boolean isUpToDate(
      Collection<String> tables, Long time, SharedSessionContractImplementor session) {
    return false;
  }
}
