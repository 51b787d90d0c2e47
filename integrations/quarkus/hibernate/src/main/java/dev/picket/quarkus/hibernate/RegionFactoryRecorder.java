package dev.picket.quarkus.hibernate;

import dev.picket.hibernate.PicketRegionFactory;
import dev.picket.quarkus.QuarkusSettings;
import io.quarkus.arc.Arc;
import io.quarkus.hibernate.orm.runtime.PersistenceUnitUtil;
import io.quarkus.hibernate.orm.runtime.integration.HibernateOrmIntegrationRuntimeInitListener;
import io.quarkus.runtime.annotations.Recorder;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheManager;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.cache.internal.NoCachingRegionFactory;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cfg.CacheSettings;
import org.hibernate.service.spi.ServiceRegistryImplementor;

/** Replaces the region factory, for which Quarkus has no setting, as a persistence unit starts. */
@Recorder
public class RegionFactoryRecorder {
  public HibernateOrmIntegrationRuntimeInitListener createListener(String unitName) {
    return new Listener(unitName);
  }

  private static CacheManager getManager() {
    return Arc.container().select(CacheManager.class).get();
  }

  private record Listener(String unitName) implements HibernateOrmIntegrationRuntimeInitListener {
    @Override
    public void contributeRuntimeProperties(BiConsumer<String, Object> properties) {
      Supplier<CacheManager> manager = RegionFactoryRecorder::getManager;
      properties.accept(PicketRegionFactory.CACHE_MANAGER, manager);
      // Quarkus enables this, but an entity that is cached by reference cannot be shared between
      // JVMs.
      properties.accept(CacheSettings.USE_DIRECT_REFERENCE_CACHE_ENTRIES, false);
      if (!PersistenceUnitUtil.isDefaultPersistenceUnit(unitName)) {
        // Two units may map one entity to two databases.
        properties.accept(CacheSettings.CACHE_REGION_PREFIX, unitName);
      }
    }

    @Override
    public List<StandardServiceInitiator<?>> contributeServiceInitiators() {
      return List.of(new Initiator());
    }
  }

  private static final class Initiator implements StandardServiceInitiator<RegionFactory> {
    /**
     * The Hibernate property for {@code quarkus.hibernate-orm.cache.REGION.expiration.max-idle}.
     */
    private static final Pattern MAX_IDLE =
        Pattern.compile("hibernate\\.cache\\.(.+)\\.expiration\\.max-idle");

    @Override
    public Class<RegionFactory> getServiceInitiated() {
      return RegionFactory.class;
    }

    @Override
    public RegionFactory initiateService(
        Map<String, Object> settings, ServiceRegistryImplementor registry) {
      if (String.valueOf(settings.get(CacheSettings.USE_SECOND_LEVEL_CACHE)).equals("false")) {
        return NoCachingRegionFactory.INSTANCE;
      }
      Object prefix = settings.get(CacheSettings.CACHE_REGION_PREFIX);
      settings.forEach((name, seconds) -> {
        Matcher matcher = MAX_IDLE.matcher(name);
        if (matcher.matches()) {
          requireHardTtl((prefix == null ? "" : prefix + ".") + matcher.group(1), seconds);
        }
      });
      return new PicketRegionFactory();
    }

    private static void requireHardTtl(String cacheName, Object seconds) {
      if (!QuarkusSettings.contains(getManager().getProperties(), cacheName, "hard-ttl")) {
        throw new ConfigurationException(
            ("Region '%s' uses Picket, which does not support expiration.max-idle. Set %s=%ss,"
                    + " which counts from the write, or set it to none")
                .formatted(cacheName, QuarkusSettings.formatName(cacheName, "hard-ttl"), seconds));
      }
    }
  }
}
