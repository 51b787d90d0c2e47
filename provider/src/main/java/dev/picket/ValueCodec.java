package dev.picket;

import java.io.IOException;
import java.io.OutputStream;

/**
 * Encodes and decodes values, instead of Java serialization.
 *
 * <p>Name the class in {@code picket.caches.NAME.value-codec}, or in {@code picket.value-codec} for
 * all caches. It needs a public constructor without parameters, and one instance serves all
 * threads. The codec also makes the copies of a store-by-value cache, so a mutable value is decoded
 * on every hit.
 */
public interface ValueCodec {
  /** Writes a value. The stream throws once the size limit is exceeded. */
  void encode(Object value, OutputStream out) throws IOException;

  /**
   * Reads what {@link #encode} wrote, perhaps in another release of the application. Any exception
   * makes the entry a miss.
   *
   * @param bytes the encoded value, which the codec may keep or change
   * @param loader the cache manager's class loader
   */
  Object decode(byte[] bytes, ClassLoader loader) throws IOException, ClassNotFoundException;
}
