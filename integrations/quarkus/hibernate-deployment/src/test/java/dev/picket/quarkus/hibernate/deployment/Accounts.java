package dev.picket.quarkus.hibernate.deployment;

import dev.picket.quarkus.CacheTags;
import dev.picket.quarkus.InvalidateTags;
import io.quarkus.cache.CacheInvalidate;
import io.quarkus.cache.CacheInvalidateAll;
import io.quarkus.cache.CacheKey;
import io.quarkus.cache.CacheResult;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import jakarta.transaction.Transactional.TxType;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;

/** Cached and transactional methods whose bodies the tests supply. */
@ApplicationScoped
class Accounts {
  @CacheResult(cacheName = "accounts")
  Object find(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "accounts")
  @Transactional
  Object findInTransaction(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "accounts")
  @Transactional
  CompletionStage<Object> findAsync(@CacheKey Object key, Callable<CompletionStage<Object>> body)
      throws Exception {
    return body.call();
  }

  @CacheInvalidate(cacheName = "accounts")
  @Transactional
  void update(@CacheKey Object key, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheInvalidate(cacheName = "accounts")
  @Transactional(TxType.REQUIRES_NEW)
  void updateInNewTransaction(@CacheKey Object key, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheInvalidate(cacheName = "accounts")
  @CacheResult(cacheName = "accounts")
  @Transactional
  Object replace(@CacheKey Object key, Callable<?> body) throws Exception {
    return body.call();
  }

  @CacheInvalidateAll(cacheName = "accounts")
  @Transactional
  void updateAll(Callable<?> body) throws Exception {
    body.call();
  }

  @CacheResult(cacheName = "accounts")
  @CacheTags("account:{key}")
  Object findTagged(@CacheKey String key, Callable<?> body) throws Exception {
    return body.call();
  }

  @InvalidateTags("account:{key}")
  @Transactional
  void updateTagged(String key, Callable<?> body) throws Exception {
    body.call();
  }

  @InvalidateTags("account:{key}")
  @Transactional(TxType.REQUIRES_NEW)
  void updateTaggedInNewTransaction(String key, Callable<?> body) throws Exception {
    body.call();
  }

  @Transactional
  void runInTransaction(Callable<?> body) throws Exception {
    body.call();
  }
}
