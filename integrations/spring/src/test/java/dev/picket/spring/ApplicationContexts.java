package dev.picket.spring;

import static org.awaitility.Awaitility.await;

import dev.picket.PicketCache;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.util.Properties;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Two application contexts on the same caches. In local mode they are one context. */
record ApplicationContexts(
    ConfigurableApplicationContext first, ConfigurableApplicationContext second)
    implements AutoCloseable {
  enum Mode {
    LOCAL,
    SHARED
  }

  static ApplicationContexts start(Mode mode, Class<?> application, String... properties) {
    Properties settings = mode == Mode.SHARED ? Servers.shared().settings() : new Properties();
    var first = startContext(application, settings, properties);
    return new ApplicationContexts(
        first, mode == Mode.SHARED ? startContext(application, settings, properties) : first);
  }

  /** Starts a context, and returns once it can store results. */
  static ConfigurableApplicationContext startContext(
      Class<?> application, Properties settings, String... properties) {
    var context =
        new SpringApplicationBuilder(application)
            .bannerMode(Banner.Mode.OFF)
            .properties(settings)
            .properties("logging.level.root=warn", "picket.defaults.load-wait=5m")
            .properties(properties)
            .run();
    PicketCache<Object, Object> cache = getNativeCache(getCache(context, "ready"));
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .until(() -> cache.fill("ready", "yes", cache.mark()));
    return context;
  }

  static Cache getCache(ApplicationContext context, String name) {
    return context.getBean(CacheManager.class).getCache(name);
  }

  @SuppressWarnings("unchecked")
  static PicketCache<Object, Object> getNativeCache(Cache cache) {
    return (PicketCache<Object, Object>) cache.getNativeCache();
  }

  @Override
  public void close() {
    first.close();
    second.close();
  }
}
