package dev.picket.internal.store.shared;

import dev.picket.internal.key.Digest;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.serial.UndecodableException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The {@code entry} column: a format version, a checksum, and then these components. A row without
 * {@code fields} is in format 1, which every release reads.
 *
 * @param version the token of the write that last set the hard deadline, other than by extending it
 * @param softAt milliseconds since 1970, as is {@code hardAt}
 * @param fields the optional fields of format 2, including those that this release does not know
 * @param value the codec's bytes, in a buffer that has an array
 */
record EntryRow(long version, long softAt, long hardAt, List<Field> fields, ByteBuffer value) {
  private static final byte FORMAT_1 = 1;
  private static final byte FORMAT_2 = 2;
  private static final int CHECKSUM_END = 1 + Integer.BYTES;
  private static final int HEADER_BYTES = CHECKSUM_END + 3 * Long.BYTES;

  /** In format 2, a type and an unsigned 16-bit length precede each field's content. */
  private static final int FIELD_HEADER_BYTES = 1 + Character.BYTES;

  /** The type that follows the last field. */
  private static final byte END_OF_FIELDS = 0;

  /** An optional field. {@code type} is 1 to 255, and {@code content} is below 64 KiB. */
  record Field(int type, ByteBuffer content) {}

  static EntryRow parse(Digest digest, byte[] entry) throws UndecodableException {
    if (entry.length < HEADER_BYTES || (entry[0] != FORMAT_1 && entry[0] != FORMAT_2)) {
      throw new UndecodableException(
          "The row of %d bytes is not in format 1 or 2".formatted(entry.length));
    }
    ByteBuffer in = ByteBuffer.wrap(entry).position(1);
    if (in.getInt() != computeChecksum(digest, entry)) {
      throw new UndecodableException("The row fails its checksum");
    }
    return new EntryRow(
        in.getLong(),
        in.getLong(),
        in.getLong(),
        entry[0] == FORMAT_1 ? List.of() : readFields(in),
        in);
  }

  private static List<Field> readFields(ByteBuffer in) throws UndecodableException {
    List<Field> fields = new ArrayList<>();
    try {
      for (byte type = in.get(); type != END_OF_FIELDS; type = in.get()) {
        int length = in.getChar();
        fields.add(new Field(Byte.toUnsignedInt(type), in.slice(in.position(), length)));
        in.position(in.position() + length);
      }
    } catch (BufferUnderflowException | IndexOutOfBoundsException _) {
      throw new UndecodableException("The row ends inside its field " + fields.size());
    }
    return fields;
  }

  /** Returns a copy with another version and hard deadline, and the same fields and value. */
  EntryRow withHardDeadline(long newVersion, long newHardAt) {
    return new EntryRow(newVersion, softAt, newHardAt, fields, value);
  }

  byte[] toBytes(Digest digest) {
    int fieldBytes = fields.isEmpty() ? 0 : 1;
    for (Field field : fields) {
      fieldBytes += FIELD_HEADER_BYTES + field.content.remaining();
    }
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + fieldBytes + value.remaining());
    out.put(fields.isEmpty() ? FORMAT_1 : FORMAT_2).putInt(0);
    out.putLong(version).putLong(softAt).putLong(hardAt);
    if (!fields.isEmpty()) {
      for (Field field : fields) {
        out.put((byte) field.type).putChar((char) field.content.remaining());
        out.put(field.content.duplicate());
      }
      out.put(END_OF_FIELDS);
    }
    out.put(value.duplicate());
    return out.putInt(1, computeChecksum(digest, out.array())).array();
  }

  EntryStore.Put toPut(Digest digest, byte[] key) {
    return new EntryStore.Put(digest, key, toBytes(digest), hardAt);
  }

  /** Includes {@code digest}, so that a row stored under another key is a miss. */
  private static int computeChecksum(Digest digest, byte[] entry) {
    var crc = new CRC32C();
    crc.update(digest.toBytes());
    crc.update(entry, CHECKSUM_END, entry.length - CHECKSUM_END);
    return (int) crc.getValue();
  }
}
