package dev.picket.hibernate;

import java.util.List;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.boot.registry.selector.SimpleStrategyRegistrationImpl;
import org.hibernate.boot.registry.selector.StrategyRegistration;
import org.hibernate.boot.registry.selector.StrategyRegistrationProvider;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.cache.spi.CacheImplementor;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cfg.CacheSettings;
import org.hibernate.engine.spi.CacheInitiator;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.spi.ServiceContributor;
import org.hibernate.service.spi.SessionFactoryServiceContributor;
import org.hibernate.service.spi.SessionFactoryServiceInitiatorContext;
import org.hibernate.service.spi.SessionFactoryServiceRegistryBuilder;

/**
 * Hibernate's service loader entry point. It registers the short name of {@link
 * PicketRegionFactory}, and installs Picket's services in the session factories that use it.
 */
public final class PicketBootstrap
    implements StrategyRegistrationProvider,
        ServiceContributor,
        SessionFactoryServiceContributor,
        Integrator {

  /** For {@link java.util.ServiceLoader}. */
  public PicketBootstrap() {}

  @Override
  public Iterable<StrategyRegistration<?>> getStrategyRegistrations() {
    return List.of(
        new SimpleStrategyRegistrationImpl<>(
            RegionFactory.class, PicketRegionFactory.class, "picket"));
  }

  /** Hibernate selects an unnamed factory only if it is the only one on the class path. */
  @Override
  public void contribute(StandardServiceRegistryBuilder registry) {
    var settings = registry.getSettings();
    if (settings.get(PicketRegionFactory.CACHE_MANAGER) != null
        && settings.get(CacheSettings.CACHE_REGION_FACTORY) == null) {
      registry.applySetting(CacheSettings.CACHE_REGION_FACTORY, "picket");
    }
  }

  @Override
  public void contribute(SessionFactoryServiceRegistryBuilder services) {
    services.addInitiator(new Initiator());
  }

  @Override
  public void integrate(
      Metadata metadata, BootstrapContext context, SessionFactoryImplementor factory) {
    if (factory.getCache() instanceof PicketCaching caching) {
      caching.computeFingerprints(metadata);
      EntityWriteListener.register(factory);
    }
  }

  private static final class Initiator extends CacheInitiator {
    @Override
    public CacheImplementor initiateService(SessionFactoryServiceInitiatorContext context) {
      return context.getServiceRegistry().getService(RegionFactory.class)
              instanceof PicketRegionFactory
          ? new PicketCaching(context.getSessionFactory())
          : super.initiateService(context);
    }
  }
}
