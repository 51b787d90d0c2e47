package dev.picket.internal.store;

import java.time.Duration;

/** The exclusive right to load some keys. It blocks other loads. A write releases it. */
public interface LoadLock extends AutoCloseable {

  /** A key, and the fence under which it was read. */
  record Request(Key key, FillCondition.Fence fence) {}

  /** The result for one request. */
  enum AcquireResult {
    GRANTED,
    /** Another load holds the lock. */
    BUSY,
    /** The fence is no longer valid, so the key must be read again. */
    SUPERSEDED,
    /** Redis did not respond. */
    UNAVAILABLE
  }

  AcquireResult getResult(int requestIndex);

  /** Ends this load, but keeps the keys locked against other loads for {@code duration}. */
  void releaseAfter(Duration duration);

  /** Records that every granted key has been written, so {@link #close} has nothing to unlock. */
  void markConsumed();

  @Override
  void close();
}
