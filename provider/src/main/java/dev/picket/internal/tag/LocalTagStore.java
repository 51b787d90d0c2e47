package dev.picket.internal.tag;

import dev.picket.Invalidation;
import dev.picket.Mark;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.util.ChangeIndex;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.WeakValueMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tags of a local manager. Entries hold their versions strongly and this store only weakly, so
 * a version is never evicted while an entry needs it, and none outlives its entries.
 */
public final class LocalTagStore implements TagStore {
  private final MarkIssuer marks;
  private final Clock clock;
  private final WeakValueMap<String, Version> versions = new WeakValueMap<>();
  private final ChangeIndex changes;

  /** The open invalidations of each tag. The monitor guards this map, and changes to the others. */
  private final Map<String, Set<OpenInvalidation>> openInvalidations = new HashMap<>();

  public LocalTagStore(MarkIssuer marks, Clock clock) {
    this.marks = marks;
    this.clock = clock;
    changes = new ChangeIndex(marks::getLastNumber);
  }

  private static final class Version extends TagVersion {
    volatile boolean outdated;

    Version(String tag, UUID id, MarkIssuer marks) {
      super(tag, id, marks.getLastNumber());
    }

    @Override
    public boolean isFresh(long now, long hardAt) {
      return !outdated;
    }

    @Override
    public boolean isKnownOutdated() {
      return outdated;
    }

    @Override
    public void retainUntil(long hardAt) {
      // The entry's reference retains it.
    }
  }

  @Override
  public boolean usesClock() {
    return false;
  }

  @Override
  public TagVersion resolveVersion(String tag, UUID id) {
    if (versions.get(tag) instanceof Version current && current.getId().equals(id)) {
      return current;
    }
    var version = new Version(tag, id, marks);
    version.outdated = true;
    return version;
  }

  @Override
  public Function<TagVersion, Validity> validate(List<TagVersion> tagVersions) {
    return version -> version.isKnownOutdated() ? Validity.OUTDATED : Validity.CURRENT;
  }

  @Override
  public @Nullable List<TagVersion> findVersions(Set<String> tags, LongSupplier hardAt) {
    List<TagVersion> found = new ArrayList<>(tags.size());
    for (String tag : tags) {
      Version version = versions.get(tag);
      if (version == null || version.outdated) {
        version = createVersion(tag, UUID.randomUUID());
      }
      if (version == null) {
        return null;
      }
      found.add(version);
    }
    return found;
  }

  private synchronized @Nullable Version createVersion(String tag, UUID id) {
    return openInvalidations.containsKey(tag)
        ? null
        : versions.getOrCreate(tag, () -> new Version(tag, id, marks));
  }

  @Override
  public @Nullable List<TagVersion> awaitVersions(Set<String> tags, LongSupplier hardAt) {
    return findVersions(tags, hardAt);
  }

  @Override
  public synchronized boolean isUnchanged(String tag, Mark mark) {
    return changes.getLastChange(tag) < marks.requireIssued(mark).number();
  }

  @Override
  public synchronized void invalidate(Set<String> tags) {
    for (String tag : tags) {
      if (versions.get(tag) instanceof Version version) {
        version.outdated = true;
      }
      versions.remove(tag);
      changes.recordChange(tag);
    }
  }

  @Override
  public synchronized Invalidation beginInvalidation(Set<String> tags) {
    var invalidation = new OpenInvalidation(Set.copyOf(tags));
    tags.forEach(
        tag -> openInvalidations.computeIfAbsent(tag, _ -> new HashSet<>()).add(invalidation));
    invalidate(tags);
    return invalidation;
  }

  @Override
  public synchronized void sweep() {
    long cutoff = clock.now() - FillBlock.MAX_DURATION.toNanos();
    openInvalidations.values().stream()
        .flatMap(Set::stream)
        .filter(invalidation -> invalidation.startedAt <= cutoff)
        .distinct()
        .toList()
        .forEach(OpenInvalidation::close);
  }

  @Override
  public void close() {
    // The versions are freed with the entries.
  }

  private final class OpenInvalidation implements Invalidation {
    private final Set<String> tags;
    private final long startedAt = clock.now();

    OpenInvalidation(Set<String> tags) {
      this.tags = tags;
    }

    /**
     * Also invalidates after {@link #sweep} has ended it, since its transaction may commit later.
     */
    @Override
    public void close() {
      synchronized (LocalTagStore.this) {
        invalidate(tags);
        for (String tag : tags) {
          if (openInvalidations.get(tag) instanceof Set<OpenInvalidation> open
              && open.remove(this)
              && open.isEmpty()) {
            openInvalidations.remove(tag);
          }
        }
      }
    }
  }
}
