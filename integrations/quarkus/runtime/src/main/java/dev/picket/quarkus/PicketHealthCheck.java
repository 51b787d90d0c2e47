package dev.picket.quarkus;

import dev.picket.spi.AbstractHealthCheck;
import jakarta.inject.Singleton;
import javax.cache.CacheManager;
import org.eclipse.microprofile.health.Readiness;

/** Registers {@link AbstractHealthCheck} as a Quarkus bean. */
@Readiness
@Singleton
final class PicketHealthCheck extends AbstractHealthCheck {
  PicketHealthCheck(CacheManager manager) {
    super(manager);
  }
}
