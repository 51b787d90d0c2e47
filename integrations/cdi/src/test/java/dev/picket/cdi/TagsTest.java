package dev.picket.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.EntryOptions;
import dev.picket.testkit.Servers;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoader;
import org.jboss.weld.environment.se.WeldContainer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The tag annotations, on two instances. The Payara example tests them in transactions. */
@Timeout(60)
class TagsTest {
  record Order(String tenant) {}

  @ApplicationScoped
  @CacheDefaults(cacheName = "tagged")
  static class TaggedService {
    @CacheResult(exceptionCacheName = "failures")
    @CacheTags("tenant:{0}")
    public String find(@CacheKey String tenant, Callable<String> body) throws Exception {
      return body.call();
    }

    @CacheResult(cacheName = "futures")
    @CacheTags({"all", "tenant:{0}"})
    public CompletableFuture<String> findFuture(@CacheKey String tenant, String value) {
      return CompletableFuture.completedFuture(value);
    }

    @CacheResult(cacheName = "read-through")
    @CacheTags("tenant:{0}")
    public String findReadThrough(String tenant) {
      return tenant;
    }

    @CachePut
    @CacheTags("tenant:{0}")
    public void put(@CacheKey String tenant, @CacheValue String value, Runnable body) {
      body.run();
    }

    @InvalidateTags(value = "tenant:{0.tenant}", evictFor = IOException.class)
    public void update(Order order, Callable<?> body) throws Exception {
      body.call();
    }

    @InvalidateTags(value = "tenant:{0}", afterInvocation = false)
    public void invalidateAndUpdate(String tenant, Callable<?> body) throws Exception {
      body.call();
    }

    @InvalidateTags("tenant:{0}")
    public CompletableFuture<String> updateFuture(String tenant, CompletableFuture<String> body) {
      return body;
    }

    @InvalidateTags(value = "tenant:{0}", afterInvocation = false)
    public CompletableFuture<String> invalidateAndUpdateFuture(
        String tenant, CompletableFuture<String> body) {
      return body;
    }
  }

  static class Uncached {
    @CacheTags("all")
    public void find() {}
  }

  static class UnknownParameter {
    @InvalidateTags("tenant:{1}")
    public void update(String tenant) {}
  }

  static class StaticMethod {
    @InvalidateTags("all")
    public static void update() {}
  }

  interface Repository {
    @InvalidateTags("all")
    void update();
  }

  static class RepositoryImpl implements Repository {
    @Override
    public void update() {}
  }

  private static WeldContainer containerA;
  private static WeldContainer containerB;
  private static TaggedService serviceA;
  private static TaggedService serviceB;

  private final String tenant = UUID.randomUUID().toString();

