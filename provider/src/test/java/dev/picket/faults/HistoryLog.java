package dev.picket.faults;

import dev.picket.faults.RecordedOperation.Kind;
import dev.picket.faults.RecordedOperation.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The operation history, in a file that all workers append to. A call is recorded before it starts.
 */
@SuppressWarnings("EnumOrdinal") // The same build writes and reads the file.
final class HistoryLog {
  private static final long MAX_OPERATIONS = 50_000_000;
  private static final int HEADER = 0;
  private static final int KEY = 1;
  private static final int WRITTEN = 2;
  private static final int OBSERVED = 3;
  private static final int START = 4;
  private static final int END = 5;
  private static final int FIELD_COUNT = 6;
  private static final int OUTCOME_BITS = 2;

  // Element 0 is the record count. Each record has FIELD_COUNT elements.
  private final MappedLongArray file;

  HistoryLog(Path directory) {
    file = new MappedLongArray(directory.resolve("history"), MAX_OPERATIONS * FIELD_COUNT);
  }

  /** Appends a record that starts now, and returns its offset. */
  long beginRecord(int worker, CacheKind cacheKind, Kind kind, long key, long written) {
    return beginRecord(worker, cacheKind, kind, key, written, System.nanoTime());
  }

  long beginRecord(int worker, CacheKind cacheKind, Kind kind, long key, long written, long start) {
    long offset = file.increment(0) * FIELD_COUNT;
    file.set(offset + HEADER, (long) worker << 16 | cacheKind.ordinal() << 8 | kind.ordinal());
    file.set(offset + KEY, key);
    file.set(offset + WRITTEN, written);
    file.set(offset + OBSERVED, RecordedOperation.NONE);
    file.set(offset + START, start);
    return offset;
  }

  void setWritten(long offset, long written) {
    file.set(offset + WRITTEN, written);
  }

  void setObserved(long offset, long observed) {
    file.set(offset + OBSERVED, observed);
  }

  void endRecord(long offset, Outcome outcome) {
    file.set(offset + END, System.nanoTime() << OUTCOME_BITS | outcome.ordinal());
  }

  List<RecordedOperation> readOperations() {
    List<RecordedOperation> ops = new ArrayList<>();
    CacheKind[] cacheKinds = CacheKind.values();
    Kind[] kinds = Kind.values();
    Outcome[] outcomes = Outcome.values();
    for (long offset = file.get(0) * FIELD_COUNT; offset > 0; offset -= FIELD_COUNT) {
      long header = file.get(offset + HEADER);
      long end = file.get(offset + END);
      if (file.get(offset + START) != 0) {
        ops.add(
            new RecordedOperation(
                (int) (header >> 16),
                cacheKinds[(int) (header >> 8 & 0xff)],
                kinds[(int) (header & 0xff)],
                file.get(offset + KEY),
                file.get(offset + WRITTEN),
                file.get(offset + OBSERVED),
                file.get(offset + START),
                end == 0 ? Long.MAX_VALUE : end >> OUTCOME_BITS,
                outcomes[(int) (end & (1 << OUTCOME_BITS) - 1)]));
      }
    }
    return ops;
  }
}
