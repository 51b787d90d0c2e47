package dev.picket.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** An entry of a Redis stream. {@code values} are in field order, without the field names. */
public record StreamEntry(Id id, List<byte[]> values) {
  /** The id {@code major-minor}. */
  public record Id(long major, long minor) {}

  public String getString(int index) {
    return new String(getBytes(index), UTF_8);
  }

  /** Returns the value at {@code index}, or an empty array if a corrupt entry has none. */
  public byte[] getBytes(int index) {
    return index < values.size() ? values.get(index) : new byte[0];
  }

  public long getLong(int index) {
    return Long.parseLong(getString(index));
  }
}
