package dev.picket;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when Redis or Scylla is unavailable, or when a wait for a lock times out. Writes throw it;
 * reads fall back to another tier or to a miss. The call may succeed if it is repeated later.
 */
public class CacheUnavailableException extends CacheException {
  private static final long serialVersionUID = 1L;

  public CacheUnavailableException(String message) {
    super(message);
  }

  public CacheUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
