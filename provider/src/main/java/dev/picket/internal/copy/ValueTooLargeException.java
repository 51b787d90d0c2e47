package dev.picket.internal.copy;

import javax.cache.CacheException;

/** A value's encoded form exceeds {@link ValueConverter#MAX_BYTES}. */
public final class ValueTooLargeException extends CacheException {
  private static final long serialVersionUID = 1L;

  ValueTooLargeException(CacheException rejection) {
    super(rejection.getMessage(), rejection.getCause());
  }
}
