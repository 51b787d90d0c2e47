package dev.picket.internal.cluster;

import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Finds the members that have stopped sending heartbeats. It measures on this instance's clock,
 * since a script may be unable to read the server's.
 */
final class MembershipMonitor {
  private static final Duration MEMBER_TIMEOUT = Duration.ofSeconds(10);

  private record LastHeartbeat(long sequence, long observedAt) {}

  private final Clock clock;
  private Map<String, LastHeartbeat> byInstanceId = Map.of();
  private String timedOutMembers = "";

  MembershipMonitor(Clock clock) {
    this.clock = clock;
  }

  /** Restarts every member's timeout. */
  void reset() {
    byInstanceId = Map.of();
    timedOutMembers = "";
  }

  /** Applies the members and sequences in the reply to a heartbeat that left at {@code sentAt}. */
  void updateMembers(ReplyReader members, long sentAt) {
    Map<String, LastHeartbeat> next = new HashMap<>();
    var timedOut = new StringJoiner(" ");
    while (members.hasNext()) {
      ReplyReader member = members.readArray();
      String instanceId = member.readString();
      long sequence = member.readLong();
      LastHeartbeat last = byInstanceId.get(instanceId);
      if (last == null || last.sequence != sequence) {
        last = new LastHeartbeat(sequence, clock.now());
      } else if (sentAt - last.observedAt >= MEMBER_TIMEOUT.toNanos()) {
        timedOut.add(instanceId + "=" + sequence);
      }
      next.put(instanceId, last);
    }
    byInstanceId = next;
    timedOutMembers = timedOut.toString();
  }

  /** Returns the argument {@code timed_out_members} of {@code heartbeat.lua}. */
  String getTimedOutMembers() {
    return timedOutMembers;
  }

  /** Returns the member count of the last reply, or 0 after {@link #reset}. */
  int getMemberCount() {
    return byInstanceId.size();
  }
}
