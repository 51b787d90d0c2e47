package dev.picket.cdi;

import static java.util.Objects.requireNonNull;

import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.WithAnnotations;
import jakarta.interceptor.Interceptor;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** Replaces Payara's JCache beans with Picket's, and owns the application's cache manager. */
public class PicketExtension implements Extension {
  private static final String PAYARA_JCACHE_PACKAGE = "fish.payara.cdi.jsr107";

  /** By name, since only a server has these classes. */
  private static final Set<String> TRANSACTIONAL_ANNOTATIONS =
      Set.of(
          "jakarta.transaction.Transactional",
          "jakarta.ejb.Stateless",
          "jakarta.ejb.Stateful",
          "jakarta.ejb.Singleton",
          "jakarta.ejb.MessageDriven");

  private final CdiManagerProvider managers = new CdiManagerProvider();
  private @Nullable ClassLoader loader;
  private volatile @Nullable ApplicationCaches caches;

  /** For the container. */
  public PicketExtension() {}

  synchronized void addBeans(@Observes BeforeBeanDiscovery discovery) {
    loader = CdiManagerProvider.findApplicationLoader();
    for (Class<?> type :
        List.of(
            JCacheProducers.class,
            HandlerRegistry.class,
            CachingInterceptor.class,
            TransactionInterceptor.class)) {
      discovery.addAnnotatedType(type, type.getName());
    }
    if (isClassPresent("jakarta.transaction.UserTransaction")) {
      discovery.addAnnotatedType(
          UserTransactionDecorator.class, UserTransactionDecorator.class.getName());
    }
    if (isClassPresent("org.eclipse.microprofile.health.HealthCheck")) {
      discovery.addAnnotatedType(PicketHealthCheck.class, PicketHealthCheck.class.getName());
    }
  }

  private static boolean isClassPresent(String name) {
    try {
      Class.forName(name);
      return true;
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  <T> void bindCachingInterceptor(
      @Observes
          @WithAnnotations({
            CacheResult.class,
            CachePut.class,
            CacheRemove.class,
            CacheRemoveAll.class,
            InvalidateTags.class
          })
          ProcessAnnotatedType<T> event) {
    if (isPayaraType(event)) {
      event.veto();
      return;
    }
    boolean hasClassAnnotation = hasCacheAnnotation(event.getAnnotatedType());
    addBinding(
        event,
        CachingInterceptor.class.getAnnotation(CachingInterceptor.Binding.class),
        method -> hasCacheAnnotation(method) || (hasClassAnnotation && isBusinessMethod(method)));
  }

  /** An exception fails the deployment. */
  <T> void validateTagAnnotations(@Observes ProcessAnnotatedType<T> event) {
    AnnotatedType<T> type = event.getAnnotatedType();
    type.getMethods()
        .forEach(
            method -> TagAnnotations.validateMethod(type.getJavaClass(), method.getJavaMember()));
    TagAnnotations.validateInterfaces(type.getJavaClass());
  }

  /** Binds {@link TransactionInterceptor} to each method that may begin a transaction. */
  <T> void bindTransactionInterceptor(@Observes ProcessAnnotatedType<T> event) {
    AnnotatedType<T> type = event.getAnnotatedType();
    boolean hasClassAnnotation = isTransactional(type);
    if (!type.isAnnotationPresent(Interceptor.class)
        && !type.getJavaClass().isInterface()
        && (hasClassAnnotation
            || type.getMethods().stream().anyMatch(PicketExtension::isTransactional))) {
      addBinding(
          event,
          TransactionInterceptor.class.getAnnotation(TransactionInterceptor.Binding.class),
          method ->
              (hasClassAnnotation || isTransactional(method))
                  && isBusinessMethod(method)
                  && !Modifier.isFinal(method.getJavaMember().getModifiers()));
    }
  }

  private static <T> void addBinding(
      ProcessAnnotatedType<T> event,
      Annotation binding,
      Predicate<AnnotatedMethod<? super T>> filter) {
    event.configureAnnotatedType().filterMethods(filter).forEach(method -> method.add(binding));
  }

  /** Disables only Payara's JCache producers. Others, such as that of Hazelcast itself, remain. */
  <T> void disablePayaraProducers(
      @Observes @WithAnnotations(Produces.class) ProcessAnnotatedType<T> event) {
    if (isPayaraType(event)) {
      event
          .configureAnnotatedType()
          .filterMethods(method ->
              method
                  .getJavaMember()
                  .getReturnType()
                  .getName()
                  .startsWith(Cache.class.getPackageName()))
          .forEach(method -> method.remove(Produces.class::isInstance));
    }
  }

  /** Opens the manager eagerly, so that invalid settings fail the deployment. */
  void openManager(@Observes AfterDeploymentValidation validation) {
    getCaches();
  }

  /** Runs after every bean's {@code @PreDestroy}, which may still use a cache. */
  synchronized void releaseManager(@Observes BeforeShutdown shutdown) {
    if (caches != null) {
      managers.releaseManager(caches.manager);
    }
  }

  CacheManager getManager() {
    return getCaches().manager;
  }

  void recordTransactionStart() {
    getCaches().transactions.getCurrentTransaction();
  }

  ApplicationCaches getCaches() {
    return caches instanceof ApplicationCaches opened ? opened : openCaches();
  }

  private synchronized ApplicationCaches openCaches() {
    if (caches == null) {
      caches = new ApplicationCaches(managers.acquireManager(requireNonNull(loader)));
    }
    return caches;
  }

  private static boolean isPayaraType(ProcessAnnotatedType<?> event) {
    return event.getAnnotatedType().getJavaClass().getPackageName().equals(PAYARA_JCACHE_PACKAGE);
  }

  private static boolean hasCacheAnnotation(Annotated annotated) {
    return HandlerRegistry.ANNOTATIONS.stream().anyMatch(annotated::isAnnotationPresent);
  }

  /** Also checks meta-annotations, one level deep, for stereotypes and interceptor bindings. */
  private static boolean isTransactional(Annotated annotated) {
    return annotated.getAnnotations().stream()
        .flatMap(direct ->
            Stream.concat(Stream.of(direct), Stream.of(direct.annotationType().getAnnotations())))
        .anyMatch(annotation ->
            TRANSACTIONAL_ANNOTATIONS.contains(annotation.annotationType().getName()));
  }

  private static boolean isBusinessMethod(AnnotatedMethod<?> method) {
    return !method.isStatic() && !Modifier.isPrivate(method.getJavaMember().getModifiers());
  }
}
