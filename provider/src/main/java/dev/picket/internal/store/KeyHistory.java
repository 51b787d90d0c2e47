package dev.picket.internal.store;

/** What is known of a key's changes since some instant. A fill is no change. */
public enum KeyHistory {
  UNCHANGED,
  /** A write of that key has completed, or has begun to change it. */
  WRITTEN,
  /** It is locked or blocked, its whole cache was invalidated, or the history is lost. */
  UNKNOWN
}
