package dev.picket.internal.store.shared;

import dev.picket.internal.store.LoadLock;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The load locks of one call in several partitions. */
final class CompositeLoadLock implements LoadLock {
  private final Queue<LoadLock> parts = new ConcurrentLinkedQueue<>();
  private final AcquireResult[] results;

  CompositeLoadLock(int requestCount) {
    results = new AcquireResult[requestCount];
  }

  /** Adds the lock of the requests at {@code requestIndexes}. Threads may add concurrently. */
  void addPart(List<Integer> requestIndexes, LoadLock part) {
    parts.add(part);
    for (int i = 0; i < requestIndexes.size(); i++) {
      results[requestIndexes.get(i)] = part.getResult(i);
    }
  }

  @Override
  public AcquireResult getResult(int requestIndex) {
    return results[requestIndex];
  }

  @Override
  public void releaseAfter(Duration duration) {
    parts.forEach(part -> part.releaseAfter(duration));
  }

  @Override
  public void markConsumed() {
    parts.forEach(LoadLock::markConsumed);
  }

  @Override
  public void close() {
    parts.forEach(LoadLock::close);
  }
}
