package dev.picket.spring;

import dev.picket.spi.PicketProperties;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;

/**
 * The {@code picket.*} properties of an environment. Their names are taken as written: relaxed
 * binding would fold the case of a cache's name.
 */
final class EnvironmentSettings {
  private static final Pattern INDEX = Pattern.compile("\\[\\d+]$");
  private static final Pattern BRACKETS = Pattern.compile("\\.?\\[(.*)]");

  private EnvironmentSettings() {}

  static Properties read(ConfigurableEnvironment environment) {
    Map<String, String> originalNames = new HashMap<>();
    for (var source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> names) {
        for (String name : names.getPropertyNames()) {
          originalNames.putIfAbsent(normalizeName(name), name);
        }
      }
    }
    return PicketProperties.read(
        originalNames.keySet(),
        name ->
            originalNames.get(name) instanceof String original
                ? resolveValue(environment, original)
                : null);
  }

  /** Drops a list's index, and the brackets in {@code picket.caches[com.acme.Order].hard-ttl}. */
  private static String normalizeName(String name) {
    return BRACKETS.matcher(INDEX.matcher(name).replaceFirst("")).replaceFirst(".$1");
  }

  private static Object resolveValue(ConfigurableEnvironment environment, String name) {
    if (!INDEX.matcher(name).find()) {
      return environment.getRequiredProperty(name);
    }
    return Binder.get(environment)
        .bind(
            ConfigurationPropertyName.adapt(normalizeName(name), '.'),
            Bindable.listOf(String.class))
        .get();
  }
}
