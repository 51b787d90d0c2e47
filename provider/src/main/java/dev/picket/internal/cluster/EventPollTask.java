package dev.picket.internal.cluster;

import dev.picket.internal.cluster.EventStreamReader.Read;
import dev.picket.internal.redis.RedisConnection;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.StreamEntry;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events of one shard's partitions on one connection. It blocks on the stream of the
 * {@linkplain Shard#findAnchor anchor}, and reads another after a signal, or when a heartbeat shows
 * that it is behind.
 */
final class EventPollTask implements PeriodicTask.Iteration {
  private static final Duration MAX_READ_WAIT = Duration.ofMillis(250);

  private final Shard shard;
  private final RedisConnection connection;
  private final Set<String> signalledEpochIds = new HashSet<>();
  private @Nullable Epoch anchorEpoch;
  private StreamEntry.Id lastSignalId = new StreamEntry.Id(0, 0);

  EventPollTask(Shard shard, RedisConnection connection) {
    this.shard = shard;
    this.connection = connection;
  }

  @Override
  public Duration run() {
    if (!(shard.findAnchor() instanceof Partition anchor)
        || !(anchor.eventReader.beginRead() instanceof Read anchorRead)) {
      return MAX_READ_WAIT;
    }
    if (!anchorRead.epoch.equals(anchorEpoch)) {
      anchorEpoch = anchorRead.epoch;
      lastSignalId = new StreamEntry.Id(0, 0);
    }
    String signals = anchor.session.keys.eventSignals;
    List<Read> reads = new ArrayList<>(List.of(anchorRead));
    List<Map<String, StreamEntry.Id>> afterIds = new ArrayList<>();
    afterIds.add(Map.of(anchorRead.stream, anchorRead.getStartId(), signals, lastSignalId));
    for (Partition partition : shard.getPartitions()) {
      if (!partition.equals(anchor)
          && partition.eventReader.beginRead() instanceof Read read
          && (read.isBehind() || signalledEpochIds.contains(read.epoch.getId()))) {
        reads.add(read);
        afterIds.add(Map.of(read.stream, read.getStartId()));
      }
    }
    signalledEpochIds.clear();
    try {
      var entries = connection.appendAndRead(anchorRead.epoch, List.of(), afterIds, MAX_READ_WAIT);
      for (StreamEntry signal : entries.getOrDefault(signals, List.of())) {
        lastSignalId = signal.id();
        signalledEpochIds.add(signal.getString(0));
      }
      for (Read read : reads) {
        List<StreamEntry> events = entries.getOrDefault(read.stream, List.of());
        if (!read.dispatchEntries(events)) {
          connection.abort();
          return MAX_READ_WAIT;
        }
        if (events.size() == RedisConnection.MAX_STREAM_ENTRIES) {
          signalledEpochIds.add(read.epoch.getId());
        }
      }
      return Duration.ZERO;
    } catch (RedisException _) {
      return MAX_READ_WAIT;
    }
  }
}
