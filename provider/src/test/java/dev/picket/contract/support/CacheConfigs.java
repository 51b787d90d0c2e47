package dev.picket.contract.support;

import dev.picket.SoftHardExpiryPolicy;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;

/** Factories for the cache configurations and expiry policies of the contract tests. */
public final class CacheConfigs {
  /** A TTL for tests that sleep until expiry. No test depends on acting before it elapses. */
  public static final Duration SHORT_TTL = Duration.ofMillis(200);

  public static final Duration ONE_HOUR = Duration.ofHours(1);

  private CacheConfigs() {}

  public static MutableConfiguration<String, String> newConfig() {
    return new MutableConfiguration<>();
  }

  public static MutableConfiguration<String, String> newReadThroughConfig(CountingLoader loader) {
    return newConfig().setReadThrough(true).setCacheLoaderFactory(() -> loader);
  }

  public static MutableConfiguration<String, String> withWriteThrough(
      MutableConfiguration<String, String> config, RecordingWriter writer) {
    return config.setWriteThrough(true).setCacheWriterFactory(() -> writer);
  }

  public static javax.cache.expiry.Duration toJCacheDuration(Duration duration) {
    return new javax.cache.expiry.Duration(TimeUnit.MILLISECONDS, duration.toMillis());
  }

  public static Factory<ExpiryPolicy> newHardTtlPolicy(Duration hardTtl) {
    return CreatedExpiryPolicy.factoryOf(toJCacheDuration(hardTtl));
  }

  public static Factory<ExpiryPolicy> newSoftTtlPolicy(Duration softTtl) {
    return SoftHardExpiryPolicy.factoryOf(softTtl, ONE_HOUR);
  }

  public static Factory<ExpiryPolicy> newExpiryPolicy(
      Supplier<javax.cache.expiry.Duration> creation,
      Supplier<javax.cache.expiry.Duration> access,
      Supplier<javax.cache.expiry.Duration> update) {
    return () ->
        new ExpiryPolicy() {
          @Override
          public javax.cache.expiry.Duration getExpiryForCreation() {
            return creation.get();
          }

          @Override
          public javax.cache.expiry.Duration getExpiryForAccess() {
            return access.get();
          }

          @Override
          public javax.cache.expiry.Duration getExpiryForUpdate() {
            return update.get();
          }
        };
  }
}
