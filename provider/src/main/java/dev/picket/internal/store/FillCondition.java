package dev.picket.internal.store;

/** The condition for storing a value that is loaded after a read: a fence, or why there is none. */
public sealed interface FillCondition {

  /**
   * A version of a key, valid until the key is written, removed or cleared. A value loaded after
   * the fence was issued may be stored, and shared with any reader that has an equal fence.
   */
  non-sealed interface Fence extends FillCondition {}

  /** Why a read returned no fence. */
  enum Unfenced implements FillCondition {
    /** The read mode did not require one. */
    NOT_REQUESTED,
    /** A write is in progress, so a retry can succeed. */
    CHANGING,
    /** An invalidation is open: no fill is stored. */
    BLOCKED,
    /** Redis is down, or out of memory. */
    UNAVAILABLE,
    /** A write of the key has failed, so it is a miss until it is recovered. */
    IN_DOUBT,
    /** The row could not be read, so the entry may exist. */
    UNREACHABLE
  }
}
