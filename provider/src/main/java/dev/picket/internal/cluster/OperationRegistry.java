package dev.picket.internal.cluster;

import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;

/**
 * Issues operation IDs, and tracks the running operations. The next heartbeat's maintenance
 * abandons what any other operation owns in Redis, so a lost reply leaves nothing locked.
 */
public final class OperationRegistry {
  /** An operation up to {@code lastId} that is not in {@code runningIds} has ended. */
  record Snapshot(long lastId, String runningIds) {}

  private final Clock clock;
  private final Map<Long, Long> deadlines = new HashMap<>();
  private long lastId;

  public OperationRegistry(Clock clock) {
    this.clock = clock;
  }

  public synchronized long beginOperation(Duration timeout) {
    deadlines.put(++lastId, Clock.addSaturated(clock.now(), TimeUnit.NANOSECONDS.convert(timeout)));
    return lastId;
  }

  /** Returns an ID for an operation that owns nothing in the state. */
  public synchronized long createOperationId() {
    return ++lastId;
  }

  public synchronized void endOperation(long operationId) {
    deadlines.remove(operationId);
  }

  synchronized Snapshot takeSnapshot() {
    long now = clock.now();
    deadlines.values().removeIf(deadline -> now >= deadline);
    var runningIds = new StringJoiner(" ");
    deadlines.keySet().forEach(operationId -> runningIds.add(operationId.toString()));
    return new Snapshot(lastId, runningIds.toString());
  }
}
