package dev.picket;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An instance's health, as of its last heartbeat. See {@link PicketManager#status}. */
public sealed interface Status {
  /** Whether all calls work. If not, reads fall back or writes throw. */
  boolean isHealthy();

  /** Returns the status as name-value pairs for a health endpoint. None contains a password. */
  Map<String, String> details();

  /** An instance with no servers. */
  record Local() implements Status {
    @Override
    public boolean isHealthy() {
      return true;
    }

    @Override
    public Map<String, String> details() {
      return Map.of("mode", "local");
    }
  }

  /**
   * An instance of a namespace.
   *
   * @param redisProblem why Redis is unavailable, or null; likewise {@code scyllaProblem}
   * @param writable whether the instance may lock keys now
   * @param leased whether it holds a lease, so that hits need no network call
   * @param doubts the number of in-doubt keys and caches, which read as misses until recovered
   * @param waited the total time that its writers have waited for acknowledgements
   * @param waitedFor that time by the instance that acknowledged last, for recent instances
   * @param rowTier where the rows are stored: {@code SCYLLA}, or {@code REDIS} with Redis alone
   */
  record Shared(
      String namespace,
      String instance,
      @Nullable String redisProblem,
      @Nullable String scyllaProblem,
      boolean writable,
      boolean leased,
      int doubts,
      Duration waited,
      Map<String, Duration> waitedFor,
      EntryReport.Tier rowTier)
      implements Status {
    public Shared {
      waitedFor = Map.copyOf(waitedFor);
    }

    @Override
    public boolean isHealthy() {
      return redisProblem == null && scyllaProblem == null && writable;
    }

    @Override
    public Map<String, String> details() {
      Map<String, String> details = new LinkedHashMap<>();
      details.put("mode", "shared");
      details.put("namespace", namespace);
      details.put("instance", instance);
      details.put("redis", Objects.requireNonNullElse(redisProblem, "up"));
      if (rowTier == EntryReport.Tier.SCYLLA) {
        details.put("scylla", Objects.requireNonNullElse(scyllaProblem, "up"));
      }
      details.put("writable", String.valueOf(writable));
      details.put("leased", String.valueOf(leased));
      details.put("doubts", String.valueOf(doubts));
      return details;
    }
  }
}
