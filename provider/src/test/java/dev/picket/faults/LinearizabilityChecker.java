package dev.picket.faults;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Searches for a sequential order of one key's operations that respects real time and produces the
 * observed values.
 */
final class LinearizabilityChecker {
  /** The key's value, and a bit set of the pending operations that have already taken effect. */
  private record State(long value, long appliedSlots) {}

  private record Event(long time, RecordedOperation op, int index) {
    boolean isReturn() {
      return time != op.start();
    }
  }

  private LinearizabilityChecker() {}

  /**
   * Returns the first operation at whose return no valid order remains. All {@code ops} must have
   * returned.
   */
  static Optional<RecordedOperation> findFirstViolation(List<RecordedOperation> ops) {
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < ops.size(); i++) {
      RecordedOperation op = ops.get(i);
      events.add(new Event(op.start(), op, i));
      events.add(new Event(Math.max(op.end(), op.start() + 1), op, i));
    }
    events.sort(Comparator.comparingLong(Event::time).thenComparing(Event::isReturn));

    RecordedOperation[] pendingOps = new RecordedOperation[Long.SIZE];
    int[] slots = new int[ops.size()];
    Set<State> states = Set.of(new State(RecordedOperation.ABSENT, 0));
    for (Event event : events) {
      if (event.isReturn()) {
        states = computeStatesAfterReturn(states, pendingOps, slots[event.index]);
        pendingOps[slots[event.index]] = null;
        if (states.isEmpty()) {
          return Optional.of(event.op);
        }
      } else {
        int slot = 0;
        while (pendingOps[slot] != null) {
          slot++;
        }
        pendingOps[slot] = event.op;
        slots[event.index] = slot;
      }
    }
    return Optional.empty();
  }

  private static Set<State> computeStatesAfterReturn(
      Set<State> before, RecordedOperation[] pendingOps, int returningSlot) {
    Set<State> after = new HashSet<>();
    Set<State> visited = new HashSet<>(before);
    Deque<State> queue = new ArrayDeque<>(before);
    while (queue.poll() instanceof State state) {
      if ((state.appliedSlots & 1L << returningSlot) != 0) {
        after.add(new State(state.value, state.appliedSlots & ~(1L << returningSlot)));
        continue;
      }
      for (int slot = 0; slot < pendingOps.length; slot++) {
        RecordedOperation op = pendingOps[slot];
        if (op != null
            && (state.appliedSlots & 1L << slot) == 0
            && isConsistent(op.observed(), state.value)) {
          var next =
              new State(op.isWrite() ? op.written() : state.value, state.appliedSlots | 1L << slot);
          if (visited.add(next)) {
            queue.add(next);
          }
        }
      }
    }
    return after;
  }

  private static boolean isConsistent(long observed, long value) {
    return observed == RecordedOperation.NONE
        || observed == value
        || (observed == RecordedOperation.PRESENT && value != RecordedOperation.ABSENT);
  }
}
