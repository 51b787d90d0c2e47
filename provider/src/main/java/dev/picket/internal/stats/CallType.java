package dev.picket.internal.stats;

import java.util.Locale;

/** The calls that are timed or traced. A hit in memory is none of them. */
public enum CallType {
  /** A read of a shared cache that memory cannot serve. */
  READ,
  WRITE,
  /** A write that is conditional on a fence, such as that of a loaded value. */
  FILL,
  CLEAR,
  /** A call of the application's loader. It is not traced, since its own clients are. */
  LOAD,
  ACQUIRE_LOAD_LOCK,
  BLOCK_FILLS,
  UNBLOCK_FILLS,
  INVALIDATE_FENCES;

  private final String operationName = name().toLowerCase(Locale.ROOT).replace('_', '-');
  private final String spanName = "picket " + operationName;

  public String getOperationName() {
    return operationName;
  }

  public String getSpanName() {
    return spanName;
  }
}
