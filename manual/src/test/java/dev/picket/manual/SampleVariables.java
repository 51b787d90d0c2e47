package dev.picket.manual;

import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.spi.CachingProvider;

/** The variables and types that a Java sample may use without declaring them. */
public abstract class SampleVariables {
  protected CachingProvider provider;
  protected URI uri;
  protected CacheManager manager;
  protected Cache<String, String> cache;
  protected MeterRegistry registry;

  public record Email(String address) {}
}
