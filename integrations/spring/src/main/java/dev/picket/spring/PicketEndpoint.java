package dev.picket.spring;

import dev.picket.spi.KeyReport;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Serves {@code /actuator/picket/CACHE?key=TEXT}, once the application exposes it. */
@Endpoint(id = "picket")
public final class PicketEndpoint {
  private final CacheManager manager;

  PicketEndpoint(CacheManager manager) {
    this.manager = manager;
  }

  /** Returns null, which is HTTP 404, if this instance has not opened {@code cache}. */
  @ReadOperation
  public @Nullable List<KeyReport> inspectKey(@Selector String cache, String key) {
    return manager.getCache(cache) instanceof Cache<?, ?> open
        ? KeyReport.inspectKeys(open, key)
        : null;
  }
}
