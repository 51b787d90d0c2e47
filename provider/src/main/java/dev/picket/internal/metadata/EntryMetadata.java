package dev.picket.internal.metadata;

import dev.picket.EntryOptions;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What an entry has from its {@link EntryOptions}: its own TTLs, and the versions of its tags.
 *
 * @param softTtl null if the cache's applies, as is {@code hardTtl}
 */
public record EntryMetadata(@Nullable Ttl softTtl, @Nullable Ttl hardTtl, List<TagVersion> tags) {
  public static final EntryMetadata NONE = new EntryMetadata(null, null, List.of());

  // This record, its list and its TTLs, and each element of the list.
  private static final int OVERHEAD_BYTES = 104;
  private static final int TAG_BYTES = 4;

  /** A TTL, and the instant of the instance's clock at which it ends. */
  public record Ttl(long nanos, long deadline) {
    public static Ttl of(long nanos, long startAt) {
      return new Ttl(nanos, Clock.addSaturated(startAt, nanos));
    }

    static Ttl of(Duration duration, long startAt) {
      return of(Math.max(0, TimeUnit.NANOSECONDS.convert(duration)), startAt);
    }
  }

  /** Returns the metadata of an entry whose TTLs start at {@code startAt}. */
  public static EntryMetadata of(EntryOptions options, long startAt, List<TagVersion> tags) {
    return options.equals(EntryOptions.defaults())
        ? NONE
        : new EntryMetadata(
            options.softTtl().map(ttl -> Ttl.of(ttl, startAt)).orElse(null),
            options.hardTtl().map(ttl -> Ttl.of(ttl, startAt)).orElse(null),
            List.copyOf(tags));
  }

  public static EntryMetadata of(@Nullable MemoryEntry entry) {
    return entry instanceof EntryWithMetadata known ? known.getMetadata() : NONE;
  }

  /** Returns a copy with the same tags, whose TTLs start again at {@code startAt}. */
  public EntryMetadata restartAt(long startAt) {
    return softTtl == null && hardTtl == null
        ? this
        : new EntryMetadata(
            softTtl == null ? null : Ttl.of(softTtl.nanos, startAt),
            hardTtl == null ? null : Ttl.of(hardTtl.nanos, startAt),
            tags);
  }

  /** Whether the entry's own hard TTL has ended. */
  public boolean isExpired(Clock clock) {
    return hardTtl != null && clock.now() >= hardTtl.deadline;
  }

  public boolean isEmpty() {
    return softTtl == null && hardTtl == null && tags.isEmpty();
  }

  /** Keeps the tags' versions from expiring before {@code hardAt}. */
  public void retainTagsUntil(long hardAt) {
    for (int i = 0; i < tags.size(); i++) {
      tags.get(i).retainUntil(hardAt);
    }
  }

  /** Estimates the heap bytes that this adds to the entry of {@code key}. */
  public int weigh(Object key) {
    int bytes = isEmpty() ? 0 : OVERHEAD_BYTES;
    for (int i = 0; i < tags.size(); i++) {
      bytes += TAG_BYTES + tags.get(i).weighFor(key);
    }
    return bytes;
  }
}
