package dev.picket.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.Codecs;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Values that earlier releases encoded: {@code values-1.txt} by commit f175d48, with its default
 * codec and with {@code plain}, and {@code values-2.txt} by commit e3a9a95.
 */
class StoredValuesTest {
  private final ValueConverter values = CodecFixtures.createCodecs().getValueConverter();

  private static byte[] loadFixture(int version, String name) throws IOException {
    try (InputStream in =
        StoredValuesTest.class.getResourceAsStream("/formats/values-" + version + ".txt")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> line.startsWith(name + " "))
          .map(line -> HexFormat.of().parseHex(line.substring(name.length() + 1)))
          .findFirst()
          .orElseThrow();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "default string",
        "default serializable",
        "default inheritingTransient",
        "plain string",
        "plain serializable",
        "plain record",
        "plain cycle",
        "plain constant",
        "plain inheriting",
        "plain inheritingTransient"
      })
  void decodesCompleteValue(String name) throws Exception {
    Object expected = StoredSamples.createSamples().get(name.substring(name.indexOf(' ') + 1));

    assertThat(new GraphText(CodecFixtures.decode(values, loadFixture(1, name))))
        .hasToString(new GraphText(expected).toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "default inheriting",
        "default withHook",
        "default replaced",
        "plain withHook",
        "plain replaced"
      })
  void rejectsValueThatLostInheritedFields(String name) throws Exception {
    byte[] bytes = loadFixture(1, name);

    assertThatThrownBy(() -> CodecFixtures.decode(values, bytes))
        .isInstanceOf(UndecodableException.class)
        .hasMessageFindingMatch("has changed|may have lost inherited fields");
  }

  /** Identical bytes also let the earlier release read new rows during a rolling upgrade. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "constant",
        "cycle",
        "inheriting",
        "inheritingTransient",
        "record",
        "serializable",
        "string",
        "withHook"
      })
  void currentFormatIsUnchanged(String name) throws Exception {
    Object expected = StoredSamples.createSamples().get(name);
    if (expected instanceof StoredSamples.Inheriting inheriting) {
      inheriting.note = null; // This format omits the transient fields of a Serializable class.
    }
    byte[] bytes = loadFixture(2, name);

    assertThat(new GraphText(CodecFixtures.decode(values, bytes)))
        .hasToString(new GraphText(expected).toString());
    assertThat(values.encode(expected)).isEqualTo(bytes);
  }

  @Test
  void recreatedFieldFormatIsUnchanged() throws Exception {
    byte[] bytes = loadFixture(2, "withLock");
    var decoded = (StoredSamples.WithLock) CodecFixtures.decode(values, bytes);

    assertThat(decoded.lock).isNotNull();
    assertThat(decoded.count).isEqualTo(3);
    assertThat(values.encode(new StoredSamples.WithLock())).isEqualTo(bytes);
  }

  @Test
  void nullResultOfCachedMethodPassesFilterThatRejectsOtherClasses() throws Exception {
    ValueConverter filtered =
        new Codecs(CodecFixtures.LOADER, null, List.of(), "java.base/*;!*").getValueConverter();
    Object decoded = CodecFixtures.decode(filtered, loadFixture(1, "default nullResult"));

    assertThat(decoded).hasToString("RESULT");
    assertThat(filtered.encode(decoded)).isEqualTo(loadFixture(2, "nullResult"));
  }
}
