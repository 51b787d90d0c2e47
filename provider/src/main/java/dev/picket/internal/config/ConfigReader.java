package dev.picket.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValueType;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Typed access to one block of settings. An error names the setting and its source. It has no
 * cause, because the messages of Typesafe Config's exceptions contain the value.
 */
record ConfigReader(String path, Config config) {

  static ConfigReader ofRoot(Config config) {
    return new ConfigReader(SettingNames.ROOT, config.getConfig(SettingNames.ROOT));
  }

  ConfigReader getSection(String key) {
    String quoted = ConfigUtil.joinPath(key);
    return new ConfigReader(
        path + "." + quoted, hasKey(quoted) ? config.getConfig(quoted) : ConfigFactory.empty());
  }

  ConfigReader withFallback(ConfigReader defaults) {
    return new ConfigReader(path, config.withFallback(defaults.config));
  }

  /** Returns the keys that are not set to null. */
  Set<String> getKeys() {
    return config.root().keySet().stream()
        .filter(key -> hasKey(ConfigUtil.joinPath(key)))
        .collect(Collectors.toSet());
  }

  boolean hasKey(String key) {
    return config.hasPath(key);
  }

  boolean isNone(String key) {
    return hasKey(key)
        && config.getValue(key).unwrapped() instanceof String text
        && text.strip().equalsIgnoreCase("none");
  }

  /** Returns the untrimmed string, or null if it is unset or empty. */
  @Nullable String getString(String key) {
    String text = hasKey(key) ? readValue(key, "a string", config::getString, _ -> true) : "";
    return text.isEmpty() ? null : text;
  }

  /** Returns the trimmed string, or null if it is unset or blank. */
  @Nullable String getTrimmedString(String key) {
    String text = getString(key);
    return text == null || text.isBlank() ? null : text.strip();
  }

  /** Reads a list, or a comma-separated string. */
  List<String> getStringList(String key) {
    if (!hasKey(key)) {
      return List.of();
    }
    List<String> items =
        config.getValue(key).valueType() == ConfigValueType.STRING
            ? Arrays.asList(config.getString(key).split(",", -1))
            : readValue(
                key, "a list or a comma-separated string", config::getStringList, _ -> true);
    return items.stream().map(String::strip).filter(item -> !item.isEmpty()).toList();
  }

  /** Parses {@code items}, which come from the setting {@code key} and must not be empty. */
  List<ServerAddress> parseAddresses(String key, List<String> items, int defaultPort) {
    var addresses =
        items.stream().flatMap(item -> ServerAddress.parse(item, defaultPort).stream()).toList();
    if (addresses.isEmpty() || addresses.size() < items.size()) {
      throw createError(key, "must give each server as " + ServerAddress.EXPECTED_FORMAT);
    }
    return addresses;
  }

  boolean getBoolean(String key) {
    return readValue(key, "on, off, true or false", config::getBoolean, _ -> true);
  }

  /** Reads the name of a constant of {@code type}, in any case. */
  <E extends Enum<E>> E getEnum(String key, Class<E> type) {
    String names =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> constant.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(" or "));
    return readValue(
        key,
        names,
        k -> Enum.valueOf(type, config.getString(k).strip().toUpperCase(Locale.ROOT)),
        _ -> true);
  }

  int getPositiveInt(String key) {
    // getInt would truncate 2.5 to 2.
    return readValue(
        key, "a positive integer", k -> Integer.valueOf(config.getString(k)), n -> n > 0);
  }

  OptionalLong getBytes(String key) {
    return hasKey(key)
        ? OptionalLong.of(
            readValue(key, "a positive size, such as 64M", config::getBytes, n -> n > 0))
        : OptionalLong.empty();
  }

  Optional<Duration> getDuration(String key, Duration max) {
    if (!hasKey(key)) {
      return Optional.empty();
    }
    // A unit is required: HOCON reads a bare number as milliseconds, where users expect seconds.
    return Optional.of(
        readValue(
            key,
            "a duration with a unit (ms, s, m, h or d), from 1ms to " + max.toDays() + "d",
            config::getDuration,
            duration ->
                duration.toMillis() > 0
                    && duration.compareTo(max) <= 0
                    && config.getString(key).strip().matches(".*\\p{Alpha}")));
  }

  /** Returns the full name of {@code key} and, if it is set, its origin. */
  String describeSetting(String key) {
    String name = path + "." + key;
    return hasKey(key) ? SettingNames.describeSetting(name, config.getValue(key)) : name;
  }

  CacheException createError(String key, String problem) {
    return new CacheException("The setting " + describeSetting(key) + " " + problem);
  }

  private <T> T readValue(
      String key, String expected, Function<String, T> getter, Predicate<T> valid) {
    try {
      T value = getter.apply(key);
      if (valid.test(value)) {
        return value;
      }
    } catch (ConfigException | IllegalArgumentException _) {
      // The same error as for a value that is out of range.
    }
    throw createError(key, "must be " + expected);
  }

  @Override
  public String toString() {
    return path;
  }
}
