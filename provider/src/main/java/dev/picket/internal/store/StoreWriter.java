package dev.picket.internal.store;

import dev.picket.internal.util.LockNesting;
import java.util.List;
import java.util.function.Consumer;

/** The operations of a {@link Store} that change entries. */
public interface StoreWriter {
  /** Copies a user's value, or throws if it cannot be stored. */
  Value createValue(Object value);

  /** Where the partitions of a bulk write run. */
  enum Threads {
    /** One after another, in the caller's thread. */
    CALLER,
    ANY
  }

  /**
   * Passes {@code action} the states of each partition. All run, even if one throws, and one of
   * their exceptions is rethrown.
   */
  default <S extends KeyState> void runByPartition(
      List<S> states, Threads threads, Consumer<List<S>> action) {
    action.accept(states);
  }

  /** Locks one batch of distinct keys of one partition. */
  Transaction lock(List<? extends KeyState> states, Transaction.Intent intent, LockNesting nesting);

  /** Removes every entry, in a time that does not depend on their number. */
  void clear();
}
