package dev.picket.cdi;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** Creates and caches the {@link MethodHandler} chain for each method's annotations. */
@ApplicationScoped
class HandlerRegistry {
  /** From the innermost outwards, so that a hit skips none of the method's writes. */
  static final List<Class<? extends Annotation>> ANNOTATIONS =
      List.of(
          CacheResult.class,
          CachePut.class,
          CacheRemove.class,
          CacheRemoveAll.class,
          InvalidateTags.class);

  /** An inherited method has the {@code @CacheDefaults} of each bean class. */
  private record MethodKey(Class<?> beanClass, Method method) {}

  private final Map<MethodKey, MethodHandler> handlers = new ConcurrentHashMap<>();

  @Inject PicketExtension extension;
  @Inject @Any Instance<Object> beans;

  MethodHandler getHandler(InvocationContext call) {
    var methodKey = new MethodKey(call.getTarget().getClass(), call.getMethod());
    MethodHandler handler = handlers.get(methodKey);
    if (handler == null) {
      // Not under the map's lock: the application's factories may call cached methods.
      handler = createHandler(methodKey);
      handlers.put(methodKey, handler);
    }
    return handler;
  }

  /** The annotations of a class apply only to the methods that have none of their own. */
  static @Nullable Annotation findAnnotation(
      Class<?> beanClass, Method method, Class<? extends Annotation> type) {
    return ANNOTATIONS.stream().anyMatch(method::isAnnotationPresent)
        ? method.getAnnotation(type)
        : CachedMethod.findClassAnnotation(beanClass, type);
  }

  private MethodHandler createHandler(MethodKey methodKey) {
    MethodHandler handler = InvocationContext::proceed;
    for (Class<? extends Annotation> type : ANNOTATIONS) {
      Annotation annotation = findAnnotation(methodKey.beanClass, methodKey.method, type);
      if (annotation != null) {
        var cachedMethod =
            new CachedMethod(methodKey.beanClass, methodKey.method, extension.getCaches(), beans);
        handler =
            switch (annotation) {
              case CacheResult result -> new CacheResultHandler(result, cachedMethod, handler);
              case CachePut put -> WriteHandlers.createPut(put, cachedMethod, handler);
              case CacheRemove remove -> WriteHandlers.createRemove(remove, cachedMethod, handler);
              case InvalidateTags tags ->
                  WriteHandlers.createTagInvalidation(tags, cachedMethod, handler);
              default ->
                  WriteHandlers.createRemoveAll((CacheRemoveAll) annotation, cachedMethod, handler);
            };
      }
    }
    return handler;
  }
}
