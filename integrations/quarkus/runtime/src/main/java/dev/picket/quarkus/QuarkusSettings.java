package dev.picket.quarkus;

import dev.picket.spi.PicketProperties;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfig;
import java.util.List;
import java.util.Properties;
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Picket's settings, from Quarkus's configuration. */
public final class QuarkusSettings {
  private QuarkusSettings() {}

  /** Returns the settings for the active profiles. */
  static Properties read() {
    SmallRyeConfig config = ConfigProvider.getConfig().unwrap(SmallRyeConfig.class);
    // An environment variable's name does not distinguish dots from dashes, and Kubernetes defines
    // PICKET_PORT and others for a service named picket. So variables only override values here;
    // the provider reads its own variables.
    List<String> names =
        StreamSupport.stream(config.getConfigSources().spliterator(), false)
            .filter(source -> !(source instanceof EnvConfigSource))
            .flatMap(source -> source.getPropertyNames().stream())
            .toList();
    return PicketProperties.read(names, name -> getValue(config, name));
  }

  /** An empty value is unset, as elsewhere in Quarkus. An expression without a value throws. */
  private static @Nullable String getValue(SmallRyeConfig config, String name) {
    ConfigValue found = config.getConfigValue(name);
    return found.hasProblems() || (found.getValue() != null && !found.getValue().isEmpty())
        ? config.getValue(name, String.class)
        : null;
  }

  /** Whether {@code settings} has {@code setting} for {@code cacheName}, quoted or not. */
  public static boolean contains(Properties settings, String cacheName, String setting) {
    return settings.containsKey(formatName(cacheName, setting))
        || settings.containsKey(formatName('"' + cacheName + '"', setting));
  }

  static void putIfAbsent(Properties settings, String cacheName, String setting, String value) {
    if (!contains(settings, cacheName, setting)) {
      settings.setProperty(formatName(cacheName, setting), value);
    }
  }

  /** Returns the property name of {@code setting} for {@code cacheName}. */
  public static String formatName(String cacheName, String setting) {
    return "picket.caches.%s.%s".formatted(cacheName, setting);
  }
}
