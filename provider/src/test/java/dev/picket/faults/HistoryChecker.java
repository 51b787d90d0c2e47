package dev.picket.faults;

import static java.util.stream.Collectors.groupingBy;

import dev.picket.faults.RecordedOperation.Kind;
import dev.picket.faults.RecordedOperation.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Checks a history of operations against the six guarantees. */
final class HistoryChecker {
  /** An upper bound for the sum of a lock timeout, a CQL timeout and a process suspension. */
  private static final Duration MAX_CALL_DURATION = Duration.ofSeconds(60);

  enum ViolationType {
    STALE_READ,
    VALUE_NEVER_WRITTEN,
    NOT_LINEARIZABLE,
    LOST_WRITE,
    IN_DOUBT_KEY_NOT_REMOVED,
    SERVED_PAST_TTL,
    LOADED_TWICE,
    MISSED_DEADLINE,
    UNEXPECTED_ERROR
  }

  record Violation(ViolationType type, RecordedOperation op, String detail) {}

  /**
   * The times at which faults affected the workers, as {@link System#nanoTime} values.
   *
   * @param faultFreeUntil all calls that started before this time returned before the first fault
   * @param rowsDurableSince with Redis alone, a write that started before this time may be lost
   * @param clockSkews the intervals in which a worker's wall clock was skewed
   * @param unrecoveredSince by id of a killed worker, the time after which its failed writes may
   *     have been neither recovered nor recorded as in doubt
   */
  record FaultTimeline(
      long faultFreeUntil,
      long rowsDurableSince,
      List<Interval> clockSkews,
      Map<Integer, Long> unrecoveredSince) {}

  private record CacheKey(CacheKind cacheKind, long key) {}

  private final FaultTimeline timeline;
  private final List<Violation> violations = new ArrayList<>();
  private long linearizedCount;

  HistoryChecker(List<RecordedOperation> history, FaultTimeline timeline) {
    this.timeline = timeline;
    history.forEach(this::checkCall);
    Map<CacheKey, List<RecordedOperation>> byKey =
        history.stream().collect(groupingBy(op -> new CacheKey(op.cacheKind(), op.key())));
    byKey.forEach((key, keyOps) -> {
      if (key.key != RecordedOperation.ALL_KEYS) {
        List<RecordedOperation> clears =
            byKey.getOrDefault(new CacheKey(key.cacheKind, RecordedOperation.ALL_KEYS), List.of());
        checkKey(key.cacheKind, Stream.concat(keyOps.stream(), clears.stream()).toList());
      }
    });
    violations.sort(Comparator.comparingLong(violation -> violation.op.start()));
  }

  List<Violation> getViolations() {
    return violations;
  }

  /** Returns the number of calls that were checked for linearizability. */
  long getLinearizedCount() {
    return linearizedCount;
  }

  private void checkCall(RecordedOperation op) {
    if (op.outcome() == Outcome.UNEXPECTED_ERROR || (op.outcome() == Outcome.THREW && isRead(op))) {
      addViolation(
          ViolationType.UNEXPECTED_ERROR, op, "unexpected exception; see the worker's log");
    }
    if (op.kind() != Kind.LOAD && op.end() - op.start() > MAX_CALL_DURATION.toNanos()) {
      addViolation(ViolationType.MISSED_DEADLINE, op, "");
    }
  }

  /**
   * Excludes {@code SOURCED}: an update of the system of record that throws before its change is
   * recorded like a read.
   */
  private static boolean isRead(RecordedOperation op) {
    return !op.isWrite() && op.cacheKind() != CacheKind.SOURCED;
  }

  private void checkKey(CacheKind cacheKind, List<RecordedOperation> ops) {
    List<RecordedOperation> writes = ops.stream().filter(RecordedOperation::isWrite).toList();
    List<RecordedOperation> faultFreeOps =
        ops.stream().filter(op -> op.start() < timeline.faultFreeUntil).toList();
    switch (cacheKind) {
      case SOURCED -> checkVersions(ops, writes);
      case TAGGED, TAGGED_UNSHARED -> {
        checkVersions(ops, writes);
        ops.stream().filter(op -> op.kind() == Kind.AUDIT).forEach(op -> checkTagAudit(op, writes));
      }
      case LOADED -> {
        List<RecordedOperation> loads =
            faultFreeOps.stream().filter(op -> op.kind() == Kind.LOAD).toList();
        if (loads.size() > 1) {
          addViolation(ViolationType.LOADED_TWICE, loads.getFirst(), "and " + loads.getLast());
        }
      }
      case PLAIN, CLEARED, WRITE_ONCE, EXPIRING, SLIDING, OWN_TTL -> checkValues(ops, writes);
    }
    if (cacheKind.isRegister()) {
      ops.stream().filter(op -> op.kind() == Kind.AUDIT).forEach(op -> checkAudit(op, writes));
      if (faultFreeOps.stream().allMatch(RecordedOperation::hasReturned)) {
        linearizedCount +=
            faultFreeOps.stream().filter(op -> op.key() != RecordedOperation.ALL_KEYS).count();
        LinearizabilityChecker.findFirstViolation(faultFreeOps)
            .ifPresent(op -> addViolation(ViolationType.NOT_LINEARIZABLE, op, ""));
      }
    }
  }

