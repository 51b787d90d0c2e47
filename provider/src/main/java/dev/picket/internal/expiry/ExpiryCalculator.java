package dev.picket.internal.expiry;

import dev.picket.EntryOptions;
import dev.picket.SoftHardExpiryPolicy;
import dev.picket.internal.config.CacheSettings;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.EntryMetadata.Ttl;
import dev.picket.internal.store.ExpiringStore;
import dev.picket.internal.store.Value;
import dev.picket.internal.store.Write;
import dev.picket.internal.util.Clock;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;

/** Maps a cache's {@link ExpiryPolicy} and TTL settings onto soft and hard deadlines. */
public final class ExpiryCalculator {
  private static final System.Logger LOG = System.getLogger(ExpiryCalculator.class.getName());

  private final String cacheName;
  private final ExpiryPolicy policy;
  private final long explicitSoftNanos;
  private final boolean accessExpiry;
  private final boolean ignoresOldEntry;
  private volatile boolean warned;

  public ExpiryCalculator(String cacheName, ExpiryPolicy configured, CacheSettings settings) {
    this.cacheName = cacheName;
    var hardTtl = settings.hardTtl().orElse(null);
    policy = hardTtl == null ? configured : new SoftHardExpiryPolicy(hardTtl, hardTtl);
    var policySoftTtl = configured instanceof SoftHardExpiryPolicy ttls ? ttls.soft() : null;
    var softTtl = settings.softTtl().orElse(policySoftTtl);
    explicitSoftNanos = softTtl == null ? Clock.NEVER : TimeUnit.NANOSECONDS.convert(softTtl);
    // These classes are final, so their behaviour is known without a call.
    boolean restartsOnWrite =
        policy instanceof EternalExpiryPolicy
            || policy instanceof ModifiedExpiryPolicy
            || policy instanceof SoftHardExpiryPolicy;
    accessExpiry = !restartsOnWrite && !(policy instanceof CreatedExpiryPolicy);
    ignoresOldEntry =
        (restartsOnWrite || policy instanceof TouchedExpiryPolicy)
            && toNanos(queryPolicy(ExpiryPolicy::getExpiryForCreation)) != 0;
  }

  /** Whether a read may move a deadline. */
  public boolean hasAccessExpiry() {
    return accessExpiry;
  }

  /** Whether a put gets the same deadlines with and without an existing entry. */
  public boolean ignoresOldEntry() {
    return ignoresOldEntry;
  }

  /** Whether the soft TTL of {@code entry} is its own or the cache's, and not the default. */
  public boolean hasExplicitSoftTtl(MemoryEntry entry) {
    return explicitSoftNanos != Clock.NEVER || EntryMetadata.of(entry).softTtl() != null;
  }

  /** Returns the hard deadline of an entry with {@code options} that is created now. */
  public long estimateHardDeadline(EntryOptions options, Clock clock) {
    long now = clock.now();
    return EntryMetadata.of(options, now, List.of()).hardTtl() instanceof Ttl own
        ? own.deadline()
        : Clock.addSaturated(now, toNanos(queryPolicy(ExpiryPolicy::getExpiryForCreation)));
  }

  /** Computes a put's deadlines. A creation (null {@code replaced}) with a zero TTL is a delete. */
  public Write planPut(
      Value value, EntryMetadata metadata, @Nullable MemoryEntry replaced, Clock clock) {
    long now;
    long hardAt;
    MemoryEntry hardAtSource = null;
    if (metadata.hardTtl() instanceof Ttl own) {
      now = clock.now();
      hardAt = own.deadline();
    } else {
      // The replaced entry's own TTL ends with it, so the policy sees a creation.
      boolean isUpdate = replaced != null && EntryMetadata.of(replaced).hardTtl() == null;
      Duration ttl =
          isUpdate
              ? queryPolicy(ExpiryPolicy::getExpiryForUpdate)
              : queryPolicy(ExpiryPolicy::getExpiryForCreation);
      long nanos = toNanos(ttl);
      now = nanos != Clock.NEVER || explicitSoftNanos != Clock.NEVER ? clock.now() : Clock.PAST;
      hardAtSource = isUpdate && ttl == null ? replaced : null;
      hardAt =
          hardAtSource != null ? hardAtSource.getHardDeadline() : Clock.addSaturated(now, nanos);
    }
    if (hardAt <= now) {
      // A hit reads the clock before the entry, so it could still see hardAt > now.
      return replaced == null
          ? Write.Delete.INSTANCE
          : new Write.Put(value, Clock.PAST, hardAt, hardAtSource, metadata);
    }
    long softAt =
        metadata.softTtl() instanceof Ttl own
            ? own.deadline()
            : Clock.addSaturated(now, explicitSoftNanos);
    metadata.retainTagsUntil(hardAt);
    return new Write.Put(value, softAt, hardAt, hardAtSource, metadata);
  }

  /** As {@link #planPut}. The default soft deadline is at four fifths of the hard TTL. */
  public Write planLoad(
      Value value, EntryMetadata metadata, @Nullable MemoryEntry replaced, Clock clock) {
    Clock fixed = clock.toFixedClock();
    Write write = planPut(value, metadata, replaced, fixed);
    if (write instanceof Write.Put put
        && put.softAt() == Clock.NEVER
        && put.hardAt() != Clock.NEVER
        && metadata.softTtl() == null) {
      long softAt = fixed.now() + (put.hardAt() - fixed.now()) / 5 * 4;
      return new Write.Put(value, softAt, put.hardAt(), put.hardAtSource(), metadata);
    }
    return write;
  }

  /** Applies the policy's expiry for an access to {@code entry} at the time of {@code clock}. */
  public void recordAccess(ExpiringStore store, MemoryEntry entry, Clock clock) {
    if (findAccessTtl(entry) instanceof Duration ttl) {
      store.recordAccess(entry, clock.now(), toNanos(ttl));
      EntryMetadata.of(entry).retainTagsUntil(entry.getHardDeadline());
    }
  }

  /** As {@link #recordAccess}, but changes nothing and returns false if that would block. */
  public boolean tryRecordAccess(ExpiringStore store, MemoryEntry entry, Clock clock) {
    if (findAccessTtl(entry) instanceof Duration ttl) {
      if (!store.tryRecordAccess(entry, clock.now(), toNanos(ttl))) {
        return false;
      }
      EntryMetadata.of(entry).retainTagsUntil(entry.getHardDeadline());
    }
    return true;
  }

  /** Returns null if an access leaves the deadline unchanged, as it does an entry's own. */
  private @Nullable Duration findAccessTtl(MemoryEntry entry) {
    return accessExpiry && EntryMetadata.of(entry).hardTtl() == null
        ? queryPolicy(ExpiryPolicy::getExpiryForAccess)
        : null;
  }

  private static long toNanos(@Nullable Duration ttl) {
    return ttl == null || ttl.isEternal()
        ? Clock.NEVER
        : ttl.getTimeUnit().toNanos(ttl.getDurationAmount());
  }

  private @Nullable Duration queryPolicy(Function<ExpiryPolicy, @Nullable Duration> query) {
    try {
      return query.apply(policy);
    } catch (RuntimeException e) {
      LOG.log(
          warned ? Level.DEBUG : Level.WARNING,
          "The ExpiryPolicy of cache '%s' threw, so it sets no deadline".formatted(cacheName),
          e);
      warned = true;
      return null;
    }
  }
}
