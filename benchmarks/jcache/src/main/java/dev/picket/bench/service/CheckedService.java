package dev.picket.bench.service;

import dev.picket.bench.workload.KeyKind;
import dev.picket.bench.workload.Order;
import dev.picket.bench.workload.Preconditions;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.Cache;

/**
 * The two calls of the read-through service. A read is stale if it returns a version older than one
 * whose update had returned before the read began.
 */
final class CheckedService {
  final LongAdder readCount = new LongAdder();
  final LongAdder staleReadCount = new LongAdder();
  private final VersionedSource source;

  /** For each key, the highest version whose {@link #updateKey} has completed its removal. */
  private final AtomicLongArray completedVersions;

  CheckedService(VersionedSource source) {
    this.source = source;
    completedVersions = new AtomicLongArray(source.keyCount());
  }

  void readKey(Cache<Object, Object> cache, int index) {
    long minimumVersion = completedVersions.get(index);
    var order = (Order) Preconditions.requireHit(cache.get(KeyKind.STRING.createKey(index)));
    readCount.increment();
    if (order.id < minimumVersion) {
      staleReadCount.increment();
    }
  }

  /** Updates the system of record, and then removes the key from {@code cache}. */
  void updateKey(Cache<Object, Object> cache, int index) {
    long version = source.incrementVersion(index);
    cache.remove(KeyKind.STRING.createKey(index));
    completedVersions.accumulateAndGet(index, version, Math::max);
  }
}