  /**
   * Maps each time to the maximum, by {@code order}, of the {@code writes} that had returned by
   * then.
   */
  private static NavigableMap<Long, RecordedOperation> computeRunningMax(
      List<RecordedOperation> writes, Comparator<RecordedOperation> order) {
    NavigableMap<Long, RecordedOperation> runningMax = new TreeMap<>();
    writes.stream()
        .filter(RecordedOperation::hasReturned)
        .sorted(Comparator.comparingLong(RecordedOperation::end))
        .forEach(write -> {
          if (runningMax.isEmpty() || order.compare(write, runningMax.lastEntry().getValue()) > 0) {
            runningMax.put(write.end(), write);
          }
        });
    return runningMax;
  }

  private void checkValues(List<RecordedOperation> ops, List<RecordedOperation> writes) {
    Map<Long, RecordedOperation> origins = new HashMap<>();
    writes.forEach(write -> origins.put(write.written(), write));
    var latest = computeRunningMax(writes, Comparator.comparingLong(RecordedOperation::start));
    for (RecordedOperation read : ops) {
      if (read.observed() <= RecordedOperation.ABSENT) {
        continue;
      }
      RecordedOperation origin = origins.get(read.observed());
      var newer = latest.lowerEntry(read.start());
      if (origin == null || origin.start() > read.end()) {
        addViolation(ViolationType.VALUE_NEVER_WRITTEN, read, "");
      } else if (newer != null && newer.getValue().start() > origin.end()) {
        addViolation(
            ViolationType.STALE_READ, read, "of %s after %s".formatted(origin, newer.getValue()));
      } else if ((read.cacheKind() == CacheKind.EXPIRING || read.cacheKind() == CacheKind.OWN_TTL)
          && read.start() - origin.end() > CacheKind.TTL.toNanos()
          && timeline.clockSkews.stream()
              .noneMatch(skew -> skew.overlaps(findTtlStart(origin, writes), read.end()))) {
        addViolation(ViolationType.SERVED_PAST_TTL, read, "of " + origin);
      }
    }
  }

  /**
   * Returns the earliest time at which the deadline of the value of {@code origin} was computed.
   */
  private static long findTtlStart(RecordedOperation origin, List<RecordedOperation> writes) {
    // A replacement keeps the deadline of an earlier write.
    return origin.cacheKind() == CacheKind.OWN_TTL
        ? writes.stream().mapToLong(RecordedOperation::start).min().orElseThrow()
        : origin.start();
  }

  private void checkVersions(List<RecordedOperation> ops, List<RecordedOperation> updates) {
    var newest = computeRunningMax(updates, Comparator.comparingLong(RecordedOperation::written));
    for (RecordedOperation read : ops) {
      var update = newest.lowerEntry(read.start());
      if (read.observed() > RecordedOperation.ABSENT
          && update != null
          && update.getValue().written() > read.observed()) {
        addViolation(ViolationType.STALE_READ, read, "after " + update.getValue());
      }
    }
  }

  /** An invalidation that threw must have taken effect by the end. */
  private void checkTagAudit(RecordedOperation audit, List<RecordedOperation> updates) {
    for (RecordedOperation update : updates) {
      if (audit.observed() > RecordedOperation.ABSENT
          && audit.observed() < update.written()
          && requiresRecovery(update)) {
        addViolation(ViolationType.IN_DOUBT_KEY_NOT_REMOVED, audit, "after " + update);
      }
    }
  }

  private void checkAudit(RecordedOperation audit, List<RecordedOperation> writes) {
    List<RecordedOperation> failed = writes.stream().filter(write -> !write.hasReturned()).toList();
    if (audit.observed() == RecordedOperation.ABSENT) {
      long lastStart =
          writes.stream().mapToLong(RecordedOperation::start).max().orElse(Long.MIN_VALUE);
      boolean removed =
          writes.stream()
              .anyMatch(w -> w.written() == RecordedOperation.ABSENT && w.end() >= lastStart);
      if (lastStart > timeline.rowsDurableSince && failed.isEmpty() && !removed) {
        addViolation(ViolationType.LOST_WRITE, audit, "of " + writes);
      }
      return;
    }
    for (RecordedOperation origin : writes) {
      if (origin.written() == audit.observed()) {
        failed.stream()
            .filter(this::requiresRecovery)
            .filter(failedWrite ->
                failedWrite.equals(origin)
                    || (failedWrite.kind() != Kind.INSERT && failedWrite.start() > origin.end()))
            .findAny()
            .ifPresent(failedWrite ->
                addViolation(
                    ViolationType.IN_DOUBT_KEY_NOT_REMOVED,
                    audit,
                    origin + " after " + failedWrite));
      }
    }
  }

  private boolean requiresRecovery(RecordedOperation failed) {
    return failed.outcome() == Outcome.THREW
        && failed.end() < timeline.unrecoveredSince.getOrDefault(failed.worker(), Long.MAX_VALUE);
  }

  private void addViolation(ViolationType type, RecordedOperation op, String detail) {
    violations.add(new Violation(type, op, detail));
  }

  /**
   * Returns true if there are violations, and pending in-doubt recovery could still resolve all of
   * them.
   */
  boolean isAwaitingRecovery() {
    return !violations.isEmpty()
        && violations.stream().allMatch(v -> v.type == ViolationType.IN_DOUBT_KEY_NOT_REMOVED);
  }
}
