package dev.picket.spring;

import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Cached methods whose bodies each test supplies. */
@CacheConfig(cacheNames = "prices")
class CachedService {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableCaching
  @Import(CachedService.class)
  static class Application {}

  @Cacheable(key = "#p0", unless = "#result == 'excluded'")
  public String find(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(key = "#p0", cacheManager = "cacheManager")
  public String findWithNamedManager(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(key = "#p0", sync = true)
  public String findSync(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(key = "#p0")
  public CompletableFuture<String> findFuture(
      String key, Supplier<CompletableFuture<String>> body) {
    return body.get();
  }

  @Cacheable(key = "#p0", sync = true)
  public CompletableFuture<String> findFutureSync(
      String key, Supplier<CompletableFuture<String>> body) {
    return body.get();
  }

  @Cacheable(key = "#p0")
  public Mono<String> findMono(String key, Callable<String> body) {
    return Mono.fromCallable(body);
  }

  @CachePut(key = "#p0")
  public String put(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(key = "#p0")
  public Object findAny(Object key, Supplier<Object> body) {
    return body.get();
  }

  @Cacheable(key = "#p0", sync = true)
  public Object findAnySync(Object key, Supplier<Object> body) {
    return body.get();
  }

  @Cacheable(
      cacheNames = {"prices", "offers"},
      key = "#p0")
  public CompletableFuture<String> findFutureInTwoCaches(
      String key, Supplier<CompletableFuture<String>> body) {
    return body.get();
  }

  @Cacheable(key = "#p0")
  public Flux<String> findFlux(String key, Flux<String> body) {
    return body;
  }

  @CachePut(key = "#p0")
  @CacheEvict(key = "#p0", beforeInvocation = true)
  public String evictAndPut(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CachePut(key = "#p0")
  @CacheEvict(allEntries = true, beforeInvocation = true)
  public String clearAndPut(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(key = "#p0")
  @CacheEvict(key = "#p0", beforeInvocation = true)
  public String refresh(String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(key = "#p0", condition = "#p1")
  public Optional<String> findOptional(String key, boolean isCached, Optional<String> result) {
    return result;
  }

  @Caching(put = {@CachePut(key = "#p0"), @CachePut(key = "#p1")})
  public String putTwice(String name, String alias, String result) {
    return result;
  }

  @CachePut(key = "#p0")
  public CompletableFuture<String> putFuture(String key, Supplier<CompletableFuture<String>> body) {
    return body.get();
  }

  @CachePut(key = "#p0")
  @CacheEvict(key = "#p0", beforeInvocation = true)
  public CompletableFuture<String> evictAndPutFuture(
      String key, Supplier<CompletableFuture<String>> body) {
    return body.get();
  }

  @CacheEvict(key = "#p0")
  public Mono<String> evictMono(String key, Mono<String> body) {
    return body;
  }

  @CacheEvict(key = "#p0", beforeInvocation = true)
  public Mono<String> evictBeforeMono(String key, Mono<String> body) {
    return body;
  }

  @CacheEvict
  public void evict(String key) {}

  @CacheEvict(allEntries = true)
  public void evictAll() {}
}
