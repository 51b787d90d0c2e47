package dev.picket.internal.store;

import dev.picket.EntryReport;
import dev.picket.EntryReport.State;
import dev.picket.EntryReport.Tier;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects the fields of an {@link EntryReport}. */
public final class EntryReportBuilder {
  public static final String INVALIDATING = "An invalidation is open, so no load is stored";

  public static final String NO_LEASE =
      "This instance has no lease, so it validates each read in Redis";

  public final List<String> notes = new ArrayList<>();
  public @Nullable String digest;
  public @Nullable String lockHolder;

  public @Nullable Instant writtenAt;
  public @Nullable String writer;
  public long sizeBytes;
  public List<String> sharers = List.of();
  private List<String> tagNames = List.of();

  public EntryReport buildMiss(State state) {
    return createReport(state, Tier.NONE, null, null);
  }

  public EntryReport build(@Nullable MemoryEntry entry, Tier tier, StoreSpec spec) {
    if (entry == null) {
      return buildMiss(State.ABSENT);
    }
    Clock clock = spec.clock();
    State live = clock.now() < entry.getSoftDeadline() ? State.FRESH : State.PAST_SOFT_TTL;
    State state = entry.isExpired(clock) ? State.EXPIRED : live;
    return build(
        state,
        tier,
        entry.getSoftDeadline(),
        entry.getHardDeadline(),
        EntryMetadata.of(entry),
        spec);
  }

  /** Reports an entry as {@code state}, unless one of its tags makes it a miss. */
  public EntryReport build(
      State state, Tier tier, long softAt, long hardAt, EntryMetadata metadata, StoreSpec spec) {
    tagNames = Lists.map(metadata.tags(), TagVersion::getTag);
    if (inspectTags(metadata.tags(), spec.tags()) instanceof State missState) {
      return buildMiss(missState);
    }
    return createReport(
        state, tier, toWallInstant(softAt, spec.clock()), toWallInstant(hardAt, spec.clock()));
  }

  private EntryReport createReport(
      State state, Tier tier, @Nullable Instant softDeadline, @Nullable Instant hardDeadline) {
    return new EntryReport(
        state,
        tier,
        softDeadline,
        hardDeadline,
        digest,
        lockHolder,
        notes,
        writtenAt,
        writer,
        sizeBytes,
        tagNames,
        sharers);
  }

  /**
   * Adds a note for each tag that is not current. Returns the entry's state if they make it a miss,
   * or else null.
   */
  private @Nullable State inspectTags(List<TagVersion> versions, TagStore tags) {
    State missState = null;
    Function<TagVersion, TagStore.Validity> validity = tags.validate(versions);
    for (TagVersion version : versions) {
      switch (validity.apply(version)) {
        case CURRENT -> {}
        case UNKNOWN -> {
          notes.add("The version of its tag '%s' cannot be read".formatted(version.getTag()));
          missState = missState == null ? State.UNREACHABLE : missState;
        }
        case OUTDATED -> {
          notes.add("Its tag '%s' has been invalidated".formatted(version.getTag()));
          missState = State.ABSENT;
        }
      }
    }
    return missState;
  }

  private static @Nullable Instant toWallInstant(long instant, Clock clock) {
    return instant == Clock.NEVER ? null : Instant.ofEpochMilli(clock.toWallMillis(instant));
  }
}
