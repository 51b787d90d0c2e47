package dev.picket.cdi;

import static java.util.stream.Collectors.joining;

import dev.picket.spi.TagTemplates;
import jakarta.enterprise.inject.Instance;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.Function;
import javax.cache.CacheException;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;

/** A bean's method, for which an annotation's members and {@code @CacheDefaults} are resolved. */
record CachedMethod(
    Class<?> beanClass, Method method, ApplicationCaches caches, Instance<Object> beans) {

  /** Searches superclasses too, since the container subclasses a bean to intercept it. */
  static <A extends Annotation> @Nullable A findClassAnnotation(
      @Nullable Class<?> type, Class<A> annotation) {
    if (type == null) {
      return null;
    }
    A found = type.getAnnotation(annotation);
    return found != null ? found : findClassAnnotation(type.getSuperclass(), annotation);
  }

  <A extends Annotation> MethodDetails<A> createDetails(A annotation, String cacheName) {
    String name = resolveAttribute(cacheName, "", CacheDefaults::cacheName);
    if (!name.isEmpty()) {
      return new MethodDetails<>(method, annotation, name);
    }
    if (!(annotation instanceof CacheResult)) {
      throw new CacheException(
          "@%s on %s has no cacheName. Set it on the annotation or in the class's @CacheDefaults"
              .formatted(annotation.annotationType().getSimpleName(), method));
    }
    String parameters =
        Arrays.stream(method.getParameterTypes()).map(Class::getName).collect(joining(","));
    return new MethodDetails<>(
        method,
        annotation,
        "%s.%s(%s)".formatted(method.getDeclaringClass().getName(), method.getName(), parameters));
  }

  Function<InvocationContext, Object> createKeyFunction(
      MethodDetails<?> details, Class<? extends CacheKeyGenerator> declaredType) {
    var type =
        resolveAttribute(declaredType, CacheKeyGenerator.class, CacheDefaults::cacheKeyGenerator);
    if (type == CacheKeyGenerator.class) {
      return call -> new ArgumentsKey(details.getKeyArguments(call));
    }
    CacheKeyGenerator generator = getInstance(type);
    return call -> generator.generateCacheKey(details.createContext(call));
  }

  CacheAdapterResolver createResolver(
      MethodDetails<?> details, Class<? extends CacheResolverFactory> declaredType) {
    return createResolver(
        details, declaredType, details.getCacheName(), f -> f.getCacheResolver(details));
  }

  CacheAdapterResolver createExceptionResolver(MethodDetails<CacheResult> details) {
    CacheResult result = details.getCacheAnnotation();
    return createResolver(
        details,
        result.cacheResolverFactory(),
        result.exceptionCacheName(),
        factory -> factory.getExceptionCacheResolver(details));
  }

  private CacheAdapterResolver createResolver(
      MethodDetails<?> details,
      Class<? extends CacheResolverFactory> declaredType,
      String cacheName,
      Function<CacheResolverFactory, CacheResolver> resolverLookup) {
    var type =
        resolveAttribute(
            declaredType, CacheResolverFactory.class, CacheDefaults::cacheResolverFactory);
    Annotation annotation = details.getCacheAnnotation();
    TagTemplates tags =
        annotation instanceof CacheResult || annotation instanceof CachePut
            ? TagAnnotations.parseEntryTags(method)
            : null;
    if (type == CacheResolverFactory.class) {
      // By value, as Payara's own caches are.
      return new CacheAdapterResolver(
          caches,
          tags,
          (_, previous) ->
              previous == null || previous.isClosed()
                  ? caches.openCache(cacheName, new MutableConfiguration<>())
                  : previous);
    }
    CacheResolver resolver = resolverLookup.apply(getInstance(type));
    return new CacheAdapterResolver(
        caches, tags, (call, _) -> resolver.resolveCache(details.createContext(call)));
  }

  /** Whether the method removes the entry of its own {@code @CacheResult} before it runs. */
  boolean removesBeforeInvocation(MethodDetails<CacheResult> result) {
    String cacheName = result.getCacheName();
    return (method.getAnnotation(CacheRemove.class) instanceof CacheRemove remove
            && !remove.afterInvocation()
            && createDetails(remove, remove.cacheName()).getCacheName().equals(cacheName)
            && remove.cacheKeyGenerator().equals(result.getCacheAnnotation().cacheKeyGenerator()))
        || (method.getAnnotation(CacheRemoveAll.class) instanceof CacheRemoveAll removeAll
            && !removeAll.afterInvocation()
            && createDetails(removeAll, removeAll.cacheName()).getCacheName().equals(cacheName));
  }

  private <T> T resolveAttribute(
      T declaredValue, T unsetValue, Function<CacheDefaults, T> defaultsAttribute) {
    return declaredValue.equals(unsetValue)
            && findClassAnnotation(beanClass, CacheDefaults.class) instanceof CacheDefaults defaults
        ? defaultsAttribute.apply(defaults)
        : declaredValue;
  }

  private <T> T getInstance(Class<T> type) {
    Instance<T> candidates = beans.select(type);
    if (candidates.isResolvable()) {
      return candidates.get();
    }
    try {
      return type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new CacheException(
          "%s cannot instantiate %s, which must be a bean or have a public no-argument constructor"
              .formatted(method, type.getName()),
          e);
    }
  }
}
