package dev.picket.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import java.net.URI;
import java.util.Map;
import java.util.Properties;
import javax.cache.CacheException;

/** Merges the sources of settings in their order of precedence. */
final class ConfigSources {

  /** Parsed once, because it includes the CQL driver's large {@code reference.conf}. */
  private static final Config REFERENCE =
      ConfigFactory.parseResources(ConfigSources.class.getClassLoader(), "reference.conf");

  private ConfigSources() {}

  /** Returns the {@code picket} block, resolved, with no unknown name in it. */
  static Config merge(
      URI uri,
      ClassLoader loader,
      Properties managerProperties,
      Properties systemProperties,
      Map<String, String> environment) {
    if (!REFERENCE.root().containsKey(SettingNames.ROOT)) {
      throw new CacheException(
          "Picket's reference.conf is missing. When you merge jars into one, append their"
              + " reference.conf files to each other");
    }
    try {
      Config all =
          PropertiesSource.of(managerProperties, "the properties given to getCacheManager")
              .withFallback(PropertiesSource.of(systemProperties, "the system properties"))
              .withFallback(PropertiesSource.ofEnvironment(environment))
              .withFallback(SettingsFile.parseUri(uri, loader))
              .withFallback(SettingsFile.parseApplicationConf(loader))
              .withFallback(REFERENCE);
      Config picket = resolveSubstitutions(all, systemProperties);
      SettingNames.checkNames(picket);
      return picket;
    } catch (ConfigException e) {
      throw createRedactedError(e);
    }
  }

  private static Config resolveSubstitutions(Config all, Properties systemProperties) {
    Config picket = all.withOnlyPath(SettingNames.ROOT);
    if (picket.isResolved()) {
      return picket;
    }
    // An unresolved substitution outside the picket block is ignored.
    return ConfigFactory.parseProperties(systemProperties)
        .withoutPath(SettingNames.ROOT)
        .withFallback(all)
        .resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true))
        .withOnlyPath(SettingNames.ROOT)
        .resolve();
  }

  /** Omits the message of {@code e}, which quotes input that may contain a password. */
  private static CacheException createRedactedError(ConfigException e) {
    String where = e.origin() == null ? "" : " at " + e.origin().description();
    String problem =
        switch (e) {
          case ConfigException.UnresolvedSubstitution _ ->
              "a ${...} has no value. Define it, or write ${?...} if it is optional";
          case ConfigException.IO _ -> "the file, or one that it includes, cannot be read";
          default ->
              "not valid HOCON. Check the braces, and put double quotes around URLs, passwords and"
                  + " other text with punctuation";
        };
    return new CacheException("Cannot read the settings" + where + ": " + problem);
  }
}
