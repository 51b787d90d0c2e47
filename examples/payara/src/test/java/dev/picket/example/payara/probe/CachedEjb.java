package dev.picket.example.payara.probe;

import jakarta.ejb.Stateless;
import java.util.function.Supplier;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;

/** An EJB, whose methods run in their caller's transaction. */
@Stateless
@CacheDefaults(cacheName = "ejb")
public class CachedEjb {
  @CacheResult
  public String read(@CacheKey String key, Supplier<String> source) {
    return source.get();
  }
}
