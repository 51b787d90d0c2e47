package dev.picket.bench.service;

import java.util.Random;
import javax.cache.Cache;

/** Measures the hit rate of a cache that is filled after each miss. */
public final class HitRates {
  private static final int KEY_COUNT = 100_000;
  private static final int READ_COUNT = 1_000_000;

  private HitRates() {}

  /** Replays the same Zipf-distributed reads for every cache, and ignores their first half. */
  public static double measureHitRate(Cache<Object, Object> cache) {
    KeySequence keys = KeySequence.createZipf(KEY_COUNT);
    var random = new Random(1);
    int hitCount = 0;
    for (int i = -READ_COUNT; i < READ_COUNT; i++) {
      String key = "key-" + keys.nextIndex(random);
      if (cache.get(key) == null) {
        cache.put(key, key);
      } else if (i >= 0) {
        hitCount++;
      }
    }
    return (double) hitCount / READ_COUNT;
  }
}
