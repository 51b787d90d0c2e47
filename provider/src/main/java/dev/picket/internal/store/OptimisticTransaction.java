package dev.picket.internal.store;

/** Writes a batch of keys in one step, with no lock that other instances observe, or not at all. */
public interface OptimisticTransaction extends AutoCloseable {
  /** Sets {@link KeyState#current} for each key. Returns false if the write needs locks. */
  boolean tryRead();

  /**
   * Applies each {@link KeyState#write} if the keys are as they were read. Returns false, having
   * changed nothing, if the write needs locks.
   */
  boolean tryWrite();

  @Override
  void close();
}
