package dev.picket.internal.copy;

import dev.picket.internal.serial.CodecException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Factory;

/** A compressed payload: its original length in four bytes, and one LZ4 block. */
final class Lz4Block {
  /** No byte of a block expands to more than this many. */
  private static final int MAX_EXPANSION = 255;

  // The native and Unsafe implementations make Java 25 print warnings.
  private static final LZ4Factory LZ4 = LZ4Factory.safeInstance();

  private Lz4Block() {}

  /** Compresses {@code bytes} from {@code offset} on, into a new array at the same offset. */
  static byte[] compress(byte[] bytes, int offset) {
    var compressor = LZ4.fastCompressor();
    int length = bytes.length - offset;
    int blockOffset = offset + Integer.BYTES;
    byte[] result = new byte[blockOffset + compressor.maxCompressedLength(length)];
    ByteBuffer.wrap(result).putInt(offset, length);
    int blockLength = compressor.compress(bytes, offset, length, result, blockOffset);
    return Arrays.copyOf(result, blockOffset + blockLength);
  }

  /** Decompresses {@code bytes[from, to)}, and allocates at most {@code maxLength} bytes. */
  static byte[] decompress(byte[] bytes, int from, int to, int maxLength) throws CodecException {
    var block = ByteBuffer.wrap(bytes, from, to - from);
    int length = block.getInt();
    if (length < 0 || length > Math.min(maxLength, (long) MAX_EXPANSION * block.remaining())) {
      throw new CodecException(
          "its %d compressed bytes declare an invalid length of %d".formatted(to - from, length));
    }
    byte[] result = new byte[length];
    int actualLength =
        LZ4.safeDecompressor()
            .decompress(bytes, block.position(), block.remaining(), result, 0, length);
    if (actualLength != length) {
      throw new CodecException(
          "it decompresses to %d bytes, not to the declared %d".formatted(actualLength, length));
    }
    return result;
  }
}
