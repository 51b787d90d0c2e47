package dev.picket.quarkus;

import dev.picket.PicketCachingProvider;
import io.quarkus.cache.CacheManagerInfo;
import io.quarkus.cache.runtime.CacheBuildConfig;
import io.quarkus.cache.runtime.CacheConfig;
import io.quarkus.runtime.RuntimeValue;
import io.quarkus.runtime.annotations.Recorder;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import javax.cache.CacheManager;

/** The startup code that the build steps record. */
@Recorder
public class PicketRecorder {
  /** The reason for the application's startup. */
  public enum StartReason {
    LAUNCH,
    /** A dev mode reload. The shared results come from the previous code, and are cleared. */
    RELOAD
  }

  private final CacheBuildConfig buildConfig;
  private final RuntimeValue<CacheConfig> config;

  public PicketRecorder(CacheBuildConfig buildConfig, RuntimeValue<CacheConfig> config) {
    this.buildConfig = buildConfig;
    this.config = config;
  }

  /** Uses a private provider, since {@code Caching}'s would leak each dev mode class loader. */
  public Supplier<CacheManager> createManagerSupplier(Map<String, Long> lockTimeouts) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Properties settings = QuarkusSettings.read();
    lockTimeouts.forEach(
        (name, millis) -> QuarkusSettings.putIfAbsent(settings, name, "load-wait", millis + "ms"));
    new CaffeineExpiry(config.getValue().caffeine())
        .addHardTtls(settings, name -> isPicketCache(buildConfig, name));
    return () -> new PicketCachingProvider().getCacheManager(null, loader, settings);
  }

  /** Whether the cache {@code name} has the type {@code picket}. */
  public static boolean isPicketCache(CacheBuildConfig buildConfig, String name) {
    var cacheConfig = buildConfig.cacheTypeByName().get(name);
    String type =
        cacheConfig == null || cacheConfig.type() == null || cacheConfig.type().isEmpty()
            ? buildConfig.type()
            : cacheConfig.type();
    return PicketCacheManagerInfo.TYPE.equals(type);
  }

  public CacheManagerInfo createManagerInfo(StartReason startReason) {
    return new PicketCacheManagerInfo(
        new CaffeineExpiry(config.getValue().caffeine()), startReason);
  }
}
