package dev.picket.hibernate;

import static java.util.Objects.requireNonNull;

import dev.picket.Mark;
import dev.picket.hibernate.NaturalIdAccess.Resolution;
import dev.picket.hibernate.internal.cache.AliasKey;
import dev.picket.hibernate.internal.mapping.CanonicalIds;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import java.util.UUID;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.internal.NaturalIdCacheKey;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Cache access for the mapping from natural ids to ids in one entity hierarchy.
 *
 * <p>A writer may not know which natural id it overwrites: it may have loaded the row before a
 * concurrent update, or not at all. An entry is therefore a hit only while its row's version is
 * unchanged.
 */
final class NaturalIdCacheAccess extends AbstractDataAccess implements NaturalIdDataAccess {

  // Both are in key digests, and differ from the entity role, which may use the same region.
  private final String keyRole;
  private final String rowRole;

  NaturalIdCacheAccess(DomainRegion region, DomainDataCachingConfig config) {
    super(region, config);
    keyRole = role + "##NaturalId";
    rowRole = role + "##Row";
  }

  @Override
  public Object generateCacheKey(
      Object values, EntityPersister entity, SharedSessionContractImplementor session) {
    Object disassembled = NaturalIdCacheKey.from(values, entity, session).getNaturalIdValues();
    return DomainKeyFactory.createKey(keyRole, session.getTenantIdentifier(), disassembled);
  }

  @Override
  public Object getNaturalIdValues(Object key) {
    return ((DomainKey) key).id();
  }

  @Override
  boolean isValid(Object state) {
    return state instanceof Resolution resolution
        // A stored entry may refer to its row by a non-canonical id, which writes do not remove.
        && resolution
            .row()
            .id()
            .equals(CanonicalIds.canonicalize(resolution.row().id(), null, region.sessionFactory))
        && cache.versions.isCurrent(resolution.row(), resolution.version());
  }

  @Override
  public @Nullable Object get(SharedSessionContractImplementor session, Object key) {
    return super.get(session, key) instanceof Resolution resolution
            && !TransactionContext.of(session).hasWritten(cache, resolution.row())
        ? getIdType(session).assemble(resolution.id(), session, null)
        : null;
  }

  @Override
  @Nullable Object toStoredState(Object id, Mark mark, SharedSessionContractImplementor session) {
    var row = (DomainKey) AliasKey.getCanonical(createRowKey(id, session));
    return cache.versions.findVersionSince(row, mark) instanceof UUID version
        ? new Resolution(
            requireNonNull(getIdType(session).disassemble(id, session, null)), row, version)
        : null;
  }

  /** Invalidates every natural id entry that resolves to {@code id}. */
  void invalidateRow(Object id, SharedSessionContractImplementor session) {
    TransactionContext.of(session).invalidate(cache, createRowKey(id, session));
  }

  private Object createRowKey(Object id, SharedSessionContractImplementor session) {
    return DomainKeyFactory.createRowKey(
        rowRole, null, id, getIdType(session), session.getFactory());
  }

  private Type getIdType(SharedSessionContractImplementor session) {
    return session.getFactory().getMappingMetamodel().getEntityDescriptor(role).getIdentifierType();
  }

  @Override
  public boolean insert(SharedSessionContractImplementor session, Object key, Object id) {
    return false;
  }

  @Override
  public boolean afterInsert(SharedSessionContractImplementor session, Object key, Object id) {
    return false;
  }

  @Override
  public boolean update(SharedSessionContractImplementor session, Object key, Object id) {
    return false;
  }

  @Override
  public boolean afterUpdate(
      SharedSessionContractImplementor session, Object key, Object id, SoftLock lock) {
    return false;
  }
}
