package dev.picket.internal.store;

import java.util.List;

/**
 * Holds the locks on a batch of keys. A call that cannot be confirmed throws, and the keys then
 * read as misses.
 */
public interface Transaction extends AutoCloseable {

  /** What a write will do, as far as is known before its keys are locked. */
  enum Intent {
    /** The current entries determine whether anything changes. */
    DECIDE,
    /** As {@link #DECIDE}, but only absent keys change, so a failure removes no entry. */
    INSERT,
    /** Every key will change. */
    OVERWRITE,
    /** Keys with valid fences will change. A failure only skips the fill. */
    FILL,
    /** As {@link #FILL}, but it counts as a change for marks. */
    REPLACE,
    /** As {@link #DECIDE}, for maintenance. It may skip keys that another call has locked. */
    MAINTENANCE;

    /** Whether a failure of the write must invalidate its keys. */
    public boolean requiresCompletion() {
      return this == DECIDE || this == OVERWRITE;
    }
  }

  /** Sets {@link KeyState#current} for each key. */
  void read();

  /** Applies each {@link KeyState#write}. A {@link Distributed} one may do so when it confirms. */
  void write();

  /** Releases the locks that are still held. */
  @Override
  void close();

  /** A transaction of a {@link DistributedStore}. */
  interface Distributed extends Transaction {
    boolean hasRemoteListeners();

    /** Precedes {@link #write}: blocks until no instance can serve a key that has a write. */
    void revoke();

    /**
     * Follows {@link #write}: blocks until a listener can read the new entries, and other
     * instances' earlier events for these keys are queued on this one.
     */
    void prepareToQueueEvents();

    /** Follows {@link #write}: unlocks, and publishes {@code events} to remote listeners. */
    void confirm(List<ChangeEvent> events);
  }
}
