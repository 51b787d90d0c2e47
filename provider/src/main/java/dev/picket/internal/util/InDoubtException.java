package dev.picket.internal.util;

import dev.picket.CacheUnavailableException;

/** A failed write whose keys are in doubt: they read as misses until their rows are deleted. */
public final class InDoubtException extends CacheUnavailableException {
  private static final long serialVersionUID = 1L;

  private final transient Runnable invalidationWait;

  /** Wraps {@code failure}. {@code invalidationWait} implements {@link #awaitInvalidation}. */
  public InDoubtException(CacheUnavailableException failure, Runnable invalidationWait) {
    super(String.valueOf(failure.getMessage()), failure);
    this.invalidationWait = invalidationWait;
  }

  /**
   * Blocks until no other instance can serve the old entries, or until a timeout. A caller that
   * swallows this exception calls it first.
   */
  public void awaitInvalidation() {
    if (getCause() instanceof InDoubtException earlier) {
      earlier.awaitInvalidation();
    }
    invalidationWait.run();
  }
}
