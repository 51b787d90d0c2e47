package dev.picket.internal.store.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.EntryMetadata.Ttl;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.shared.EntryRow.Field;
import dev.picket.internal.util.Clock;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Converts between an entry's metadata and the optional fields of its row. */
final class MetadataCodec {
  /** A reader that does not know a type with this bit must treat the row as a miss. */
  private static final int REQUIRED = 0x80;

  /** The entry's own TTLs, in nanoseconds. Their deadlines are those of the row. */
  private static final int SOFT_TTL = REQUIRED | 1;

  private static final int HARD_TTL = REQUIRED | 2;

  /** One for each tag: the version's 16 bytes, and the tag in UTF-8. */
  private static final int TAG = REQUIRED | 3;

  private MetadataCodec() {}

  static List<Field> encode(EntryMetadata metadata) {
    List<Field> fields = new ArrayList<>(0);
    if (metadata.softTtl() instanceof Ttl ttl) {
      fields.add(encodeTtl(SOFT_TTL, ttl));
    }
    if (metadata.hardTtl() instanceof Ttl ttl) {
      fields.add(encodeTtl(HARD_TTL, ttl));
    }
    for (TagVersion version : metadata.tags()) {
      byte[] tag = version.getTag().getBytes(UTF_8);
      ByteBuffer content = ByteBuffer.allocate(2 * Long.BYTES + tag.length);
      content.putLong(version.getId().getMostSignificantBits());
      content.putLong(version.getId().getLeastSignificantBits());
      fields.add(new Field(TAG, content.put(tag).flip()));
    }
    return fields;
  }

  private static Field encodeTtl(int type, Ttl ttl) {
    return new Field(type, ByteBuffer.allocate(Long.BYTES).putLong(0, ttl.nanos()));
  }

  static EntryMetadata decode(EntryRow row, StoreSpec spec) throws UndecodableException {
    if (row.fields().isEmpty()) {
      return EntryMetadata.NONE;
    }
    Ttl softTtl = null;
    Ttl hardTtl = null;
    List<TagVersion> tags = new ArrayList<>();
    for (Field field : row.fields()) {
      ByteBuffer in = field.content().duplicate();
      try {
        switch (field.type()) {
          case SOFT_TTL -> softTtl = decodeTtl(in, row.softAt(), spec.clock());
          case HARD_TTL -> hardTtl = decodeTtl(in, row.hardAt(), spec.clock());
          case TAG -> {
            var id = new UUID(in.getLong(), in.getLong());
            tags.add(spec.tags().resolveVersion(UTF_8.decode(in).toString(), id));
          }
          default -> {
            if ((field.type() & REQUIRED) != 0) {
              throw new UndecodableException(
                  "The row has a field of type %d, which requires a later release of Picket"
                      .formatted(field.type()));
            }
          }
        }
      } catch (BufferUnderflowException _) {
        throw new UndecodableException(
            "The row's field of type %d has only %d bytes".formatted(field.type(), in.limit()));
      }
    }
    return new EntryMetadata(softTtl, hardTtl, List.copyOf(tags));
  }

  private static Ttl decodeTtl(ByteBuffer in, long wallDeadline, Clock clock) {
    return new Ttl(Math.max(0, in.getLong()), clock.fromWallMillis(wallDeadline));
  }
}
