package dev.picket.internal.cluster;

import dev.picket.internal.config.RedisSettings;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.redis.RedisErrorClassifier;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.TaskExecutor;
import dev.picket.internal.util.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Assigns each partition to the {@link Shard} of its primary. It moves a partition only after its
 * heartbeat has failed, so a node with an outdated view of the cluster cannot disturb the others.
 */
public final class ShardRouter implements PeriodicTask.Iteration {
  private static final Duration PERIOD = Duration.ofMillis(250);
  private static final Duration SENTINEL_POLL_PERIOD = Duration.ofSeconds(1);

  private final RedisSettings settings;
  private final RedisTransport transport;
  private final Partitioned<Partition> partitions;
  private final TaskExecutor executor;
  private final Clock clock;
  private final Map<String, Shard> shardsByAddress = new ConcurrentHashMap<>();
  private volatile @Nullable PeriodicTask task;
  private volatile boolean closed;

  public ShardRouter(
      RedisSettings settings,
      RedisTransport transport,
      Partitioned<Partition> partitions,
      TaskExecutor executor,
      Clock clock) {
    this.settings = settings;
    this.transport = transport;
    this.partitions = partitions;
    this.executor = executor;
    this.clock = clock;
  }

  /** Starts the heartbeats. It throws for invalid settings, but not for an outage. */
  public void join() {
    Partition first = partitions.get(0);
    try {
      assignPartitions(partitions.all());
      if (first.session.shard instanceof Shard shard) {
        shard.heartbeat.join(first);
      }
    } catch (RedisException e) {
      RedisErrorClassifier.checkConfiguration(e, settings);
      partitions.all().forEach(partition -> partition.membership.markDown(e));
      shardsByAddress.values().forEach(Shard::abortConnections);
    }
    shardsByAddress.values().forEach(Shard::startHeartbeats);
    if (settings.topology() != RedisTopology.SINGLE) {
      task = executor.startPeriodicTask("topology", this);
    }
  }

  @Override
  public Duration run() {
    if (settings.topology() == RedisTopology.SENTINEL) {
      transport.pollSentinel();
      return SENTINEL_POLL_PERIOD;
    }
    List<Partition> failed =
        Lists.filter(partitions.all(), partition -> partition.membership.getInbox() == null);
    if (!failed.isEmpty()) {
      try {
        assignPartitions(failed);
        shardsByAddress.values().forEach(Shard::startHeartbeats);
      } catch (RedisException _) {
        // The partitions keep their shards, and the next iteration tries again.
      }
      transport.rotateSeedNodes();
    }
    return PERIOD;
  }

  private void assignPartitions(List<Partition> unassigned) {
    IntFunction<@Nullable String> primaries = transport.findPrimaries();
    List<Shard> unused = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      for (Partition partition : unassigned) {
        int slot = partition.session.keys.slot;
        if (primaries.apply(slot) instanceof String address) {
          partition.session.shard =
              shardsByAddress.computeIfAbsent(
                  address, _ -> new Shard(transport, address, executor, clock));
        } else if (partition.session.shard == null) {
          partition.membership.markDown(
              new IllegalStateException("No node of the cluster serves slot " + slot));
        }
      }
      for (Shard shard : shardsByAddress.values()) {
        shard.setPartitions(
            Lists.filter(partitions.all(), partition -> shard.equals(partition.session.shard)));
        if (shard.getPartitions().isEmpty()) {
          unused.add(shard);
        }
      }
      shardsByAddress.values().removeAll(unused);
    }
    unused.forEach(Shard::close);
  }

  /** Ends the leases, and then the memberships, so that no writer waits for this instance. */
  public void leave(Membership.LeaveMode mode) {
    synchronized (this) {
      closed = true;
    }
    Map<Partition, Epoch> lastEpochs = new HashMap<>();
    for (Partition partition : partitions.all()) {
      if (partition.leaseState.getCurrentEpoch() instanceof Epoch epoch) {
        lastEpochs.put(partition, epoch);
      }
      partition.leaseState.close();
    }
    List.copyOf(shardsByAddress.values()).forEach(Shard::stopTasks);
    Tasks.runForEach(
        List.copyOf(lastEpochs.entrySet()),
        executor,
        last -> last.getKey().membership.leave(last.getValue(), mode));
    if (task instanceof PeriodicTask started) {
      started.close();
    }
  }
}
