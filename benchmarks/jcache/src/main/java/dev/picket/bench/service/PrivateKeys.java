package dev.picket.bench.service;

import dev.picket.bench.workload.KeyKind;
import dev.picket.bench.workload.Preconditions;
import dev.picket.bench.workload.ValueKind;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;

/** Calls on keys that no other thread uses, and so no other instance holds. Thread-safe. */
final class PrivateKeys {
  private static final int KEYS_PER_WRITER = 1000;

  private final Object value = ValueKind.SMALL.createValue(0);
  private final AtomicInteger nextIndex = new AtomicInteger();

  /** Writes one of the keys that belong to {@code threadIndex}. */
  void putOwnKey(Cache<Object, Object> cache, int threadIndex) {
    int index = ThreadLocalRandom.current().nextInt(KEYS_PER_WRITER);
    cache.put("writer-" + threadIndex + ":" + index, value);
  }

  /** Reads a new key through {@code cache}'s loader. */
  void loadNewKey(Cache<Object, Object> cache) {
    Preconditions.requireHit(cache.get(createNewKey()));
  }

  Object createNewKey() {
    return KeyKind.STRING.createKey(nextIndex.getAndIncrement());
  }
}
