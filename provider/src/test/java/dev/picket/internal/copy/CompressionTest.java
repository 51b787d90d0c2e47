package dev.picket.internal.copy;

import static dev.picket.internal.codec.CodecFixtures.LOADER;
import static dev.picket.internal.codec.CodecFixtures.createConverter;
import static dev.picket.internal.codec.CodecFixtures.createFrame;
import static dev.picket.internal.codec.CodecFixtures.decode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.serial.UndecodableException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {
  private static final String TEXT = "compressible ".repeat(100);
  private static final int LZ4_CHECKSUM_MASK = 0x4C5A3421;

  private final ValueConverter plain = createConverter(LOADER, Object.class);
  private final ValueConverter compressing =
      createConverter(LOADER, Object.class, "defaults.compression=lz4");

  @ParameterizedTest
  @ValueSource(strings = {"plain", "json"})
  void storedRowDecodesWithoutTheSetting(String codec) throws Exception {
    byte[] row;
    try (InputStream in = getClass().getResourceAsStream("/formats/values-lz4.txt")) {
      row =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> line.startsWith(codec + " "))
              .map(line -> HexFormat.of().parseHex(line.substring(codec.length() + 1)))
              .findFirst()
              .orElseThrow();
    }
    assertThat(decode(createConverter(LOADER, Object.class, "value-codec=" + codec), row))
        .isEqualTo(TEXT);
  }

  @Test
  void largeValueShrinksAndUncompressedRowStillDecodes() throws Exception {
    assertThat(compressing.encode(TEXT).length).isLessThan(plain.encode(TEXT).length / 10);
    assertThat(decode(compressing, compressing.encode(TEXT))).isEqualTo(TEXT);
    assertThat(decode(compressing, plain.encode(TEXT))).isEqualTo(TEXT);
  }

  @Test
  void smallOrIncompressibleValueIsUnchanged() {
    byte[] noise = new byte[10_000];
    new Random(18).nextBytes(noise);

    assertThat(compressing.encode("x".repeat(900))).isEqualTo(plain.encode("x".repeat(900)));
    assertThat(compressing.encode(noise)).isEqualTo(plain.encode(noise));
  }

  @Test
  void compressedRowFailsChecksumOfEarlierReleases() {
    byte[] row = compressing.encode(TEXT);
    byte[] payload = Arrays.copyOfRange(row, Integer.BYTES, row.length);

    assertThat(row)
        .isEqualTo(createFrame("", payload, LZ4_CHECKSUM_MASK))
        .isNotEqualTo(createFrame("", payload, 0))
        .isNotEqualTo(createFrame("plain", payload, 0));
  }

  @Test
  void sizeLimitAppliesBeforeCompression() throws Exception {
    byte[] largest = new byte[ValueConverter.MAX_BYTES - plain.encode(new byte[0]).length];

    assertThat(decode(plain, compressing.encode(largest))).isEqualTo(largest);
    assertThatThrownBy(() -> compressing.encode(new byte[largest.length + 1]))
        .isInstanceOf(ValueTooLargeException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 100, 1 << 20, Integer.MAX_VALUE})
  void rowWithWrongLengthIsMiss(int declaredLength) {
    byte[] row = compressing.encode(TEXT);
    byte[] payload = Arrays.copyOfRange(row, Integer.BYTES, row.length);
    ByteBuffer.wrap(payload).putInt(declaredLength);

    assertThatThrownBy(() -> decode(plain, createFrame("", payload, LZ4_CHECKSUM_MASK)))
        .isInstanceOf(UndecodableException.class);
  }

  @Test
  void rowThatExpandsPastSizeLimitIsMiss() {
    byte[] payload = Lz4Block.compress(new byte[ValueConverter.MAX_BYTES + 1], 0);

    assertThatThrownBy(() -> decode(plain, createFrame("", payload, LZ4_CHECKSUM_MASK)))
        .hasMessageContaining("invalid length");
  }
}
