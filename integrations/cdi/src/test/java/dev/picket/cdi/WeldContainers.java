package dev.picket.cdi;

import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.Properties;
import java.util.UUID;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;

/** Weld, which is Payara's CDI container, with settings in MicroProfile Config. */
final class WeldContainers {
  private WeldContainers() {}

  static WeldContainer start(Properties settings, Class<?>... beans) {
    var config =
        new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .withSources(new PropertiesConfigSource(settings, "test"))
            .build();
    var configs = ConfigProviderResolver.instance();
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    // As in a server, each application has its own class loader.
    ClassLoader loader = new ClassLoader(original) {};
    configs.registerConfig(config, loader);
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return new Weld(UUID.randomUUID().toString())
          .disableDiscovery()
          .skipShutdownHook()
          .addExtension(new PicketExtension())
          .addBeanClasses(beans)
          .initialize();
    } finally {
      Thread.currentThread().setContextClassLoader(original);
      configs.releaseConfig(config);
    }
  }
}
