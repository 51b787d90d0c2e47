package dev.picket.spring;

import dev.picket.PicketManager;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Reports an outage without taking the instance out of service: cached methods still work. */
record PicketHealthIndicator(PicketManager manager) implements HealthIndicator {
  /** Boot omits a custom status from the aggregate status, unless its status order lists it. */
  private static final Status DEGRADED = new Status("DEGRADED");

  @Override
  public Health health() {
    var status = manager.status();
    return Health.status(status.isHealthy() ? Status.UP : DEGRADED)
        .withDetails(status.details())
        .build();
  }
}
