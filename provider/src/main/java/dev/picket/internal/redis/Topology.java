package dev.picket.internal.redis;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** One sentinel's or cluster node's view of which primary serves each slot. */
record Topology(List<SlotRange> ranges) {
  /** Both ends are inclusive. {@code clusterNodes} has the primary and its replicas. */
  record SlotRange(long first, long last, HostAndPort primary, List<HostAndPort> clusterNodes) {}

  /** Returns a sentinel's view. */
  static Topology ofPrimary(HostAndPort primary) {
    return new Topology(
        List.of(new SlotRange(0, RedisTransport.SLOT_COUNT - 1, primary, List.of())));
  }

  @Nullable HostAndPort findPrimary(int slot) {
    for (SlotRange range : ranges) {
      if (range.first <= slot && slot <= range.last) {
        return range.primary;
      }
    }
    return null;
  }

  Set<HostAndPort> getPrimaries() {
    return ranges.stream().map(SlotRange::primary).collect(toSet());
  }

  Set<HostAndPort> getClusterNodes() {
    return ranges.stream().flatMap(range -> range.clusterNodes.stream()).collect(toSet());
  }
}