  @BeforeAll
  static void startContainers() {
    Properties settings = Servers.sharedRedisAlone().settings();
    containerA = WeldContainers.start(settings, TaggedService.class);
    containerB = WeldContainers.start(settings, TaggedService.class);
    serviceA = containerA.select(TaggedService.class).get();
    serviceB = containerB.select(TaggedService.class).get();
    for (TaggedService service : List.of(serviceA, serviceB)) {
      String key = UUID.randomUUID().toString();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> service.find(key, () -> "first").equals(service.find(key, () -> "next")));
    }
  }

  @AfterAll
  static void stopContainers() {
    containerA.close();
    containerB.close();
  }

  private void invalidateTenant() {
    serviceA.updateFuture(tenant, CompletableFuture.completedFuture("updated")).join();
  }

  private String getOrStore(String value) throws Exception {
    return serviceB.find(tenant, () -> value);
  }

  private void assertMissThenHit() throws Exception {
    String value = UUID.randomUUID().toString();
    assertThat(getOrStore(value)).isEqualTo(value);
    assertThat(getOrStore("miss")).isEqualTo(value);
  }

  private static <T> Callable<T> failWith(Exception failure) {
    return () -> {
      throw failure;
    };
  }

  @Test
  void invalidationRemovesOnlyTheEntriesWithItsTagFromAllCaches() throws Exception {
    serviceA.find(tenant, () -> "old");
    serviceA.findFuture(tenant, "old").join();
    serviceA.find("other" + tenant, () -> "old");
    assertThat(getOrStore("miss")).isEqualTo("old");
    assertThat(serviceB.findFuture(tenant, "miss").join()).isEqualTo("old");

    serviceA.update(new Order(tenant), () -> null);

    assertMissThenHit();
    assertThat(serviceB.findFuture(tenant, "new").join()).isEqualTo("new");
    assertThat(serviceB.find("other" + tenant, () -> "miss")).isEqualTo("old");
  }

  @Test
  void putAndCachedExceptionHaveTheTags() throws Exception {
    serviceA.put(tenant, "put", () -> {});
    assertThat(getOrStore("miss")).isEqualTo("put");
    invalidateTenant();

    assertThatThrownBy(() -> serviceA.find(tenant, failWith(new IOException("cached"))))
        .hasMessage("cached");
    assertThatThrownBy(() -> getOrStore("miss")).hasMessage("cached");
    invalidateTenant();
    assertMissThenHit();
  }

  @Test
  void valueSupersededByAnInvalidationIsNotServed() throws Exception {
    serviceA.find(
        tenant,
        () -> {
          invalidateTenant();
          return "old";
        });
    assertMissThenHit();

    serviceA.put(tenant, "old", this::invalidateTenant);
    assertMissThenHit();
  }

  @Test
  void exceptionInvalidatesOnlyIfItMatchesOrTheInvalidationCameFirst() throws Exception {
    var order = new Order(tenant);
    getOrStore("old");

    assertThatThrownBy(() -> serviceA.update(order, failWith(new IllegalStateException("other"))))
        .hasMessage("other");
    assertThat(getOrStore("miss")).isEqualTo("old");
    assertThatThrownBy(() -> serviceA.update(order, failWith(new IOException("matches"))))
        .hasMessage("matches");
    assertMissThenHit();
    assertThatThrownBy(() ->
            serviceA.invalidateAndUpdate(
                tenant,
                () -> {
                  throw new IllegalStateException(getOrStore("read meanwhile"));
                }))
        .hasMessage("read meanwhile");
    assertMissThenHit();
  }

  @Test
  void invalidationIsRepeatedWhenAFutureCompletes() throws Exception {
    var firstBody = new CompletableFuture<String>();
    var secondBody = new CompletableFuture<String>();
    var first = serviceA.updateFuture(tenant, firstBody);
    var second = serviceA.invalidateAndUpdateFuture(tenant, secondBody);
    getOrStore("read meanwhile");

    firstBody.complete("updated");
    assertThat(first.join()).isEqualTo("updated");
    assertMissThenHit();
    secondBody.complete("updated");
    assertThat(second.join()).isEqualTo("updated");
    assertMissThenHit();
  }

  @Test
  void tagPastTheLimitMakesTheMethodRunUncached() throws Exception {
    String longName = "x".repeat(EntryOptions.MAX_TAG_LENGTH);
    serviceA.put(longName, "put", () -> {});

    for (String value : List.of("first", "second")) {
      assertThat(serviceA.find(longName, () -> value)).isEqualTo(value);
      assertThat(serviceA.findFuture(longName, value).join()).isEqualTo(value);
    }
    serviceA.update(new Order(longName), () -> null);
  }

  @Test
  void readThroughCacheFailsTheCall() {
    containerA
        .select(CacheManager.class)
        .get()
        .createCache(
            "read-through",
            new MutableConfiguration<>()
                .setReadThrough(true)
                .setCacheLoaderFactory(() -> new EchoLoader()));

    assertThatThrownBy(() -> serviceA.findReadThrough(tenant))
        .hasMessageContainingAll("findReadThrough has no effect", "cache 'read-through'");
  }

  private static final class EchoLoader implements CacheLoader<Object, Object> {
    @Override
    public Object load(Object key) {
      return key;
    }

    @Override
    public Map<Object, Object> loadAll(Iterable<?> keys) {
      return Map.of();
    }
  }

  static Stream<Arguments> listInvalidBeans() {
    return Stream.of(
        Arguments.of(Uncached.class, "neither @CacheResult nor @CachePut"),
        Arguments.of(UnknownParameter.class, "'1' is not a parameter"),
        Arguments.of(StaticMethod.class, "private or static method"),
        Arguments.of(RepositoryImpl.class, "RepositoryImpl does not inherit it"));
  }

  @ParameterizedTest
  @MethodSource("listInvalidBeans")
  void invalidAnnotationFailsTheDeployment(Class<?> type, String message) {
    assertThatThrownBy(() -> WeldContainers.start(new Properties(), type))
        .hasMessageContaining(message);
  }
}
