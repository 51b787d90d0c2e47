package dev.picket.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.OptionalInt;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The settings of shared mode.
 *
 * @param namespace well-formed text of at most 256 characters, not blank
 * @param leases whether a memory hit under a lease skips the fence check
 * @param directorySize the number of new keys after which the sharer directory begins a generation
 * @param rowCacheBytes the bound of the row cache in Redis, or 0 for none
 * @param partitionCount a power of two, or empty for the default
 * @param scylla null if rows are stored in Redis
 */
public record SharedModeSettings(
    String namespace,
    boolean leases,
    int directorySize,
    long rowCacheBytes,
    OptionalInt partitionCount,
    RedisSettings redis,
    @Nullable ScyllaSettings scylla) {

  private static final int MAX_NAMESPACE_LENGTH = 256;
  private static final int MAX_PARTITION_COUNT = 256;

  /** Returns null in local mode. */
  static @Nullable SharedModeSettings read(ConfigReader picket) {
    var redis = picket.getSection("redis");
    var scylla = picket.getSection("scylla");
    boolean leases = picket.getBoolean("leases");

    var present = new ArrayList<String>();
    var missing = new ArrayList<String>();
    (picket.hasKey("namespace") ? present : missing).add(picket.describeSetting("namespace"));
    (redis.hasKey("url") ? present : missing).add(redis.describeSetting("url"));
    boolean usesScylla = scylla.hasKey("contact-points");
    if (usesScylla) {
      present.add(scylla.describeSetting("contact-points"));
    }
    if (present.isEmpty()) {
      return null;
    }
    if (!missing.isEmpty()) {
      throw new CacheException(
          "Shared mode needs %s as well as %s. Set both picket.namespace and picket.redis.url, or none of these for local mode"
              .formatted(String.join(" and ", missing), String.join(" and ", present)));
    }
    return new SharedModeSettings(
        readNamespace(picket),
        leases,
        picket.getPositiveInt("directory-size"),
        picket.isNone("row-cache-size") ? 0 : picket.getBytes("row-cache-size").orElse(0),
        readPartitionCount(redis),
        RedisSettings.read(redis),
        usesScylla ? ScyllaSettings.read(scylla) : null);
  }

  private static OptionalInt readPartitionCount(ConfigReader redis) {
    if (!redis.hasKey("partitions")) {
      return OptionalInt.empty();
    }
    int count = redis.getPositiveInt("partitions");
    if (count > MAX_PARTITION_COUNT || Integer.bitCount(count) != 1) {
      throw redis.createError(
          "partitions", "must be a power of two from 1 to " + MAX_PARTITION_COUNT);
    }
    return OptionalInt.of(count);
  }

  private static String readNamespace(ConfigReader picket) {
    String namespace = picket.getString("namespace");
    if (namespace == null
        || namespace.isBlank()
        || namespace.codePoints().count() > MAX_NAMESPACE_LENGTH) {
      throw picket.createError(
          "namespace", "must be 1 to " + MAX_NAMESPACE_LENGTH + " characters, and not blank");
    }
    // All unpaired surrogates encode as '?', so two namespaces would collide.
    if (!UTF_8.newEncoder().canEncode(namespace)) {
      throw picket.createError(
          "namespace", "must be well-formed text: it has an unpaired surrogate");
    }
    return namespace;
  }
}
