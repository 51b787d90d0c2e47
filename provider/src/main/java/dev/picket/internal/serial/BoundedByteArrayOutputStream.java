package dev.picket.internal.serial;

import java.io.OutputStream;
import java.util.Arrays;

/** An unsynchronized byte buffer that rejects any write beyond {@code limit} bytes. */
public final class BoundedByteArrayOutputStream extends OutputStream {
  private final int limit;
  private byte[] bytes = new byte[128];
  private int size;
  private boolean overflowed;

  public BoundedByteArrayOutputStream(int limit) {
    this.limit = limit;
  }

  @Override
  public void write(int b) throws CodecException {
    ensureCapacity(1);
    bytes[size++] = (byte) b;
  }

  @Override
  public void write(byte[] source, int offset, int length) throws CodecException {
    ensureCapacity(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
  }

  public boolean hasOverflowed() {
    return overflowed;
  }

  public int size() {
    return size;
  }

  /** Removes and returns the bytes from index {@code from} to the end. */
  public byte[] removeTail(int from) {
    byte[] tail = Arrays.copyOfRange(bytes, from, size);
    size = from;
    return tail;
  }

  /** Throws if any write was rejected, even if the writer caught that exception. */
  public byte[] toByteArray() throws CodecException {
    ensureCapacity(0);
    return Arrays.copyOf(bytes, size);
  }

  private void ensureCapacity(int length) throws CodecException {
    if (overflowed || length > limit - size) {
      overflowed = true;
      throw new CodecException("its encoded size exceeds the limit of %d bytes".formatted(limit));
    }
    if (length > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, size + length, limit));
    }
  }
}
