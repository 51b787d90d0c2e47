package dev.picket.spring;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.PriorityOrdered;

/** Replaces Spring's interceptor and operation source, before any proxy can refer to them. */
final class InterceptorInstaller implements BeanPostProcessor, BeanFactoryAware, PriorityOrdered {
  private static final System.Logger LOG = System.getLogger(InterceptorInstaller.class.getName());

  private @Nullable BeanFactory beans;

  @Override
  public void setBeanFactory(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean.getClass() == AnnotationCacheOperationSource.class
        && bean.equals(new AnnotationCacheOperationSource(/* publicMethodsOnly= */ false))) {
      return new TagOperations.Source();
    }
    if (!(bean instanceof CacheAspectSupport original)) {
      return bean;
    }
    if (bean.getClass() != CacheInterceptor.class) {
      LOG.log(
          System.Logger.Level.WARNING,
          ("The bean '%s' is not Spring's CacheInterceptor, so Picket may store a result that an"
                  + " eviction superseded. Use @Cacheable(sync = true), or Spring's proxies")
              .formatted(name));
      return bean;
    }
    var interceptor =
        new PicketCacheInterceptor(requireNonNull(beans).getBeanProvider(CacheManager.class));
    interceptor.configure(
        original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
    interceptor.setCacheOperationSource(original.getCacheOperationSource());
    interceptor.setBeanFactory(requireNonNull(beans));
    return interceptor;
  }
}
