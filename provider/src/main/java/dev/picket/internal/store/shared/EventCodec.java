package dev.picket.internal.store.shared;

import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Lists;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import javax.cache.CacheException;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** Encodes an event as its type, and the length-prefixed key, value and old value. */
record EventCodec(StoreSpec spec, RowDecoder decoder) {
  private static final List<EventType> TYPES =
      List.of(EventType.CREATED, EventType.UPDATED, EventType.REMOVED, EventType.EXPIRED);
  private static final int NULL_LENGTH = -1;

  List<byte[]> encode(List<ChangeEvent> events) {
    return Lists.map(events, this::encode);
  }

  private byte[] encode(ChangeEvent event) {
    byte[] key = SharedKey.of(event.key()).getEncoded();
    byte[] value = encode(event.storedValue());
    byte[] oldValue = encode(event.oldStoredValue());
    ByteBuffer out =
        ByteBuffer.allocate(1 + getFieldSize(key) + getFieldSize(value) + getFieldSize(oldValue));
    out.put((byte) TYPES.indexOf(event.type()));
    writeField(out, key);
    writeField(out, value);
    writeField(out, oldValue);
    return out.array();
  }

  private byte @Nullable [] encode(@Nullable Object storedValue) {
    try {
      return storedValue == null ? null : spec.codecs().getValueConverter().encode(storedValue);
    } catch (CacheException _) {
      // An object stored by reference was modified after the write, which has completed.
      return null;
    }
  }

  private static int getFieldSize(byte @Nullable [] bytes) {
    return Integer.BYTES + (bytes == null ? 0 : bytes.length);
  }

  private static void writeField(ByteBuffer out, byte @Nullable [] bytes) {
    out.putInt(bytes == null ? NULL_LENGTH : bytes.length);
    if (bytes != null) {
      out.put(bytes);
    }
  }

  ChangeEvent decode(byte[] bytes) throws UndecodableException {
    try {
      ByteBuffer in = ByteBuffer.wrap(bytes);
      EventType type = TYPES.get(in.get());
      ByteBuffer key = readField(in);
      ByteBuffer value = readField(in);
      ByteBuffer oldValue = readField(in);
      boolean hasValue = type == EventType.CREATED || type == EventType.UPDATED;
      if (key == null || hasValue != (value != null)) {
        throw new UndecodableException("The event lacks its key or its value");
      }
      byte[] keyBytes = new byte[key.remaining()];
      key.get(keyBytes);
      return new ChangeEvent(
          type,
          decoder.decodeKey(keyBytes),
          value == null ? null : decoder.decodeValue(value),
          oldValue == null ? null : decoder.decodeValue(oldValue));
    } catch (BufferUnderflowException | IndexOutOfBoundsException _) {
      throw new UndecodableException(
          "The event of %d bytes has an invalid type or field length".formatted(bytes.length));
    }
  }

  private static @Nullable ByteBuffer readField(ByteBuffer in) {
    int length = in.getInt();
    if (length == NULL_LENGTH) {
      return null;
    }
    ByteBuffer field = in.slice(in.position(), length);
    in.position(in.position() + length);
    return field;
  }
}
