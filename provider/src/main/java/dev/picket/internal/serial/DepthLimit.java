package dev.picket.internal.serial;

/** The maximum depth of a value, low enough to decode on a thread with the default stack size. */
public final class DepthLimit {
  public static final int MAX_DEPTH = 512;

  public static final String MESSAGE =
      "its object graph exceeds the maximum depth of %d; store long chains in a list"
          .formatted(MAX_DEPTH);

  private DepthLimit() {}

  static void check(long depth) throws CodecException {
    if (depth > MAX_DEPTH) {
      throw new CodecException(MESSAGE);
    }
  }
}
