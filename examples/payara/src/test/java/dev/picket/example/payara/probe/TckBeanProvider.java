package dev.picket.example.payara.probe;

import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import java.util.List;
import javax.cache.annotation.BeanProvider;
import manager.CacheNameOnEachMethodBlogManagerImpl;
import manager.ClassLevelCacheConfigBlogManagerImpl;
import manager.UsingDefaultCacheNameBlogManagerImpl;

/** Registers the TCK's annotated classes as beans, and provides them to its tests. */
public class TckBeanProvider implements Extension, BeanProvider {
  void addBeans(@Observes BeforeBeanDiscovery discovery) {
    for (Class<?> type :
        List.of(
            CacheNameOnEachMethodBlogManagerImpl.class,
            ClassLevelCacheConfigBlogManagerImpl.class,
            UsingDefaultCacheNameBlogManagerImpl.class)) {
      discovery.addAnnotatedType(type, type.getName());
    }
  }

  @Override
  public <T> T getBeanByType(Class<T> type) {
    return ProbeServlet.BEANS.get().select(type).get();
  }
}
