package dev.picket;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.management.ObservationTracer;
import io.micrometer.observation.ObservationRegistry;
import javax.cache.CacheManager;

/**
 * Reports a manager's calls to its servers as Micrometer observations, so that they appear in
 * traces. A hit in memory creates none. Only this class needs {@code micrometer-observation}.
 */
public final class PicketObservations {
  private final CacheManagerImpl manager;

  public PicketObservations(CacheManager manager) {
    this.manager = manager.unwrap(CacheManagerImpl.class);
  }

  /** Reports all later calls to {@code registry}, instead of any that was bound earlier. */
  public void bindTo(ObservationRegistry registry) {
    manager.setTracer(new ObservationTracer(requireNonNull(registry, "registry")));
  }
}
