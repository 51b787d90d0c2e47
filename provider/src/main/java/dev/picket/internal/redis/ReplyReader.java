package dev.picket.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the elements of a Redis array reply in order. */
public final class ReplyReader {
  private final Iterator<?> items;

  public ReplyReader(Object array) {
    items = ((List<?>) array).iterator();
  }

  public boolean hasNext() {
    return items.hasNext();
  }

  public long readLong() {
    return (Long) items.next();
  }

  public List<Long> readRemainingLongs() {
    List<Long> numbers = new ArrayList<>();
    while (hasNext()) {
      numbers.add(readLong());
    }
    return numbers;
  }

  public boolean readBoolean() {
    return readLong() != 0;
  }

  public byte[] readBytes() {
    return (byte[]) items.next();
  }

  public byte @Nullable [] readNullableBytes() {
    return (byte[]) items.next();
  }

  public String readString() {
    return new String(readBytes(), UTF_8);
  }

  public List<String> readRemainingStrings() {
    return readRemaining().stream().map(item -> new String((byte[]) item, UTF_8)).toList();
  }

  public ReplyReader readArray() {
    return new ReplyReader(items.next());
  }

  public List<StreamEntry> readStreamEntries() {
    List<StreamEntry> entries = new ArrayList<>();
    for (ReplyReader array = readArray(); array.hasNext(); ) {
      ReplyReader entry = array.readArray();
      String id = entry.readString();
      int separatorIndex = id.indexOf('-');
      List<byte[]> values = new ArrayList<>();
      for (ReplyReader fields = entry.readArray(); fields.hasNext(); ) {
        fields.readBytes();
        values.add(fields.readBytes());
      }
      entries.add(
          new StreamEntry(
              new StreamEntry.Id(
                  Long.parseLong(id.substring(0, separatorIndex)),
                  Long.parseLong(id.substring(separatorIndex + 1))),
              values));
    }
    return entries;
  }

  /** Returns the remaining elements, from which another reader can be created. */
  public List<Object> readRemaining() {
    List<Object> remaining = new ArrayList<>();
    items.forEachRemaining(remaining::add);
    return remaining;
  }
}
