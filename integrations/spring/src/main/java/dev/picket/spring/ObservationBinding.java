package dev.picket.spring;

import dev.picket.PicketObservations;
import io.micrometer.observation.ObservationRegistry;
import javax.cache.CacheManager;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/**
 * Reports a manager's calls to the context's registry, if it has one. The registry is resolved
 * after all singletons, since one of its handlers may depend on a bean that needs a cache.
 */
record ObservationBinding(CacheManager manager, ObjectProvider<ObservationRegistry> registries)
    implements SmartInitializingSingleton {
  @Override
  public void afterSingletonsInstantiated() {
    registries.ifUnique(new PicketObservations(manager)::bindTo);
  }
}
