package dev.picket.internal.jcache;

import dev.picket.Invalidation;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.util.InDoubtException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Invalidates a manager's tags for the framework modules, whose calls no outage may fail. */
public final class TagInvalidator {
  /** The transactions and invocations with pending tags. At zero, a hit skips looking them up. */
  public final AtomicInteger writerCount = new AtomicInteger();

  private final TagStore tags;
  private volatile boolean closed;

  TagInvalidator(TagStore tags) {
    this.tags = tags;
  }

  /** In an outage it returns once no instance can serve an entry with one of {@code names}. */
  public void invalidate(Set<String> names) {
    runAndAwait(() -> tags.invalidate(names));
  }

  /**
   * Begins an invalidation, whose close is as {@link #invalidate}. In an outage it returns null
   * without waiting, since the caller may hold database locks.
   */
  public @Nullable Invalidation beginInvalidation(Set<String> names) {
    checkOpen();
    try {
      Invalidation invalidation = tags.beginInvalidation(names);
      return () -> runAndAwait(invalidation::close);
    } catch (InDoubtException _) {
      return null;
    }
  }

  private void runAndAwait(Runnable removal) {
    checkOpen();
    try {
      removal.run();
    } catch (InDoubtException e) {
      InvalidationWaits.awaitInvalidation(e);
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The cache manager is closed");
    }
  }

  void close() {
    closed = true;
  }
}
