package dev.picket.quarkus.deployment;

import dev.picket.quarkus.CacheTags;
import dev.picket.quarkus.InvalidateTags;
import io.quarkus.cache.CacheInvalidate;
import io.quarkus.cache.CacheKey;
import io.quarkus.cache.CacheResult;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Methods with tags, whose bodies the tests supply. */
@ApplicationScoped
class TaggedService {
  record Order(String tenant) {}

  @CacheResult(cacheName = "tagged")
  @CacheTags("tenant:{tenant}")
  Object find(@CacheKey String tenant, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "tagged")
  Object findUntagged(@CacheKey String key, Object value) {
    return value;
  }

  @CacheResult(cacheName = "uni")
  @CacheTags({"all", "tenant:{0}"})
  Uni<Object> findUni(@CacheKey String tenant, Object value) {
    return Uni.createFrom().item(value);
  }

  @CacheResult(cacheName = "stage")
  @CacheTags("tenant:{tenant}")
  CompletionStage<Object> findStage(@CacheKey String tenant, Object value) {
    return CompletableFuture.completedFuture(value);
  }

  @CacheInvalidate(cacheName = "tagged")
  @CacheResult(cacheName = "tagged")
  @CacheTags("tenant:{tenant}")
  Object replace(@CacheKey String tenant, Object value) {
    return value;
  }

  @CacheInvalidate(cacheName = "stage")
  @CacheResult(cacheName = "uni")
  @CacheTags("tenant:{tenant}")
  Uni<Object> evictAndFindUni(@CacheKey String tenant, Object value) {
    return Uni.createFrom().item(value);
  }

  @InvalidateTags("tenant:{order.tenant}")
  void update(Order order, Callable<?> body) throws Exception {
    body.call();
  }

  @InvalidateTags("tenant:{tenant}")
  Uni<Object> updateUni(String tenant, Uni<Object> body) {
    return body;
  }

  @InvalidateTags("tenant:{tenant}")
  Multi<Object> updateAsStream(String tenant, Multi<Object> body) {
    return body;
  }
}
