package dev.picket.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheException;

/** The names of all settings, and the check that no other name is used. */
final class SettingNames {
  static final String ROOT = "picket";

  /** The settings that have an environment variable. */
  static final List<String> CONNECTION =
      List.of(
          "namespace",
          "redis.url",
          "redis.partitions",
          "redis.password",
          "redis.password-file",
          "redis.credentials-supplier",
          "redis.sentinel-password",
          "redis.sentinel-password-file",
          "redis.sentinel-credentials-supplier",
          "redis.tls.trust-store",
          "redis.tls.trust-store-password",
          "redis.tls.key-store",
          "redis.tls.key-store-password",
          "scylla.contact-points",
          "scylla.local-datacenter",
          "scylla.keyspace",
          "scylla.replication-factor",
          "scylla.username",
          "scylla.password",
          "scylla.tls.enabled",
          "scylla.tls.trust-store",
          "scylla.tls.trust-store-password",
          "scylla.tls.key-store",
          "scylla.tls.key-store-password");

  /** The manager's other settings. */
  static final List<String> MANAGER =
      List.of(
          "leases",
          "directory-size",
          "row-cache-size",
          "max-memory",
          "value-codec",
          "key-encoders",
          "serial-filter",
          "scylla.driver");

  /** The settings under {@code defaults} and {@code caches.NAME}. */
  static final List<String> CACHE =
      List.of(
          "shared",
          "max-memory",
          "max-entries",
          "soft-ttl",
          "hard-ttl",
          "load-wait",
          "statistics",
          "value-codec",
          "compression");

  private static final List<String> ALL =
      Stream.of(CONNECTION.stream(), MANAGER.stream(), CACHE.stream().map("defaults."::concat))
          .flatMap(names -> names)
          .map((ROOT + ".")::concat)
          .toList();

  private static final String CACHES = ROOT + ".caches";

  /** Other caches' names for a TTL and for an entry count, in lower case and without dashes. */
  private static final Pattern FOREIGN_TTL =
      Pattern.compile(
          "(default|entry|max)?ttl(s|ms|seconds)?|timetolive.*|expir.*|lifespan|maxage");

  private static final Pattern FOREIGN_SIZE =
      Pattern.compile("(max|maximum)?(entries|size|count|elements|items|capacity).*|heap");

  private static final int MAX_MISSPELLING_DISTANCE = 2;

  private SettingNames() {}

  /** Returns the environment variable of one of {@link #CONNECTION}. */
  static String toEnvironmentVariable(String setting) {
    return (ROOT + "_" + setting).toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  static String describeSetting(String name, ConfigValue value) {
    return name + " (from " + value.origin().description() + ")";
  }

  /** Rejects an unknown name under {@code picket}, and a value where a block is expected. */
  static void checkNames(Config config) {
    config.withOnlyPath(ROOT).root().forEach((key, value) -> checkNames(key, value, ALL));
  }

  private static void checkNames(String path, ConfigValue value, List<String> validNames) {
    if (validNames.contains(path) && !path.equals(ROOT + ".scylla.driver")) {
      return;
    }
    if (path.equals(CACHES)) {
      getChildren(path, value).forEach(SettingNames::checkCache);
    } else if (validNames.contains(path)) {
      var _ = getChildren(path, value);
    } else if (validNames.stream().anyMatch(name -> name.startsWith(path + "."))) {
      getChildren(path, value)
          .forEach((child, childValue) -> checkNames(child, childValue, validNames));
    } else {
      throw createUnknownSettingError(path, value, validNames);
    }
  }

  private static void checkCache(String path, ConfigValue block) {
    var validNames = CACHE.stream().map((path + ".")::concat).toList();
    getChildren(path, block)
        .forEach((child, value) -> {
          if (value instanceof ConfigObject && !validNames.contains(child)) {
            throw new CacheException(
                "Unknown setting %s. Quote a cache name with dots: caches.\"com.acme.Order\""
                    .formatted(describeSetting(child, value)));
          }
          checkNames(child, value, validNames);
        });
  }

  /** Returns a block's members by their full paths. */
  private static Map<String, ConfigValue> getChildren(String path, ConfigValue value) {
    if (value instanceof ConfigObject block) {
      return block.entrySet().stream()
          .collect(
              Collectors.toMap(
                  member -> path + "." + ConfigUtil.joinPath(member.getKey()),
                  Map.Entry::getValue));
    }
    if (value.valueType() == ConfigValueType.NULL && !path.equals(ROOT)) {
      return Map.of();
    }
    throw new CacheException(
        "The setting "
            + describeSetting(path, value)
            + " must be a block of settings, not a value");
  }

  private static CacheException createUnknownSettingError(
      String path, ConfigValue value, List<String> validNames) {
    if (value instanceof ConfigObject block && !block.isEmpty()) {
      var member = getChildren(path, block).entrySet().iterator().next();
      return createUnknownSettingError(member.getKey(), member.getValue(), validNames);
    }
    var segments = ConfigUtil.splitPath(path);
    return new CacheException(
        "Unknown setting %s. %s"
            .formatted(describeSetting(path, value), getAdvice(segments, validNames)));
  }

  private static String getAdvice(List<String> segments, List<String> validNames) {
    String path = ConfigUtil.joinPath(segments);
    // In picket.cache.feed.soft-ttl, the nearest name has the user's cache name in it.
    String cacheBlock =
        segments.size() == 4
            ? ConfigUtil.joinPath(ROOT, "caches", segments.get(2))
            : ROOT + ".defaults";
    String last = segments.getLast();
    String compact = last.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    if (FOREIGN_TTL.matcher(compact).matches()) {
      return "The age at which an entry expires is %s.hard-ttl, such as 10m".formatted(cacheBlock);
    }
    if (FOREIGN_SIZE.matcher(compact).matches()) {
      return "A cache's bounds are %s.max-entries, a count, and max-memory, a size such as 64M"
          .formatted(cacheBlock);
    }
    // The same name in another block ranks above any other spelling.
    String nearest =
        Stream.concat(validNames.stream(), CACHE.stream().map((cacheBlock + ".")::concat))
            .min(
                Comparator.comparing((String name) -> !name.endsWith("." + last))
                    .thenComparingInt(name -> computeEditDistance(path, name)))
            .orElseThrow();
    // Beyond MAX_MISSPELLING_DISTANCE, the nearest cache setting has another meaning.
    String nearestLast = nearest.substring(nearest.lastIndexOf('.') + 1);
    return CACHE.contains(nearestLast)
            && computeEditDistance(compact, nearestLast.replace("-", "")) > MAX_MISSPELLING_DISTANCE
        ? "The settings of a cache are " + String.join(", ", CACHE)
        : "The nearest name is " + nearest;
  }

  private static int computeEditDistance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < b.length(); j++) {
        int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
