package dev.picket.internal.copy;

import dev.picket.internal.memory.HeapSizes;
import java.util.concurrent.Callable;
import javax.cache.CacheException;

/**
 * The immutable stored form of a mutable value. It is a class, not an interface, so that the {@code
 * instanceof} test on every hit is one comparison.
 */
abstract class ValueSnapshot {
  final int weight;

  ValueSnapshot(long weight) {
    this.weight = HeapSizes.saturate(weight);
  }

  /** Returns a snapshot whose copies {@code decoder} creates from serialized bytes. */
  static ValueSnapshot ofDecoder(long weight, Callable<Object> decoder) {
    return new ValueSnapshot(weight) {
      @Override
      Object newCopy() {
        try {
          return decoder.call();
        } catch (RuntimeException e) {
          throw e;
        } catch (Exception | StackOverflowError e) {
          throw createCopyFailure(e);
        }
      }
    };
  }

  /** Returns a copy that shares no mutable object with any other copy. */
  abstract Object newCopy();

  static CacheException createCopyFailure(Throwable cause) {
    return new CacheException("Cannot copy a cached value: " + cause, cause);
  }
}
