package dev.picket.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.codec.CodecFixtures;
import java.io.InputStream;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Keys that commit f175d48 encoded correctly keep their digests, and their stored forms still
 * match. The fixture is that commit's output, and must never be regenerated with later code. Each
 * line has, separated by tabs, a label from {@link #createKeysByLabel}, the digest, and the stored
 * form.
 */
class StoredKeysFixtureTest {
  /** New samples go at the end of their list, so that the labels of the others stay. */
  static Map<String, Object> createKeysByLabel() throws ReflectiveOperationException {
    var keysByLabel = new HashMap<String, Object>();
    addKeys(keysByLabel, "sample", SampleKeys.listPortable());
    addKeys(keysByLabel, "foreign hash", SampleKeys.listWithForeignHash());
    for (KeyIdiom idiom : SupportedKeys.listIdioms()) {
      addKeys(keysByLabel, idiom.name(), idiom.generateKeys(0, 8));
    }
    return keysByLabel;
  }

  private static void addKeys(Map<String, Object> keysByLabel, String name, List<Object> keys) {
    for (int index = 0; index < keys.size(); index++) {
      keysByLabel.put(name + " #" + index, keys.get(index));
    }
  }

  @Test
  void digestsAndStoredFormsOfAnEarlierReleaseStillMatch() throws Exception {
    KeyCodec keys = CodecFixtures.createCodecs().getKeyCodec();
    Map<String, Object> keysByLabel = createKeysByLabel();
    List<String> lines;
    try (InputStream in = getClass().getResourceAsStream("keys-f175d48.tsv")) {
      lines = new String(in.readAllBytes(), UTF_8).lines().toList();
    }

    assertThat(lines).hasSizeGreaterThan(300);
    for (String line : lines) {
      List<String> columns = List.of(line.split("\t"));
      String label = columns.get(0);
      Object key = keysByLabel.get(label);
      byte[] storedKey = Base64.getDecoder().decode(columns.get(2));
      assertThat(keys.computeDigest(key).toBase64()).as(label).isEqualTo(columns.get(1));
      assertThat(keys.computeDigest(keys.decode(storedKey)).toBase64())
          .as(label)
          .isEqualTo(columns.get(1));
      assertThat(keys.isStoredKeyOf(storedKey, key)).as(label).isTrue();
    }
  }
}
