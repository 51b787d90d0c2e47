package dev.picket;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A diagnostic report of one key's state. See {@link PicketCache#inspect}.
 *
 * @param softDeadline null if there is none, as is {@code hardDeadline}
 * @param digest the key's name in Redis, in base64url; null in a local cache
 * @param lockHolder the instance that is writing the key or clearing its cache, if any
 * @param notes other conditions that affect the key, such as a load or an open invalidation
 * @param writtenAt when the value was written; null in a local cache, or if no row was read
 * @param writer the ID of the instance that wrote the value; null if {@code writtenAt} is, and for
 *     a row of a custom codec or of a release before 0.2.0
 * @param sizeBytes the size of the row's key and entry, or in a local cache the entry's estimated
 *     memory; 0 if there is none
 * @param tags the entry's tags, including those that have been invalidated
 * @param sharers the IDs of the instances that may have the key in memory
 */
public record EntryReport(
    State state,
    Tier tier,
    @Nullable Instant softDeadline,
    @Nullable Instant hardDeadline,
    @Nullable String digest,
    @Nullable String lockHolder,
    List<String> notes,
    @Nullable Instant writtenAt,
    @Nullable String writer,
    long sizeBytes,
    List<String> tags,
    List<String> sharers) {
  /** The state of the entry. {@code FRESH} and {@code PAST_SOFT_TTL} are hits. */
  public enum State {
    FRESH,
    /** Served until a refresh replaces it. */
    PAST_SOFT_TTL,
    EXPIRED,
    /** Never written, removed, invalidated, swept after expiry, or evicted from a local cache. */
    ABSENT,
    /** The row is corrupt, rejected by the filter, or of classes that have changed. */
    UNDECODABLE,
    /** A write could not be confirmed, so the key is about to be removed. */
    IN_DOUBT,
    /** The entry is not in memory, and the server that has its row is unavailable. */
    UNREACHABLE
  }

  /** The nearest tier that has the entry. */
  public enum Tier {
    MEMORY,
    SCYLLA,
    NONE,
    /** The rows of a namespace that uses Redis alone. */
    REDIS
  }

  public EntryReport {
    notes = List.copyOf(notes);
    tags = List.copyOf(tags);
    sharers = List.copyOf(sharers);
  }
}
