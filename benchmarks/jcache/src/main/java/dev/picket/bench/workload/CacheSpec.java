package dev.picket.bench.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.integration.CacheLoader;

/** A cache's configuration and contents, identical for every provider. */
public record CacheSpec(
    ValueKind value,
    KeyKind key,
    Expiry expiry,
    Feature feature,
    int entryCount,
    Factory<? extends CacheLoader<Object, Object>> loaderFactory) {

  public enum Expiry {
    NO,
    CREATION,
    ACCESS
  }

  public enum Feature {
    NONE,
    STATISTICS,
    LOADER,
    LISTENER,
    /** Listeners are registered and deregistered while the cache is open. */
    REGISTRATIONS,
    /** The client keeps nothing in memory, so that each read goes to the server. */
    COLD
  }

  /** Returns the default specification for {@code value}. */
  public static CacheSpec of(ValueKind value) {
    int entryCount = value == ValueKind.LARGE ? 50 : 1000;
    return new CacheSpec(
        value,
        KeyKind.STRING,
        Expiry.CREATION,
        Feature.NONE,
        entryCount,
        new Callbacks.Loader(value));
  }

  public CacheSpec with(KeyKind other) {
    return new CacheSpec(value, other, expiry, feature, entryCount, loaderFactory);
  }

  public CacheSpec with(Expiry other) {
    return new CacheSpec(value, key, other, feature, entryCount, loaderFactory);
  }

  public CacheSpec with(Feature other) {
    return new CacheSpec(value, key, expiry, other, entryCount, loaderFactory);
  }

  public CacheSpec withEntries(int count) {
    return new CacheSpec(value, key, expiry, feature, count, loaderFactory);
  }

  public CacheSpec withLoader(Factory<? extends CacheLoader<Object, Object>> factory) {
    return new CacheSpec(value, key, expiry, Feature.LOADER, entryCount, factory);
  }

  /** Returns a label for each component that differs from the default. */
  public List<String> describeDifferences() {
    CacheSpec defaults = of(value);
    List<String> differences = new ArrayList<>();
    if (key != defaults.key) {
      differences.add(key.name().toLowerCase(Locale.ROOT) + " key");
    }
    if (expiry != defaults.expiry) {
      differences.add(expiry.name().toLowerCase(Locale.ROOT) + " expiry");
    }
    if (feature == Feature.STATISTICS) {
      differences.add("statistics");
    }
    if (entryCount != defaults.entryCount) {
      differences.add(entryCount + " entries");
    }
    return differences;
  }

  @SuppressWarnings("unchecked") // The caches check the declared types at run time.
  public MutableConfiguration<Object, Object> createConfiguration() {
    var configuration =
        new MutableConfiguration<Object, Object>()
            .setTypes((Class<Object>) key.type, (Class<Object>) value.type)
            .setStoreByValue(true)
            .setStatisticsEnabled(feature == Feature.STATISTICS)
            .setExpiryPolicyFactory(
                switch (expiry) {
                  case NO -> EternalExpiryPolicy.factoryOf();
                  case CREATION -> CreatedExpiryPolicy.factoryOf(Duration.ONE_HOUR);
                  case ACCESS -> AccessedExpiryPolicy.factoryOf(Duration.ONE_HOUR);
                });
    if (feature == Feature.LOADER) {
      configuration.setReadThrough(true).setCacheLoaderFactory(loaderFactory);
    }
    return configuration;
  }
}
