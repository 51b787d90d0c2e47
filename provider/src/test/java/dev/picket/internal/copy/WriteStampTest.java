package dev.picket.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.ValueCodec;
import dev.picket.internal.config.Compression;
import dev.picket.internal.serial.ClassFilter;
import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.UndecodableException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteStampTest {
  private static final WriteStamp STAMP = new WriteStamp(new UUID(-1, 2), 1_799_000_000_000L);

  private final ClassResolver classes =
      new ClassResolver(getClass().getClassLoader(), new ClassFilter(""));

  @ParameterizedTest
  @CsvSource({"plain, NONE", "plain, LZ4", "json, NONE", "json, LZ4"})
  void builtInCodecDecodesStampedValue(String codec, Compression compression)
      throws UndecodableException {
    var converter =
        new ValueConverterFactory(classes, codec)
            .getDefaultConverter()
            .withCompression(compression);
    for (String value : List.of("", "abc".repeat(1000))) {
      byte[] unstamped = converter.encode(value);
      byte[] stamped = converter.appendStamp(unstamped, STAMP);

      assertThat(converter.decode(stamped, 0, stamped.length)).isEqualTo(value);
      assertThat(WriteStamp.find(ByteBuffer.wrap(stamped))).isEqualTo(STAMP);
      assertThat(WriteStamp.find(ByteBuffer.wrap(unstamped))).isNull();
    }
  }

  @Test
  void customCodecReceivesExactlyItsOwnBytes() throws UndecodableException {
    var converter = new ValueConverter(new IdentityCodec(), getClass().getClassLoader());
    ByteBuffer endsLikeStamp = ByteBuffer.allocate(WriteStamp.BYTES);
    STAMP.writeTo(endsLikeStamp);
    byte[] encoded = converter.encode(endsLikeStamp.array());

    assertThat(converter.appendStamp(encoded, STAMP)).isEqualTo(encoded);
    assertThat(converter.decode(encoded, 0, encoded.length)).isEqualTo(endsLikeStamp.array());
  }

  private static final class IdentityCodec implements ValueCodec {
    @Override
    public void encode(Object value, OutputStream out) throws IOException {
      out.write((byte[]) value);
    }

    @Override
    public Object decode(byte[] bytes, ClassLoader loader) {
      return bytes;
    }
  }
}
