package dev.picket.internal.util;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The most recently changed keys, each with the number of the last mark before its change. */
public final class ChangeIndex {
  /** The most recently changed keys of one hash range, oldest first. */
  private static final class Segment {
    final SequencedMap<Object, Long> changes = new LinkedHashMap<>();

    /** The highest mark number that has been evicted from {@code changes}. */
    long lastEvicted;
  }

  private static final int SEGMENT_COUNT = 16;
  private static final int MAX_SEGMENT_SIZE = 1024;

  private final LongSupplier lastMarkNumber;
  private final List<Segment> segments =
      Stream.generate(Segment::new).limit(SEGMENT_COUNT).toList();

  public ChangeIndex(LongSupplier lastMarkNumber) {
    this.lastMarkNumber = lastMarkNumber;
  }

  public void recordChange(Object key) {
    Segment segment = getSegment(key);
    synchronized (segment) {
      segment.changes.putLast(key, lastMarkNumber.getAsLong());
      if (segment.changes.size() > MAX_SEGMENT_SIZE) {
        segment.lastEvicted = segment.changes.pollFirstEntry().getValue();
      }
    }
  }

  /** Returns the number of the last mark before the key's last change, or a higher number. */
  public long getLastChange(Object key) {
    Segment segment = getSegment(key);
    synchronized (segment) {
      return segment.changes.getOrDefault(key, segment.lastEvicted);
    }
  }

  private Segment getSegment(Object key) {
    // Uses the high bits of the hash, since each segment's table uses the low bits.
    return segments.get(
        (key.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(SEGMENT_COUNT - 1));
  }
}
