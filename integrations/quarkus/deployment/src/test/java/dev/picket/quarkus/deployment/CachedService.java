package dev.picket.quarkus.deployment;

import io.quarkus.cache.CacheInvalidate;
import io.quarkus.cache.CacheInvalidateAll;
import io.quarkus.cache.CacheKey;
import io.quarkus.cache.CacheResult;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Cached methods whose bodies the tests supply. */
@ApplicationScoped
class CachedService {
  record Sku(String code) {}

  static final class Item {
    final Sku sku;
    int stock;

    Item(Sku sku, int stock) {
      this.sku = sku;
      this.stock = stock;
    }
  }

  private int callCount;

  @CacheResult(cacheName = "items")
  Object find(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "items")
  Object find(@CacheKey Sku sku, @CacheKey String[] options, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "items")
  Uni<Object> findUni(@CacheKey Object key, Supplier<Uni<Object>> body) {
    return body.get();
  }

  @CacheResult(cacheName = "items")
  CompletionStage<Object> findStage(@CacheKey Object key, CompletionStage<Object> result) {
    return result;
  }

  @CacheResult(cacheName = "items")
  int countCall() {
    return ++callCount;
  }

  @CacheResult(cacheName = "lock-timeout", lockTimeout = 50)
  Object findWithLockTimeout(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "expiring")
  Object findExpiring(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "soft")
  Object findWithSoftTtl(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheInvalidate(cacheName = "items")
  @CacheInvalidate(cacheName = "lock-timeout")
  void update(@CacheKey Object key, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheInvalidate(cacheName = "items")
  Uni<Object> updateUni(@CacheKey Object key, Uni<Object> body) {
    return body;
  }

  @CacheInvalidate(cacheName = "items")
  @CacheResult(cacheName = "items")
  Object replace(@CacheKey Object key, Object value) {
    return value;
  }

  @CacheInvalidateAll(cacheName = "items")
  void invalidateAll() {}

  @CacheInvalidateAll(cacheName = "items")
  void updateAll(Callable<?> body) throws Exception {
    body.call();
  }

  @CacheInvalidateAll(cacheName = "items")
  Uni<Object> updateAllAsync(Uni<Object> body) {
    return body;
  }

  @CacheInvalidate(cacheName = "items")
  Multi<Object> updateAsStream(@CacheKey Object key, Multi<Object> body) {
    return body;
  }

  @CacheInvalidate(cacheName = "items")
  @CacheResult(cacheName = "items")
  Uni<Object> replaceAsync(@CacheKey Object key, Object value) {
    return Uni.createFrom().item(value);
  }

  @CacheResult(cacheName = "items")
  CompletionStage<Object> findFuture(@CacheKey Object key, Supplier<CompletionStage<Object>> body) {
    return body.get();
  }
}
