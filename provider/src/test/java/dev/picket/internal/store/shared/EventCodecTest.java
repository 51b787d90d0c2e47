package dev.picket.internal.store.shared;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.Codecs;
import dev.picket.internal.store.StoreSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.cache.event.EventType;
import org.junit.jupiter.api.Test;

class EventCodecTest {
  private final StoreSpec spec = StoreSpecs.createUntypedSpec();
  private final Codecs codecs = spec.codecs();
  private final EventCodec codec = new EventCodec(spec, new RowDecoder(spec));

  @Test
  void fuzzedEventIsRejectedOrKeepsItsValues() throws UndecodableException {
    var key = new SharedKey(List.of("k", 1), codecs.getKeyCodec());
    var event = new ChangeEvent(EventType.UPDATED, key, List.of("new"), "old");
    byte[] encoded = codec.encode(List.of(event)).getFirst();
    assertThat(codec.decode(encoded)).isEqualTo(event);
    var random = new Random(1);
    int rejectedCount = 0;

    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = Arrays.copyOf(encoded, encoded.length - (i % 5 == 0 ? random.nextInt(50) : 0));
      bytes[random.nextInt(bytes.length)] = (byte) (i % 2 == 0 ? random.nextInt() : -1);
      try {
        assertThat(codec.decode(bytes).storedValue()).isEqualTo(event.storedValue());
      } catch (UndecodableException _) {
        rejectedCount++;
      }
    }

    assertThat(rejectedCount).isGreaterThan(10_000);
  }
}
