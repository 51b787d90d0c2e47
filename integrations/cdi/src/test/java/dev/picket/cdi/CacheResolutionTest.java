package dev.picket.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import fish.payara.cdi.jsr107.impl.NamedCache;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.lang.annotation.Annotation;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheInvocationContext;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheKeyInvocationContext;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import javax.cache.annotation.GeneratedCacheKey;
import javax.cache.integration.CacheWriter;
import javax.cache.spi.CachingProvider;
import org.jboss.weld.environment.se.WeldContainer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Cache and key resolution for annotations and injection points. The caches are local. */
class CacheResolutionTest {
  @AutoClose
  private static final WeldContainer CONTAINER =
      WeldContainers.start(
          new Properties(),
          CacheInjectingBean.class,
          CustomDefaultsBean.class,
          TenantCacheResolver.class,
          ClassAnnotatedBean.class,
          SubclassBean.class,
          InvalidAnnotationsBean.class);

  private final CacheManager manager = getBean(CacheManager.class);

  private static <T> T getBean(Class<T> type) {
    return CONTAINER.select(type).get();
  }

  @Dependent
  static class CacheInjectingBean {
    @Inject Cache<String, String> unnamed;

    @Inject
    @NamedCache(cacheName = "typed", keyClass = String.class, valueClass = Long.class)
    Cache<String, Long> typed;

    @Inject
    @NamedCache(
        cacheName = "written",
        writeThrough = true,
        cacheWriterFactoryClass = RecordingWriter.class)
    Cache<Object, Object> written;

    @CachePut(cacheName = "written")
    void put(String key, @CacheValue String value) {}
  }

  public static final class RecordingWriter implements CacheWriter<Object, Object> {
    static final List<Object> CALLS = new CopyOnWriteArrayList<>();

    @Override
    public void write(Cache.Entry<?, ?> entry) {
      CALLS.add(entry.getValue());
    }

    @Override
    public void writeAll(Collection<Cache.Entry<?, ?>> entries) {
      CALLS.add("writeAll");
    }

    @Override
    public void delete(Object key) {
      CALLS.add("delete");
    }

    @Override
    public void deleteAll(Collection<?> keys) {
      CALLS.add("deleteAll");
    }
  }

  @Test
  void injectedCachesBelongToTheInjectedManager() {
    CacheInjectingBean injected = getBean(CacheInjectingBean.class);

    assertThat(injected.unnamed)
        .isSameAs(manager.getCache(CacheInjectingBean.class.getCanonicalName()));
    assertThat(injected.typed).isSameAs(manager.getCache("typed", String.class, Long.class));
    assertThat(getBean(CachingProvider.class).getCacheManager(null, manager.getClassLoader()))
        .isSameAs(manager);
  }

  @Test
  void cacheWriterReceivesPutsButNoInternalEvictions() {
    getBean(CacheInjectingBean.class).put("k", "v");
    getBean(CacheInjectingBean.class).put("k", null);

    assertThat(RecordingWriter.CALLS).containsExactly("v");
  }

  record SingleValueKey(Object value) implements GeneratedCacheKey {}

  /** Not a bean, so Picket instantiates it by reflection. */
  public static final class SecondArgumentKeyGenerator implements CacheKeyGenerator {
    @Override
    public GeneratedCacheKey generateCacheKey(
        CacheKeyInvocationContext<? extends Annotation> call) {
      return new SingleValueKey(call.getKeyParameters()[1].getValue());
    }
  }

  @Dependent
  static class TenantCacheResolver implements CacheResolverFactory, CacheResolver {
    @Inject CacheManager manager;

    @Override
    public CacheResolver getCacheResolver(CacheMethodDetails<? extends Annotation> details) {
      return this;
    }

    @Override
    public CacheResolver getExceptionCacheResolver(CacheMethodDetails<CacheResult> details) {
      return this;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <K, V> Cache<K, V> resolveCache(CacheInvocationContext<? extends Annotation> call) {
      String name = call.getCacheName() + "-" + call.getAllParameters()[0].getValue();
      return (Cache<K, V>) MethodCache.of(manager, name).cache();
    }
  }

  @Dependent
  @CacheDefaults(
      cacheName = "tenant",
      cacheKeyGenerator = SecondArgumentKeyGenerator.class,
      cacheResolverFactory = TenantCacheResolver.class)
  static class CustomDefaultsBean {
    @CacheResult
    String greet(String tenant, String name) {
      return tenant + " greets " + name;
    }
  }

