package dev.picket.internal.serial;

import java.io.InputStream;
import java.io.ObjectStreamConstants;

/**
 * A byte array input that can rewind over a back-reference, which {@code ObjectInputStream} never
 * reads ahead of. The locking in {@code ByteArrayInputStream} would slow decoding by a fifth.
 */
final class RewindableInputStream extends InputStream {
  private static final int REFERENCE_LENGTH = 1 + Integer.BYTES;

  private final byte[] bytes;
  private int position;

  RewindableInputStream(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Rewinds over the back-reference that was just read, and returns whether there was one. */
  boolean unreadReference() {
    int start = position - REFERENCE_LENGTH;
    if (start < 0 || bytes[start] != ObjectStreamConstants.TC_REFERENCE) {
      return false;
    }
    position = start;
    return true;
  }

  @Override
  public int read() {
    return position < bytes.length ? bytes[position++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    int count = Math.min(length, available());
    System.arraycopy(bytes, position, target, offset, count);
    position += count;
    return count == 0 && length > 0 ? -1 : count;
  }

  @Override
  public int available() {
    return bytes.length - position;
  }
}
