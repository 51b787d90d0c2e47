package dev.picket.cli;

import dev.picket.internal.config.Settings;
import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Reflection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * The arguments of {@code getCacheManager} that select the application's namespace.
 *
 * @param shared what they configure
 * @param missingEncoders the configured key encoders that {@code loader} lacks
 */
record ApplicationSettings(
    URI uri,
    ClassLoader loader,
    Properties properties,
    SharedModeSettings shared,
    List<String> missingEncoders) {

  static ApplicationSettings load(
      SettingsOptions options, ClassLoader loader, Map<String, String> environment) {
    URI uri = URI.create("urn:picket:cli");
    var properties = new Properties();
    if (options.file instanceof Path file) {
      if (!Files.exists(file) || Files.isDirectory(file)) {
        throw new CommandException(
            ExitCode.FAILED, "The settings file %s is missing, or is a directory".formatted(file));
      }
      if (FrameworkFile.isSupported(file)) {
        properties.putAll(FrameworkSettings.read(file, options.profiles, environment));
      } else {
        uri = file.toAbsolutePath().toUri();
      }
    }
    if (options.namespace instanceof String namespace) {
      properties.setProperty("picket.namespace", namespace);
    }
    Settings settings = Settings.load(uri, loader, properties);
    if (!(settings.sharedMode() instanceof SharedModeSettings shared)) {
      throw new CommandException(
          ExitCode.FAILED,
          "picket.namespace and picket.redis.url are not set. Pass the application's settings with --config and --profile, or set PICKET_NAMESPACE and PICKET_REDIS_URL");
    }
    replaceMissingCodecs(settings, loader, properties);
    List<String> missingEncoders =
        Lists.filter(settings.keyEncoders(), name -> isMissing(name, loader));
    if (!missingEncoders.isEmpty()) {
      properties.put(
          "picket.key-encoders",
          Lists.filter(settings.keyEncoders(), name -> !isMissing(name, loader)));
    }
    return new ApplicationSettings(uri, loader, properties, shared, missingEncoders);
  }

  /** No command writes a value, so another codec only makes values undecodable here. */
  private static void replaceMissingCodecs(
      Settings settings, ClassLoader loader, Properties properties) {
    Map<String, Optional<String>> codecsByBlock = new HashMap<>();
    codecsByBlock.put("picket", Optional.ofNullable(settings.valueCodec()));
    codecsByBlock.put("picket.defaults", settings.defaults().valueCodec());
    settings
        .caches()
        .forEach((name, cache) -> codecsByBlock.put("picket.caches." + name, cache.valueCodec()));
    codecsByBlock.forEach((block, codec) -> {
      if (codec
          .filter(name -> !name.matches("plain|json") && isMissing(name, loader))
          .isPresent()) {
        properties.remove(
            block.replaceFirst("(?s)^(picket\\.caches\\.)(.*)", "$1\"$2\"") + ".value-codec");
        properties.setProperty(block + ".value-codec", "plain");
      }
    });
  }

  private static boolean isMissing(String className, ClassLoader loader) {
    return Reflection.findClass(className, loader) == null;
  }
}
