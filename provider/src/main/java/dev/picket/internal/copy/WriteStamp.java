package dev.picket.internal.copy;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The time and the instance of a write, as the trailer of a value's frame. Row format 1 has no
 * other room: earlier releases pass the trailer to the plain codec, which stops reading before it.
 *
 * @param wallMillis milliseconds since 1970, on the writer's clock
 */
public record WriteStamp(UUID instanceId, long wallMillis) {
  static final int BYTES = 3 * Long.BYTES + Integer.BYTES;

  /**
   * Its last byte ends no JSON text, no compressed block of either built-in codec, and no UTF-8.
   */
  private static final int MAGIC = 0x505753FF;

  /** Returns the stamp at the end of {@code frame}, or null if it has none. */
  public static @Nullable WriteStamp find(ByteBuffer frame) {
    if (frame.remaining() < ValueFraming.CHECKSUM_BYTES + BYTES
        || frame.getInt(frame.limit() - Integer.BYTES) != MAGIC) {
      return null;
    }
    ByteBuffer in = frame.slice(frame.limit() - BYTES, BYTES);
    return new WriteStamp(new UUID(in.getLong(), in.getLong()), in.getLong());
  }

  void writeTo(ByteBuffer out) {
    out.putLong(instanceId.getMostSignificantBits()).putLong(instanceId.getLeastSignificantBits());
    out.putLong(wallMillis).putInt(MAGIC);
  }
}
