package dev.picket.cdi;

import dev.picket.spi.AbstractHealthCheck;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import org.eclipse.microprofile.health.Readiness;

/** Registers {@link AbstractHealthCheck} as a CDI bean. */
@Readiness
@Dependent
final class PicketHealthCheck extends AbstractHealthCheck {
  @Inject
  PicketHealthCheck(PicketExtension extension) {
    super(extension.getManager());
  }
}
