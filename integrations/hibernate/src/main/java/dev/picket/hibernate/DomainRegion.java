package dev.picket.hibernate;

import dev.picket.hibernate.internal.cache.FailSafeCache;
import java.util.HashMap;
import java.util.Map;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** A region of entities, collections and natural ids. */
final class DomainRegion extends AbstractRegion implements DomainDataRegion {
  private final Map<NavigableRole, EntityCacheAccess> entities = new HashMap<>();
  private final Map<NavigableRole, NaturalIdCacheAccess> naturalIds = new HashMap<>();
  private final Map<NavigableRole, CollectionCacheAccess> collections = new HashMap<>();
  final SessionFactoryImplementor sessionFactory;

  DomainRegion(
      RegionFactory factory,
      FailSafeCache cache,
      DomainDataRegionConfig config,
      SessionFactoryImplementor sessionFactory) {
    super(config.getRegionName(), factory, cache);
    this.sessionFactory = sessionFactory;
    for (var role : config.getEntityCaching()) {
      entities.put(role.getNavigableRole(), new EntityCacheAccess(this, role));
    }
    for (var role : config.getNaturalIdCaching()) {
      naturalIds.put(role.getNavigableRole(), new NaturalIdCacheAccess(this, role));
    }
    for (var role : config.getCollectionCaching()) {
      collections.put(role.getNavigableRole(), new CollectionCacheAccess(this, role));
    }
  }

  @Override
  public @Nullable EntityDataAccess getEntityDataAccess(NavigableRole role) {
    return entities.get(role);
  }

  @Override
  public @Nullable NaturalIdDataAccess getNaturalIdDataAccess(NavigableRole role) {
    return naturalIds.get(role);
  }

  @Override
  public @Nullable CollectionDataAccess getCollectionDataAccess(NavigableRole role) {
    return collections.get(role);
  }
}
