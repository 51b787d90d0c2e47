package dev.picket.faults;

/**
 * The effect of one call on one key. Times are {@link System#nanoTime} values, which are comparable
 * between the processes of a machine.
 *
 * @param written the value that the call stored or attempted to store, {@link #ABSENT} or {@link
 *     #NONE}
 * @param observed the value that the call read, {@link #ABSENT}, {@link #PRESENT} or {@link #NONE}
 */
record RecordedOperation(
    int worker,
    CacheKind cacheKind,
    Kind kind,
    long key,
    long written,
    long observed,
    long start,
    long end,
    Outcome outcome) {
  static final long ABSENT = 0;
  static final long NONE = -1;
  static final long PRESENT = -2;
  static final long ALL_KEYS = -1;

  enum Kind {
    CALL,
    /** A {@code putIfAbsent}, whose failure does not remove an existing entry. */
    INSERT,
    /** A read that was served from memory without a request to a server. */
    HIT,
    /** A key of a bulk call, other than the first. */
    BULK_ELEMENT,
    /** An invocation of the loader. */
    LOAD,
    /** A read after all faults have been cleared. */
    AUDIT
  }

  enum Outcome {
    /** The worker was killed before the call returned. */
    UNFINISHED,
    RETURNED,
    THREW,
    /**
     * The call threw an exception other than {@code CacheException}, or its entry processor did not
     * run exactly once.
     */
    UNEXPECTED_ERROR
  }

  boolean isWrite() {
    return written != NONE;
  }

  boolean hasReturned() {
    return outcome == Outcome.RETURNED;
  }

  RecordedOperation withEndTime(long instant) {
    return new RecordedOperation(
        worker, cacheKind, kind, key, written, observed, start, instant, outcome);
  }
}
