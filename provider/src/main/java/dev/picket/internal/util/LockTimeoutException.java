package dev.picket.internal.util;

import dev.picket.CacheUnavailableException;

/** Lock acquisition timed out. The servers are available, and nothing was modified. */
public final class LockTimeoutException extends CacheUnavailableException {
  private static final long serialVersionUID = 1L;

  public LockTimeoutException(String message) {
    super(message);
  }
}
