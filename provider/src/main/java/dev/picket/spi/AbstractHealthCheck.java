package dev.picket.spi;

import dev.picket.PicketManager;
import dev.picket.Status;
import javax.cache.CacheManager;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** Always UP: cached methods work in an outage, and DOWN would stop traffic to every instance. */
public abstract class AbstractHealthCheck implements HealthCheck {
  private final PicketManager manager;

  protected AbstractHealthCheck(CacheManager manager) {
    this.manager = manager.unwrap(PicketManager.class);
  }

  @Override
  public HealthCheckResponse call() {
    Status status = manager.status();
    var response = HealthCheckResponse.named("picket").up();
    response.withData("state", status.isHealthy() ? "healthy" : "degraded");
    status.details().forEach(response::withData);
    return response.build();
  }
}
