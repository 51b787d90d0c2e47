package dev.picket.internal.store;

/** A user's value that a store has accepted: every check that could reject it has run. */
public interface Value {
  /** Returns the form in which memory holds the value. */
  Object storedValue();
}
