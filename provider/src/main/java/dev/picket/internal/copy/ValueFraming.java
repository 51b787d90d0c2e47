package dev.picket.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.ValueCodec;
import dev.picket.internal.config.Compression;
import dev.picket.internal.json.JsonCodec;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.JavaSerialization;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The bytes of a value in a row: a checksum, the codec's payload, which may be compressed, and an
 * optional {@link WriteStamp}. The checksum includes the codec's name, so that no codec receives
 * the bytes of another.
 */
final class ValueFraming {
  static final int CHECKSUM_BYTES = Integer.BYTES;

  private static final int MIN_COMPRESSED_BYTES = 1024;

  /**
   * Changes the checksum of a compressed payload, which is therefore a miss for a release that
   * cannot decompress it.
   */
  private static final int LZ4_CHECKSUM_MASK = 0x4C5A3421;

  /** The codec name in the checksum of rows that may contain a legacy POJO proxy. */
  private static final byte[] LEGACY_CODEC_NAME = "plain".getBytes(UTF_8);

  private final byte[] codecName;
  private final boolean acceptsLegacyName;
  private final Compression compression;

  /** False for a custom codec, to which an earlier release would pass the stamp as payload. */
  private final boolean acceptsStamp;

  ValueFraming(ValueCodec codec, Compression compression) {
    this.compression = compression;
    acceptsLegacyName = codec instanceof JavaSerialization java && java.pojoDescriptors() != null;
    acceptsStamp = acceptsLegacyName || codec instanceof JsonCodec;
    String name = codec instanceof JsonCodec ? JsonCodec.NAME : codec.getClass().getName();
    codecName = (acceptsLegacyName ? "" : name).getBytes(UTF_8);
  }

  /** Returns the frame of {@code bytes}, which are room for the checksum and then the payload. */
  byte[] createFrame(byte[] bytes) {
    if (compression == Compression.LZ4 && bytes.length - CHECKSUM_BYTES >= MIN_COMPRESSED_BYTES) {
      byte[] compressed = Lz4Block.compress(bytes, CHECKSUM_BYTES);
      // A smaller saving is not worth decompressing on every read.
      if (compressed.length <= bytes.length - bytes.length / 8) {
        return putChecksum(compressed, LZ4_CHECKSUM_MASK);
      }
    }
    return putChecksum(bytes, 0);
  }

  /** Returns a result of {@link #createFrame} with {@code stamp}, if the codec allows one. */
  byte[] appendStamp(byte[] frame, WriteStamp stamp) {
    if (!acceptsStamp) {
      return frame;
    }
    ByteBuffer out = ByteBuffer.allocate(frame.length + WriteStamp.BYTES).put(frame);
    stamp.writeTo(out);
    int mask = out.getInt(0) ^ computeChecksum(codecName, frame, CHECKSUM_BYTES, frame.length);
    return putChecksum(out.array(), mask);
  }

  /** Returns a copy of the payload of the frame {@code bytes[offset, to)}. */
  byte[] extractPayload(byte[] bytes, int offset, int to) throws CodecException {
    int from = offset + CHECKSUM_BYTES;
    if (from <= to) {
      int stored = ByteBuffer.wrap(bytes).getInt(offset);
      int checksum = computeChecksum(codecName, bytes, from, to);
      boolean hasStamp =
          acceptsStamp && WriteStamp.find(ByteBuffer.wrap(bytes, offset, to - offset)) != null;
      int payloadEnd = hasStamp ? to - WriteStamp.BYTES : to;
      if (stored == (checksum ^ LZ4_CHECKSUM_MASK)) {
        return Lz4Block.decompress(
            bytes, from, payloadEnd, ValueConverter.MAX_BYTES - CHECKSUM_BYTES);
      }
      if (stored == checksum
          || (acceptsLegacyName && stored == computeChecksum(LEGACY_CODEC_NAME, bytes, from, to))) {
        // The plain codec ignores a stamp, and an earlier release's payload can end like one.
        return Arrays.copyOfRange(bytes, from, acceptsLegacyName ? to : payloadEnd);
      }
    }
    throw new CodecException(
        "checksum mismatch: the value is corrupt, or another picket.value-codec wrote it");
  }

  private byte[] putChecksum(byte[] frame, int mask) {
    int checksum = computeChecksum(codecName, frame, CHECKSUM_BYTES, frame.length);
    ByteBuffer.wrap(frame).putInt(checksum ^ mask);
    return frame;
  }

  private static int computeChecksum(byte[] codecName, byte[] bytes, int from, int to) {
    var crc = new CRC32C();
    crc.update(codecName);
    crc.update(bytes, from, to - from);
    return (int) crc.getValue();
  }
}
