package dev.picket.internal.store.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import dev.picket.internal.key.Digest;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.shared.EntryRow.Field;
import dev.picket.internal.util.Clock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The optional fields of format 2. */
class EntryRowTest {
  private static final ByteBuffer VALUE = ByteBuffer.wrap(new byte[] {7, 8, 9});

  private final StoreSpec spec = StoreSpecs.createUntypedSpec();
  private final Digest digest = spec.codecs().getKeyCodec().computeDigest("k");

  private byte[] encodeRow(List<Field> fields) {
    return new EntryRow(1, Clock.NEVER, Clock.NEVER, fields, VALUE).toBytes(digest);
  }

  @Test
  void onlyAnEntryWithOptionsHasFormat2() {
    var metadata =
        EntryMetadata.of(EntryOptions.defaults().withHardTtl(Duration.ofHours(1)), 1, List.of());

    assertThat(encodeRow(MetadataCodec.encode(EntryMetadata.NONE))).startsWith(1);
    assertThat(encodeRow(MetadataCodec.encode(metadata))).startsWith(2);
  }

  @Test
  void unknownOptionalFieldIsIgnoredAndSurvivesARewrite() throws UndecodableException {
    List<Field> fields = List.of(new Field(0x7f, ByteBuffer.allocate(40_000)));

    EntryRow rewritten =
        EntryRow.parse(
            digest,
            EntryRow.parse(digest, encodeRow(fields)).withHardDeadline(2, 3).toBytes(digest));

    assertThat(rewritten).isEqualTo(new EntryRow(2, Clock.NEVER, 3, fields, VALUE));
    assertThat(MetadataCodec.decode(rewritten, spec)).isEqualTo(EntryMetadata.NONE);
  }

  @ParameterizedTest
  @CsvSource({"255, requires a later release", "130, has only 3 bytes", "131, has only 3 bytes"})
  void unknownRequiredFieldOrShortFieldIsUndecodable(int type, String expectedMessage)
      throws UndecodableException {
    EntryRow row = EntryRow.parse(digest, encodeRow(List.of(new Field(type, VALUE))));

    assertThatThrownBy(() -> MetadataCodec.decode(row, spec))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContaining(expectedMessage);
  }
}
