package dev.picket.spi;

import dev.picket.Invalidation;
import dev.picket.internal.jcache.TagInvalidator;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.util.Deadline;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The open tag invalidations of one transaction or invocation, in one manager. While a tag's
 * invalidation is open no entry has a current version of it, so the transaction sees its own
 * change. The transaction's monitor guards this object.
 */
final class PendingTags {
  private final TagInvalidator invalidator;
  private final List<Invalidation> invalidations = new ArrayList<>();
  private final Set<String> blockedTags = new HashSet<>();

  /** The tags that other callers can store entries with, because of an outage or of their count. */
  private final Set<String> unblockedTags = new HashSet<>();

  /** The first invalidation ends by itself after this deadline. */
  private final Deadline deadline = Deadline.after(FillBlock.MAX_DURATION);

  PendingTags(TagInvalidator invalidator) {
    this.invalidator = invalidator;
    invalidator.writerCount.incrementAndGet();
  }

  void invalidate(Set<String> tags) {
    Set<String> added = new HashSet<>(tags);
    added.removeIf(tag -> blockedTags.contains(tag) || !unblockedTags.add(tag));
    // Past the limit the removal at completion suffices, since this transaction reads no entry.
    if (!added.isEmpty()
        && blockedTags.size() + added.size() <= PendingWrites.MAX_INVALIDATIONS
        && invalidator.beginInvalidation(added) instanceof Invalidation invalidation) {
      invalidations.add(invalidation);
      blockedTags.addAll(added);
      unblockedTags.removeAll(added);
    }
  }

  boolean contains(String tag) {
    return blockedTags.contains(tag) || unblockedTags.contains(tag);
  }

  /** Whether any entry may be from before this transaction's changes. */
  boolean bypassesCaches() {
    return !unblockedTags.isEmpty() || deadline.isExpired();
  }

  /** Ends every invalidation with a removal, after a commit or a rollback. */
  void complete() {
    invalidations.forEach(invalidation -> PendingWrites.tryWrite("tags", invalidation::close));
    if (!unblockedTags.isEmpty()) {
      PendingWrites.tryWrite("tags", () -> invalidator.invalidate(unblockedTags));
    }
    invalidator.writerCount.decrementAndGet();
  }
}
