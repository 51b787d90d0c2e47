package dev.picket.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValueFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.cache.CacheException;

/** Parses settings from properties and environment variables. */
final class PropertiesSource {
  private static final String PREFIX = SettingNames.ROOT + ".";

  /** A cache setting's name has no dot, so the last dot ends the cache name. */
  private static final Pattern CACHE_KEY =
      Pattern.compile("picket\\.caches\\.(.*)\\.([^.\"]*)", Pattern.DOTALL);

  private PropertiesSource() {}

  /** Parses the {@code picket.*} keys of {@code properties} and of its defaults. */
  static Config of(Properties properties, String origin) {
    var entries = new TreeMap<String, Object>();
    for (String name : properties.stringPropertyNames()) {
      if (name.startsWith(PREFIX)) {
        entries.put(name, properties.getProperty(name));
      }
    }
    properties.forEach((key, value) -> {
      if (key instanceof String name && name.startsWith(PREFIX)) {
        entries.put(name, value);
      }
    });
    Config config = ConfigFactory.empty();
    for (var entry : entries.entrySet()) {
      config = parseSetting(entry.getKey(), entry.getValue(), origin).withFallback(config);
    }
    return config;
  }

  /** Ignores unknown {@code PICKET_} variables, which Kubernetes defines for each service. */
  static Config ofEnvironment(Map<String, String> environment) {
    Config config = ConfigFactory.empty();
    for (String setting : SettingNames.CONNECTION) {
      String variable = SettingNames.toEnvironmentVariable(setting);
      String value = environment.get(variable);
      if (value != null) {
        config =
            parseSetting(PREFIX + setting, value, "environment variable " + variable)
                .withFallback(config);
      }
    }
    return config;
  }

  private static Config parseSetting(String key, Object value, String origin) {
    Config setting =
        ConfigValueFactory.fromAnyRef(toConfigValue(value), origin)
            .atPath(toConfigPath(key, origin));
    // Checked before the merge, in which a block and a value with the same path hide each other.
    SettingNames.checkNames(setting);
    return setting;
  }

  private static String toConfigPath(String key, String origin) {
    var cacheKey = CACHE_KEY.matcher(key);
    if (!cacheKey.matches()) {
      return ConfigUtil.joinPath(Arrays.asList(key.split("\\.", -1)));
    }
    String name = cacheKey.group(1);
    if (name.startsWith("\"") && name.endsWith("\"")) {
      try {
        name = String.join(".", ConfigUtil.splitPath(name));
      } catch (ConfigException _) {
        throw new CacheException(
            "The cache name in %s (from %s) has invalid quoting: remove the quotes"
                .formatted(key, origin));
      }
    }
    return ConfigUtil.joinPath(SettingNames.ROOT, "caches", name, cacheKey.group(2));
  }

  private static Object toConfigValue(Object value) {
    return switch (value) {
      case Class<?> type -> type.getName();
      case Duration duration -> TimeUnit.MILLISECONDS.convert(duration) + "ms";
      case char[] secret -> new String(secret);
      case Collection<?> items -> items.stream().map(PropertiesSource::toConfigValue).toList();
      case Object[] items -> toConfigValue(Arrays.asList(items));
      default -> value.toString();
    };
  }
}
