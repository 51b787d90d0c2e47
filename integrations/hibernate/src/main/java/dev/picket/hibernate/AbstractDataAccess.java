package dev.picket.hibernate;

import dev.picket.Mark;
import dev.picket.hibernate.Access.Entry;
import dev.picket.hibernate.Access.VersionedEntry;
import dev.picket.hibernate.internal.cache.AliasKey;
import dev.picket.hibernate.internal.cache.FailSafeCache;
import dev.picket.hibernate.internal.mapping.MappingFingerprints;
import dev.picket.hibernate.internal.transaction.PendingInvalidations;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import jakarta.persistence.CacheStoreMode;
import java.util.UUID;
import javax.cache.CacheException;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Cache access for one role. All concurrency strategies behave identically: a write only
 * invalidates, and only a load stores. Soft locks are no-ops, because {@link TransactionContext}
 * blocks fills of the written keys until the transaction ends.
 */
abstract class AbstractDataAccess implements CachedDomainDataAccess {
  private static final SoftLock NO_LOCK = new NoOpLock();

  private record NoOpLock() implements SoftLock {}

  final DomainRegion region;
  final FailSafeCache cache;
  final String role;

  private final AccessType accessType;
  private final MappingFingerprints.Fingerprint mapping;

  AbstractDataAccess(DomainRegion region, DomainDataCachingConfig config) {
    this.region = region;
    cache = region.cache;

    role = config.getNavigableRole().getFullPath();
    accessType = config.getAccessType();
    mapping = PicketCaching.getFingerprints(region.sessionFactory).getRoleFingerprint(role);
    if (accessType == AccessType.TRANSACTIONAL) {
      throw new CacheException(
          "%s is cached as TRANSACTIONAL, but Picket is not an XA resource. Use READ_WRITE"
              .formatted(role));
    }
  }

  @Override
  public final DomainDataRegion getRegion() {
    return region;
  }

  @Override
  public final AccessType getAccessType() {
    return accessType;
  }

  /** Returns the state stored under {@code key}, or null on a miss. */
  private @Nullable Object getState(Object key) {
    return getState(key, cache.get(AliasKey.getCanonical(key)));
  }

  /**
   * Returns the state for {@code key}, given the value under its canonical key. That value is the
   * entry itself until the row is read under an alias, and from then on the row's version.
   */
  private @Nullable Object getState(Object key, @Nullable Object canonicalValue) {
    Entry entry =
        switch (canonicalValue) {
          case Entry unversioned when !(key instanceof AliasKey) -> unversioned;
          case UUID rowVersion
              when cache.get(getVersionedKey(key)) instanceof VersionedEntry versioned
                  && versioned.rowVersion().equals(rowVersion) ->
              versioned.entry();
          case null, default -> null;
        };
    return entry != null && mapping.matches(entry.mapping()) && isValid(entry.state())
        ? entry.state()
        : null;
  }

  /** Returns the key of the {@link VersionedEntry} for {@code key}. */
  private Object getVersionedKey(Object key) {
    return key instanceof AliasKey alias
        ? alias.exact()
        : new DomainKey(role + "##Canonical", null, DomainKeyFactory.getId(key));
  }

  /** Whether stored {@code state} is still current. */
  boolean isValid(Object state) {
    return true;
  }

  @Override
  public @Nullable Object get(SharedSessionContractImplementor session, Object key) {
    return TransactionContext.of(session).hasWritten(cache, key) ? null : getState(key);
  }

  @Override
  public final boolean contains(Object key) {
    return getState(key) != null;
  }

  @Override
  public final boolean putFromLoad(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version) {
    if (!(TransactionContext.of(session).getFillMark() instanceof Mark mark)) {
      return false;
    }
    Object canonicalKey = AliasKey.getCanonical(key);
    Object canonicalValue = cache.get(canonicalKey);
    // An existing entry is current, and replacing it would invalidate it on every instance.
    if ((session.getCacheMode().getJpaStoreMode() != CacheStoreMode.REFRESH
            && getState(key, canonicalValue) != null)
        || !(toStoredState(value, mark, session) instanceof Object state)) {
      return false;
    }
    var entry = new Entry(mapping.scoped(), state);
    if (!(key instanceof AliasKey) && !(canonicalValue instanceof UUID)) {
      return cache.fill(key, entry, mark);
    }
    return cache.versions.findVersionSince(canonicalKey, mark) instanceof UUID rowVersion
        && cache.fill(getVersionedKey(key), new VersionedEntry(entry, rowVersion), mark);
  }

  @Override
  public final boolean putFromLoad(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version,
      boolean minimalPuts) {
    return putFromLoad(session, key, value, version);
  }

  /** Returns the state to store for the loaded {@code value}, or null to store nothing. */
  @Nullable Object toStoredState(
      Object value, Mark mark, SharedSessionContractImplementor session) {
    return value;
  }

  @Override
  public final SoftLock lockItem(
      SharedSessionContractImplementor session, Object key, @Nullable Object version) {
    remove(session, key);
    return NO_LOCK;
  }

  @Override
  public final void unlockItem(
      SharedSessionContractImplementor session, Object key, @Nullable SoftLock lock) {}

  @Override
  public final void remove(SharedSessionContractImplementor session, Object key) {
    TransactionContext.of(session).invalidate(cache, key);
  }

  /** A no-op: Hibernate next calls {@link #removeAll}, which has the session. */
  @Override
  public SoftLock lockRegion() {
    return NO_LOCK;
  }

  @Override
  public void unlockRegion(@Nullable SoftLock lock) {}

  @Override
  public void removeAll(SharedSessionContractImplementor session) {
    TransactionContext.of(session).invalidate(cache, PendingInvalidations.ALL_KEYS);
  }

  @Override
  public final void evict(Object key) {
    cache.removeAll(AliasKey.expand(key));
  }

  @Override
  public final void evictAll() {
    cache.clear();
  }
}
