package dev.picket.internal.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * One cache's settings.
 *
 * @param shared whether the cache is shared if its manager is
 * @param maxMemory the cache's own bound in bytes
 * @param maxEntries the cache's own bound on the count of its values in memory
 * @param softTtl overrides the expiry policy; never above {@code hardTtl}
 * @param hardTtl overrides the expiry policy; {@link #NO_TTL} for {@code none}
 * @param loadWait how long a reader waits for another caller's load
 * @param statistics whether to enable statistics regardless of the cache's configuration
 * @param valueCodec overrides the manager's codec
 * @param compression how large values are written; all are read regardless of it
 */
public record CacheSettings(
    boolean shared,
    OptionalLong maxMemory,
    OptionalInt maxEntries,
    Optional<Duration> softTtl,
    Optional<Duration> hardTtl,
    Duration loadWait,
    boolean statistics,
    Optional<String> valueCodec,
    Compression compression) {

  /** The value of {@code hard-ttl = none}. Converted to a deadline, it saturates at "never". */
  public static final Duration NO_TTL = ChronoUnit.FOREVER.getDuration();

  // Both limits prevent overflow when a duration in nanoseconds is added to an instant.
  private static final Duration MAX_TTL = Duration.ofDays(36_500);
  private static final Duration MAX_LOAD_WAIT = Duration.ofDays(1);

  static CacheSettings read(ConfigReader cache) {
    var soft = cache.getDuration("soft-ttl", MAX_TTL);
    var hard =
        cache.isNone("hard-ttl") ? Optional.of(NO_TTL) : cache.getDuration("hard-ttl", MAX_TTL);
    if (soft.isPresent() && hard.isPresent() && soft.get().compareTo(hard.get()) > 0) {
      throw cache.createError("soft-ttl", "must not be above " + cache.describeSetting("hard-ttl"));
    }
    return new CacheSettings(
        cache.getBoolean("shared"),
        cache.getBytes("max-memory"),
        cache.hasKey("max-entries")
            ? OptionalInt.of(cache.getPositiveInt("max-entries"))
            : OptionalInt.empty(),
        soft,
        hard,
        cache
            .getDuration("load-wait", MAX_LOAD_WAIT)
            .orElseThrow(() -> cache.createError("load-wait", "must be set")),
        cache.getBoolean("statistics"),
        Optional.ofNullable(cache.getTrimmedString("value-codec")),
        cache.getEnum("compression", Compression.class));
  }
}
