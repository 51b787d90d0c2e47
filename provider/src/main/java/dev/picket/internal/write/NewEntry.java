package dev.picket.internal.write;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Clock;
import java.util.List;

/**
 * An accepted value with its options, whose tags have no versions yet.
 *
 * @param createdAt the instant at which the entry's own TTLs start
 */
public record NewEntry(Value value, EntryOptions options, long createdAt) {
  /** Returns an entry whose own TTLs start now. */
  public static NewEntry of(Value value, EntryOptions options, Clock clock) {
    boolean hasOptions = !requireNonNull(options, "options").equals(EntryOptions.defaults());
    return new NewEntry(value, options, hasOptions ? clock.now() : Clock.PAST);
  }

  public EntryMetadata toMetadata(List<TagVersion> tags) {
    return EntryMetadata.of(options, createdAt, tags);
  }

  /** Whether the entry's own hard TTL has ended. */
  public boolean isExpired(Clock clock) {
    return toMetadata(List.of()).isExpired(clock);
  }
}
