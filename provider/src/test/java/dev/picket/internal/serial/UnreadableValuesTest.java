package dev.picket.internal.serial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.codec.GraphText;
import dev.picket.internal.codec.RandomGraph;
import dev.picket.internal.codec.RandomGraph.Pair;
import dev.picket.internal.copy.CopyTemplate;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.store.Codecs;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Encoding skips the verifying decode for simple values, but must still reject undecodable ones.
 */
class UnreadableValuesTest {
  private final ValueConverter values = CodecFixtures.createCodecs().getValueConverter();

  private static byte[] encodeValue(ValueConverter values, Object value) {
    return values.encodeAndCopy(value).bytes();
  }

  private static List<Object> newMutableList(Object... elements) {
    return new ArrayList<>(List.of(elements));
  }

  /** Encodes twice, because the first value of a class is always verified by decoding. */
  private static void assertRejected(ValueConverter values, Object value, String reason) {
    for (int write = 0; write < 2; write++) {
      assertThatThrownBy(() -> encodeValue(values, value))
          .isInstanceOf(CacheException.class)
          .hasMessageContaining(reason);
    }
  }

  @Test
  void everyEncodedValueIsDecodable() throws Exception {
    int simpleCount = 0;
    for (long seed = 0; seed < 3000; seed++) {
      Object value = RandomGraph.of(seed);
      ValueConverter.EncodedValue stored = values.encodeAndCopy(value);
      simpleCount +=
          stored.storedValue() instanceof CopyTemplate template && template.isSimple ? 1 : 0;

      assertThat(new GraphText(CodecFixtures.decode(values, stored.bytes())))
          .as("seed %d", seed)
          .hasToString(new GraphText(ValueConverter.toUserValue(stored.storedValue())).toString());
      byte[] copyBytes = values.encode(ValueConverter.toUserValue(stored.storedValue()));
      assertThat(new GraphText(CodecFixtures.decode(values, values.encode(stored.storedValue()))))
          .as("seed %d, from the stored form", seed)
          .hasToString(new GraphText(CodecFixtures.decode(values, copyBytes)).toString());
    }
    assertThat(simpleCount).as("simple values").isGreaterThan(100);
  }

  @Test
  void rejectsClassMissingFromManagerLoader(@TempDir Path directory) throws Exception {
    encodeValue(values, newMutableList());
    try (var loader =
        CodecFixtures.compileRelease(
            directory, "public class App implements java.io.Serializable { int a; }")) {
      Object app = loader.loadClass("App").getConstructor().newInstance();

      assertRejected(values, newMutableList(app), "does not find App");
    }
  }

  @Test
  void rejectsValueAboveLimitOfFilterPattern() {
    ValueConverter limited =
        new Codecs(CodecFixtures.LOADER, null, List.of(), "maxarray=9").getValueConverter();
    encodeValue(limited, new Pair(1, "a", new int[9]));

    assertRejected(limited, new Pair(1, "a", new int[10]), "picket.serial-filter");
  }

  @Test
  void rejectsDepthThatOnlySerializationExceeds() {
    encodeValue(values, new Pair(1, "a", newMutableList(1)));
    Object chain = newMutableList(1);
    for (int level = 1; level < DepthLimit.MAX_DEPTH; level++) {
      chain = new Pair(level, "a", chain);
    }

    assertThat(values.toStoredForm(chain)).isInstanceOf(CopyTemplate.class);
    assertRejected(values, chain, "maximum depth");
  }

  @Test
  void rejectsSharedCollectionsWithExponentialHashCost() {
    List<Object> shared = newMutableList();
    for (int level = 0; level < 12; level++) {
      shared = new ArrayList<>(Collections.nCopies(8, shared));
    }

    assertRejected(values, shared, "hashing its shared references");
  }

  @Test
  void rejectsRepeatedLargeNumber() {
    var repeated = new ArrayList<>(Collections.nCopies(5000, BigInteger.ONE.shiftLeft(400_000)));

    assertRejected(values, repeated, "hashing its shared references");
  }

  private static final AtomicBoolean CAN_CONSTRUCT = new AtomicBoolean(true);

  record FailingRecord(int number) implements Serializable {
    FailingRecord {
      if (!CAN_CONSTRUCT.get()) {
        throw new IllegalStateException("constructor failure");
      }
    }
  }

  @Test
  void rejectsImmutableElementWhoseConstructorFails() {
    List<Object> records = newMutableList(new FailingRecord(1));
    encodeValue(values, records);
    CAN_CONSTRUCT.set(false);

    assertRejected(values, records, "constructor failure");
  }
}
