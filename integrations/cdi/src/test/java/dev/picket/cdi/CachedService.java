package dev.picket.cdi;

import jakarta.enterprise.context.ApplicationScoped;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;

/** Cached methods whose bodies each test supplies. */
@ApplicationScoped
@CacheDefaults(cacheName = "prices")
class CachedService {
  @CacheResult
  String find(@CacheKey Object key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CacheResult(cacheName = "stale")
  String findWithSoftTtl(@CacheKey Object key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CacheResult(skipGet = true)
  String recompute(@CacheKey Object key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CacheResult(exceptionCacheName = "failures", nonCachedExceptions = FileNotFoundException.class)
  String findWithExceptionCache(@CacheKey Object key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CachePut
  void put(Object key, @CacheValue String value) {}

  @CachePut(cacheFor = IOException.class, noCacheFor = FileNotFoundException.class)
  void put(@CacheKey Object key, @CacheValue String value, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheRemove
  void remove(Object key) {}

  @CacheRemove(evictFor = IOException.class)
  void remove(@CacheKey Object key, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheRemove(afterInvocation = false)
  String removeFirst(@CacheKey Object key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CacheRemove(afterInvocation = false)
  @CacheResult
  String replace(@CacheKey Object key, String value) {
    return value;
  }

  @CacheResult
  Object findAny(@CacheKey Object key, Object result) {
    return result;
  }

  @CacheResult(exceptionCacheName = "failures", cachedExceptions = IOException.class)
  CompletableFuture<String> findAsync(
      @CacheKey Object key, Callable<CompletableFuture<String>> body) throws Exception {
    return body.call();
  }

  @CacheRemove
  CompletionStage<String> removeAsync(@CacheKey Object key, CompletionStage<String> update) {
    return update;
  }

  @CacheRemoveAll(afterInvocation = false)
  String removeAllFirst(Callable<String> body) throws Exception {
    return body.call();
  }

  @CacheRemoveAll
  void removeAll() {}
}