  @Test
  void cacheDefaultsSupplyKeyGeneratorAndResolver() {
    getBean(CustomDefaultsBean.class).greet("a", "Ann");
    getBean(CustomDefaultsBean.class).greet("b", "Ann");

    assertThat(manager.getCache("tenant-a").get(new SingleValueKey("Ann")))
        .isEqualTo("a greets Ann");
    assertThat(manager.getCache("tenant-b").get(new SingleValueKey("Ann")))
        .isEqualTo("b greets Ann");
  }

  @Dependent
  @CacheResult(cacheName = "class-level")
  static class ClassAnnotatedBean {
    private int callCount;

    int countCall(String key) {
      return ++callCount;
    }

    @CacheRemove(cacheName = "class-level")
    void remove(String key) {}
  }

  @Test
  void classAnnotationAppliesToUnannotatedMethods() {
    ClassAnnotatedBean bean = getBean(ClassAnnotatedBean.class);

    assertThat(List.of(bean.countCall("k"), bean.countCall("k"))).containsExactly(1, 1);
    bean.remove("k");
    assertThat(bean.countCall("k")).isEqualTo(2);
    manager.destroyCache("class-level");
    assertThat(List.of(bean.countCall("k"), bean.countCall("k"))).containsExactly(3, 3);
  }

  static class BaseBean {
    @CacheResult
    String getInheritedValue() {
      return "v";
    }
  }

  @Dependent
  @CacheDefaults(cacheName = "subclass")
  static class SubclassBean extends BaseBean {
    @Inject Cache<Object, Object> cache;
  }

  @Test
  void inheritedMethodAndInjectedCacheUseBeanDefaults() {
    SubclassBean bean = getBean(SubclassBean.class);
    bean.getInheritedValue();

    assertThat(bean.cache.getName()).isEqualTo("subclass");
    assertThat(bean.cache.iterator().next().getValue()).isEqualTo("v");
  }

  @Dependent
  static class InvalidAnnotationsBean {
    @CacheRemove
    void removeWithoutName(String key) {}

    @CachePut(cacheName = "c")
    void putWithoutValue(String key) {}
  }

  @Test
  void incompleteAnnotationErrorNamesMissingAttribute() {
    assertThatThrownBy(() -> getBean(InvalidAnnotationsBean.class).removeWithoutName("k"))
        .hasMessageContainingAll("removeWithoutName", "cacheName");
    assertThatThrownBy(() -> getBean(InvalidAnnotationsBean.class).putWithoutValue("k"))
        .hasMessageContainingAll("putWithoutValue", "@CacheValue");
  }

  @Test
  void settingsResolveProfilesAndManagerClosesWithContainer() {
    var settings = new Properties();
    settings.putAll(
        Map.of(
            "mp.config.profile", "dev",
            "ttl", "1h",
            "%dev.picket.caches.topSellers.hard-ttl", "${ttl}",
            "%prod.picket.namespace", "prod"));
    CacheManager containerManager;
    try (var container = WeldContainers.start(settings, CachedService.class)) {
      containerManager = container.select(CacheManager.class).get();
    }

    assertThat(containerManager.getProperties())
        .isEqualTo(Map.of("picket.caches.topSellers.hard-ttl", "1h"));
    assertThat(containerManager.isClosed()).isTrue();
    assertThat(manager.isClosed()).isFalse();
  }

  @Test
  void persistenceUnitSharesTheManagerAndMayOutliveTheContainer() {
    var provider = new CdiManagerProvider();
    CacheManager containerManager;
    try (var container = WeldContainers.start(new Properties(), CachedService.class)) {
      containerManager = container.select(CacheManager.class).get();
      assertThat(provider.acquireManager(containerManager.getClassLoader()))
          .isSameAs(containerManager);
    }
    assertThat(containerManager.isClosed()).isFalse();

    provider.releaseManager(containerManager);
    assertThat(containerManager.isClosed()).isTrue();
  }

  @Test
  void misspelledSettingFailsDeployment() {
    var settings = new Properties();
    settings.put("picket.namespce", "shop");

    assertThatThrownBy(() -> WeldContainers.start(settings, CachedService.class))
        .hasMessageContaining("picket.namespce");
  }
}
