package dev.picket.internal.memory;

import dev.picket.internal.util.Clock;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One version of a value in memory. Its deadlines are instants of {@link Clock#now}. */
public class MemoryEntry {
  private static final long INVALID = -1;
  private static final AtomicLongFieldUpdater<MemoryEntry> REFRESH_DEADLINE =
      AtomicLongFieldUpdater.newUpdater(MemoryEntry.class, "refreshDeadline");

  private final Object storedValue;
  private final int weight;
  private final long softDeadline;
  private volatile long hardDeadline;

  /** {@code softDeadline}, a later instant if the refresh is deferred, or {@code INVALID}. */
  private volatile long refreshDeadline;

  /** Set when the entry is added to a tier. */
  @Nullable Node node;

  /**
   * Creates an entry.
   *
   * @param storedValue the value in the form that {@code ValueConverter.toUserValue} takes
   * @param weight the estimated bytes of the key, the value and their metadata
   */
  public MemoryEntry(Object storedValue, int weight, long softDeadline, long hardDeadline) {
    this.storedValue = storedValue;
    this.weight = weight;
    this.softDeadline = softDeadline;
    this.hardDeadline = hardDeadline;
    this.refreshDeadline = softDeadline;
  }

  public final Object getStoredValue() {
    return storedValue;
  }

  /** Returns false for a cached absence. */
  public boolean hasValue() {
    return true;
  }

  public final int getWeight() {
    return weight;
  }

  public final long getSoftDeadline() {
    return softDeadline;
  }

  public final long getHardDeadline() {
    return hardDeadline;
  }

  public final void setHardDeadline(long instant) {
    hardDeadline = instant;
  }

  /** Returns the instant before which a read needs neither a refresh nor an expiry. */
  public final long getFastPathDeadline() {
    return Math.min(refreshDeadline, getHardDeadline());
  }

  /** Whether the hard deadline has passed. Does not read {@code clock} for an eternal entry. */
  public final boolean isExpired(Clock clock) {
    long deadline = getHardDeadline();
    return deadline != Clock.NEVER && clock.now() >= deadline;
  }

  /**
   * Returns true for the one caller that must refresh the entry once its soft deadline has passed.
   * Other reads take the fast path again, up to the instant {@code until}.
   */
  public final boolean tryDeferRefresh(long now, long until) {
    long deadline = refreshDeadline;
    return deadline != INVALID
        && deadline <= now
        && REFRESH_DEADLINE.compareAndSet(this, deadline, until);
  }

  /** Whether {@link #tryDeferRefresh} has succeeded, so that the soft deadline has passed. */
  public final boolean isRefreshDeferred() {
    return refreshDeadline > softDeadline;
  }

  /** Permanently marks the entry invalid, without removing it from its tier. */
  public final void invalidate() {
    refreshDeadline = INVALID;
  }

  public final boolean isInvalidated() {
    return refreshDeadline == INVALID;
  }
}
