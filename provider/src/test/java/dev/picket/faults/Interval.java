package dev.picket.faults;

/** A closed interval of {@link System#nanoTime} values. */
record Interval(long from, long to) {
  boolean overlaps(long start, long end) {
    return start <= to && from <= end;
  }
}
