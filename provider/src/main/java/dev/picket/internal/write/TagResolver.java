package dev.picket.internal.write;

import dev.picket.EntryOptions;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.TagValidator;
import dev.picket.internal.util.Clock;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Obtains the tag versions under which one cache's new entries are stored. */
public record TagResolver(TagStore tags, ExpiryCalculator expiry, Clock clock) {
  /**
   * Returns the versions for a value that is yet to be read from the system of record, or null if
   * it must not be stored.
   */
  public @Nullable List<TagVersion> findVersions(EntryOptions options) {
    return options.tags().isEmpty()
        ? List.of()
        : tags.findVersions(options.tags(), () -> expiry.estimateHardDeadline(options, clock));
  }

  /**
   * Returns the versions for a value that was read after {@code mark}, or null if a tag may have
   * been invalidated since then.
   */
  public @Nullable List<TagVersion> findVersionsSince(
      EntryOptions options, MarkIssuer.IssuedMark mark) {
    return checkUnchanged(findVersions(options), mark);
  }

  /**
   * Follows the read of {@code versions}, so an invalidation that it misses makes them outdated.
   */
  private @Nullable List<TagVersion> checkUnchanged(
      @Nullable List<TagVersion> versions, MarkIssuer.IssuedMark mark) {
    MarkIssuer.IssuedMark since = mark.getOriginal();
    for (int i = 0; versions != null && i < versions.size(); i++) {
      TagVersion version = versions.get(i);
      if (!version.isOlderThan(since.number()) && !tags.isUnchanged(version.getTag(), since)) {
        return null;
      }
    }
    return versions;
  }

  /** Whether all {@code versions} are current at some instant during this call. */
  public boolean areCurrent(List<TagVersion> versions) {
    return versions.isEmpty() || new TagValidator(tags).areCurrent(versions);
  }

  /**
   * Returns the metadata for a write by the application.
   *
   * @param mark taken before the value was read, if that is known
   * @throws dev.picket.CacheUnavailableException in an outage
   */
  EntryMetadata resolveForWrite(NewEntry entry, MarkIssuer.@Nullable IssuedMark mark) {
    EntryOptions options = entry.options();
    if (options.tags().isEmpty()) {
      return entry.toMetadata(List.of());
    }
    List<TagVersion> versions =
        tags.awaitVersions(options.tags(), () -> expiry.estimateHardDeadline(options, clock));
    versions = mark == null ? versions : checkUnchanged(versions, mark);
    // During an invalidation the write still replaces the old entry, with one that is outdated.
    return entry.toMetadata(
        versions != null
            ? versions
            : options.tags().stream()
                .map(tag -> tags.resolveVersion(tag, UUID.randomUUID()))
                .toList());
  }
}
