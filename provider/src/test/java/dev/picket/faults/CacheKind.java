package dev.picket.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.picket.PicketCache;
import dev.picket.SoftHardExpiryPolicy;
import java.time.Duration;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;

/** The caches under test. Every value that is written is unique. */
enum CacheKind {
  PLAIN,
  /** Like {@link #PLAIN}, and also cleared at random times. */
  CLEARED,
  /** Each key is written once and never removed, so a missing key is a lost write. */
  WRITE_ONCE,
  EXPIRING,
  SLIDING,
  /**
   * Loaded from a system of record that is updated inside invalidations. Values are increasing
   * version numbers.
   */
  SOURCED,
  /** Loaded and never written. */
  LOADED,
  /**
   * As {@link #SOURCED}, but an update of the system of record is followed by {@code
   * invalidateTag}.
   */
  TAGGED,
  /** As {@link #TAGGED}, with {@code shared = false}. */
  TAGGED_UNSHARED,
  /** Each entry has its own {@link #TTL}, which the longer access expiry must not extend. */
  OWN_TTL;

  static final Duration TTL = Duration.ofMillis(400);

  @SuppressWarnings("unchecked")
  PicketCache<Long, Long> createCache(CacheManager manager) {
    var ttl = new javax.cache.expiry.Duration(MILLISECONDS, TTL.toMillis());
    var configuration = new MutableConfiguration<Long, Long>();
    switch (this) {
      case EXPIRING -> configuration.setExpiryPolicyFactory(ModifiedExpiryPolicy.factoryOf(ttl));
      case SLIDING, OWN_TTL ->
          configuration.setExpiryPolicyFactory(
              TouchedExpiryPolicy.factoryOf(new javax.cache.expiry.Duration(MILLISECONDS, 10_000)));
      case SOURCED ->
          configuration.setExpiryPolicyFactory(
              SoftHardExpiryPolicy.factoryOf(Duration.ofSeconds(2), Duration.ofMinutes(1)));
      case PLAIN, CLEARED, WRITE_ONCE, LOADED, TAGGED, TAGGED_UNSHARED -> {}
    }
    return manager.createCache(name(), configuration).unwrap(PicketCache.class);
  }

  /** Returns true if only writes change the entries, so that each key is a read/write register. */
  boolean isRegister() {
    return this == PLAIN || this == CLEARED || this == WRITE_ONCE;
  }
}
