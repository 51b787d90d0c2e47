package dev.picket.internal.util;

/** Whether the calling thread already holds a write lock or a load lock. */
public enum LockNesting {
  OUTERMOST,
  NESTED
}
