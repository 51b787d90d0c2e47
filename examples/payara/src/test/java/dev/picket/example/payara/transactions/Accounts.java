package dev.picket.example.payara.transactions;

import dev.picket.cdi.CacheTags;
import dev.picket.cdi.InvalidateTags;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import jakarta.transaction.Transactional.TxType;
import java.util.concurrent.Callable;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;

/** Cached and transactional methods whose bodies the scenarios supply. */
@ApplicationScoped
@CacheDefaults(cacheName = "accounts")
public class Accounts {
  @CacheResult
  @CacheTags("account:{0}")
  public String findTagged(@CacheKey String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @InvalidateTags("account:{0}")
  public void updateTagged(String key, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheResult
  public String find(@CacheKey String key, Callable<String> body) throws Exception {
    return body.call();
  }

  @CachePut
  public void put(@CacheKey String key, @CacheValue String value, Callable<?> body)
      throws Exception {
    body.call();
  }

  @CachePut(afterInvocation = false)
  public void putFirst(@CacheKey String key, @CacheValue String value, Callable<?> body)
      throws Exception {
    body.call();
  }

  @CacheRemove
  public void remove(String key) {}

  @CacheRemove
  public void update(@CacheKey String key, Callable<?> body) throws Exception {
    body.call();
  }

  @CacheRemoveAll
  public void removeAll() {}

  @CacheRemove
  @Transactional(TxType.REQUIRES_NEW)
  public void updateInNewTransaction(@CacheKey String key, Callable<?> body) throws Exception {
    body.call();
  }

  @Transactional
  public void runInTransaction(Callable<?> body) throws Exception {
    body.call();
  }
}
