package dev.picket.spring;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** Methods with tags, whose bodies each test supplies. The first parameter is the tenant. */
@CacheConfig(cacheNames = "tagged")
class TaggedService {
  private static final String TAG = "'tenant:' + #p0";

  @Cacheable(key = "'plain' + #p0")
  @CacheTags(TAG)
  public Object find(Object tenant, Supplier<Object> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "other", key = "#p0", sync = true)
  @CacheTags(TAG)
  public Object findSync(Object tenant, Supplier<Object> body) {
    return body.get();
  }

  @Cacheable(
      cacheNames = {"tagged", "other"},
      key = "'future' + #p0")
  @CacheTags(TAG)
  public CompletableFuture<Object> findFuture(Object tenant, Supplier<Object> body) {
    return CompletableFuture.completedFuture(body.get());
  }

  @Cacheable(key = "'future sync' + #p0", sync = true)
  @CacheTags(TAG)
  public CompletableFuture<Object> findFutureSync(Object tenant, Supplier<Object> body) {
    return CompletableFuture.completedFuture(body.get());
  }

  @Cacheable(key = "'mono' + #p0")
  @CacheTags(TAG)
  public Mono<Object> findMono(Object tenant, Supplier<Object> body) {
    return Mono.fromSupplier(body);
  }

  @Cacheable(key = "'mono sync' + #p0", sync = true)
  @CacheTags(TAG)
  public Mono<Object> findMonoSync(Object tenant, Supplier<Object> body) {
    return Mono.fromSupplier(body);
  }

  @CachePut(key = "'plain' + #p0")
  @CacheTags(TAG)
  public Object put(Object tenant, Supplier<Object> body) {
    return body.get();
  }

  @CachePut(key = "'plain' + #p0")
  @CacheTags("#p1")
  public Object putWithTags(Object tenant, Object tags, Object value) {
    return value;
  }

  @Cacheable(key = "#p0", condition = "#p0 != null")
  @CacheTags({"#p0.toUpperCase()", "args.length > 2 ? #p2 : {}"})
  public Object findWithVariableTags(String key, Object value, String... tags) {
    return value;
  }

  @Cacheable(key = "'mono' + #p0")
  @CacheTags(TAG)
  @InvalidateTags(value = TAG, beforeInvocation = true)
  public Mono<Object> refreshMono(Object tenant, Object value) {
    return Mono.just(value);
  }

  @InvalidateTags(TAG)
  public void invalidate(Object tenant, Runnable body) {
    body.run();
  }

  @InvalidateTags(value = TAG, beforeInvocation = true)
  public void invalidateBefore(Object tenant, Runnable body) {
    body.run();
  }

  @Transactional
  @InvalidateTags({TAG, "'result:' + #result"})
  public void updateAndInvalidate(Object tenant, Runnable body) {
    body.run();
  }

  @Transactional
  @InvalidateTags(value = TAG, beforeInvocation = true)
  public void invalidateAndUpdate(Object tenant, Runnable body) {
    body.run();
  }

  @InvalidateTags(value = "#result", condition = "#p1")
  @CacheEvict(key = "'unused'")
  public List<String> invalidateResult(List<String> tags, boolean isEnabled) {
    return tags;
  }

  @InvalidateTags(TAG)
  public CompletableFuture<Object> invalidateFuture(Object tenant, CompletableFuture<Object> body) {
    return body;
  }

  @InvalidateTags(value = TAG, beforeInvocation = true)
  public CompletableFuture<Object> invalidateBeforeFuture(
      Object tenant, CompletableFuture<Object> body) {
    return body;
  }

  @InvalidateTags(TAG)
  public Mono<Object> invalidateMono(Object tenant, Mono<Object> body) {
    return body;
  }

  @InvalidateTags(value = TAG, beforeInvocation = true)
  public Mono<Object> invalidateBeforeMono(Object tenant, Mono<Object> body) {
    return body;
  }
}
