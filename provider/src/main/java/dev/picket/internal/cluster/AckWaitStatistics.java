package dev.picket.internal.cluster;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/** The time that this instance's writers have waited for acknowledgements. */
public final class AckWaitStatistics {
  /** Bounds {@code byInstance}, since every restart has a new instance ID. */
  private static final int MAX_INSTANCES = 64;

  private final SequencedMap<String, Duration> byInstance = new LinkedHashMap<>();
  private Duration total = Duration.ZERO;

  synchronized void recordWait(String instanceId, Duration waitTime) {
    total = total.plus(waitTime);
    if (!instanceId.isEmpty()) {
      byInstance.putLast(
          instanceId, byInstance.getOrDefault(instanceId, Duration.ZERO).plus(waitTime));
      if (byInstance.size() > MAX_INSTANCES) {
        byInstance.pollFirstEntry();
      }
    }
  }

  public synchronized Duration getTotalWait() {
    return total;
  }

  public synchronized Map<String, Duration> getWaitByInstance() {
    return new HashMap<>(byInstance);
  }
}
