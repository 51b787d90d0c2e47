package dev.picket.internal.cluster;

import dev.picket.internal.redis.RedisConnection;
import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.TaskExecutor;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An instance's connections to one Redis primary, and their threads. All partitions on that primary
 * share them: one for scripts, one for heartbeats and revocations, and one for events.
 */
final class Shard {
  final ScriptChannel channel;
  final HeartbeatTask heartbeat;

  private final TaskExecutor executor;
  private final RedisConnection scriptConnection;
  private final RedisConnection heartbeatConnection;
  private final RedisConnection eventConnection;

  /** In the order of their indexes. */
  private volatile List<Partition> partitions = List.of();

  private @Nullable PeriodicTask heartbeatTask;
  private @Nullable PeriodicTask eventTask;
  private boolean stopped;

  Shard(RedisTransport transport, String address, TaskExecutor executor, Clock clock) {
    this.executor = executor;
    scriptConnection = transport.createConnection(address);
    heartbeatConnection = transport.createConnection(address);
    eventConnection = transport.createConnection(address);
    channel = new ScriptChannel(scriptConnection, executor);
    heartbeat = new HeartbeatTask(this, heartbeatConnection, clock);
  }

  List<Partition> getPartitions() {
    return partitions;
  }

  void setPartitions(List<Partition> current) {
    partitions = current;
    if (current.stream().anyMatch(partition -> partition.eventReader.hasSubscriptions())) {
      pollEvents();
    }
  }

  /**
   * Returns the first available partition, or null. A blocking read cannot span slots, so each
   * instance blocks on the anchor's streams, and messages about the other partitions go there.
   */
  @Nullable Partition findAnchor() {
    for (Partition partition : partitions) {
      if (partition.membership.getInbox() != null) {
        return partition;
      }
    }
    return null;
  }

  synchronized void startHeartbeats() {
    if (heartbeatTask == null && !stopped) {
      heartbeatTask = executor.startPeriodicTask("heartbeat", heartbeat);
    }
  }

  /** Starts or wakes the thread that reads events, which exists only after the first listener. */
  synchronized void pollEvents() {
    if (eventTask != null) {
      eventTask.wakeUp();
    } else if (!stopped) {
      eventTask = executor.startPeriodicTask("events", new EventPollTask(this, eventConnection));
    }
  }

  void abortConnections() {
    List.of(scriptConnection, heartbeatConnection, eventConnection).forEach(RedisConnection::abort);
  }

  /** Stops the threads and waits for them. Scripts can still run. */
  void stopTasks() {
    List<PeriodicTask> tasks;
    synchronized (this) {
      stopped = true;
      tasks = Stream.of(heartbeatTask, eventTask).filter(Objects::nonNull).toList();
    }
    tasks.forEach(PeriodicTask::stop);
    heartbeat.stop();
    eventConnection.close();
    tasks.forEach(PeriodicTask::close);
    heartbeat.releaseMemberships();
  }

  void close() {
    scriptConnection.close();
    stopTasks();
  }
}
