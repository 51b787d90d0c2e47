package dev.picket.internal.config;

import com.typesafe.config.Config;
import java.io.ObjectInputFilter;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * One manager's validated settings.
 *
 * @param maxMemory the memory limit in bytes for all its caches together
 * @param valueCodec the codec of a cache that sets none, or null for the built-in one
 * @param keyEncoders class names
 * @param serialFilter an {@link ObjectInputFilter} pattern to add to the built-in one, or empty
 * @param sharedMode null in local mode
 * @param defaults the settings of a cache that has no block of its own
 * @param caches the settings of each cache that has one, with the defaults filled in
 */
public record Settings(
    long maxMemory,
    @Nullable String valueCodec,
    List<String> keyEncoders,
    String serialFilter,
    @Nullable SharedModeSettings sharedMode,
    CacheSettings defaults,
    Map<String, CacheSettings> caches) {

  public Settings {
    keyEncoders = List.copyOf(keyEncoders);
    caches = Map.copyOf(caches);
  }

  /**
   * Reads the settings of the manager that these arguments of {@code getCacheManager} name.
   *
   * @throws javax.cache.CacheException naming the setting or file that is invalid
   */
  public static Settings load(URI uri, ClassLoader loader, Properties properties) {
    return read(
        ConfigSources.merge(uri, loader, properties, System.getProperties(), System.getenv()));
  }

  static Settings read(Config config) {
    var picket = ConfigReader.ofRoot(config);
    var defaults = picket.getSection("defaults");
    var blocks = picket.getSection("caches");
    var caches = new HashMap<String, CacheSettings>();
    for (String name : blocks.getKeys()) {
      caches.put(name, CacheSettings.read(blocks.getSection(name).withFallback(defaults)));
    }
    return new Settings(
        picket.getBytes("max-memory").orElse(Runtime.getRuntime().maxMemory() / 4),
        picket.getTrimmedString("value-codec"),
        picket.getStringList("key-encoders"),
        readSerialFilter(picket),
        SharedModeSettings.read(picket),
        CacheSettings.read(defaults),
        caches);
  }

  /** Returns {@code picket.defaults}, overlaid with {@code picket.caches.NAME}. */
  public CacheSettings getCacheSettings(String name) {
    return caches.getOrDefault(name, defaults);
  }

  /** Returns whether there is a {@code picket.caches.NAME} block, even an empty one. */
  public boolean declaresCache(String name) {
    return caches.containsKey(name);
  }

  private static String readSerialFilter(ConfigReader picket) {
    String pattern = picket.getTrimmedString("serial-filter");
    if (pattern == null) {
      return "";
    }
    // The JDK parses a space as part of a class name, so "a.*; !b.*" would not reject b.*.
    String compact = pattern.replaceAll("\\s*;\\s*", ";");
    try {
      ObjectInputFilter.Config.createFilter(compact);
    } catch (IllegalArgumentException _) {
      throw picket.createError(
          "serial-filter", "must be an ObjectInputFilter pattern, such as \"com.acme.**;!*\"");
    }
    return compact;
  }
}
