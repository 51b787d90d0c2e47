package dev.picket.internal.namespace;

import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.PrimaryPermitTask;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.cluster.recovery.FailureLog;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.cluster.recovery.LocalFailureLog;
import dev.picket.internal.cluster.rows.RedisEntryStore;
import dev.picket.internal.cluster.rows.RedisRowWriter;
import dev.picket.internal.redis.PrimaryQuorum;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.TaskExecutor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Rows in Redis, for a namespace that has no Scylla. */
final class RedisStorage implements RowStorage {
  private final Partitioned<Partition> partitions;
  private final @Nullable PrimaryQuorum quorum;
  private final Clock clock;

  private final FailureLog failureLog;

  RedisStorage(
      Partitioned<Partition> partitions,
      @Nullable PrimaryQuorum quorum,
      InDoubtRegistry inDoubt,
      Clock clock) {
    this.partitions = partitions;
    this.quorum = quorum;
    this.clock = clock;

    failureLog = new LocalFailureLog(inDoubt, partitions, clock);
  }

  @Override
  public RedisEntryStore getRows(Partition partition) {
    return new RedisEntryStore(partition.session, partition.leaseState);
  }

  /** Locks are granted at {@code maxmemory}, so that removals can free memory. */
  @Override
  public LockService createLockService(Partition partition) {
    return new LockService(
        partition,
        partition.leaseState.getRedisHealth(),
        Script.LOCK_KEYS_ALLOWING_OOM,
        epoch -> {
          throw new IllegalStateException("Epoch %s limits its tokens".formatted(epoch.getId()));
        },
        new RedisRowWriter(partition.session, partition.leaseState, partition.operations, clock));
  }

  @Override
  public @Nullable String getScyllaProblem() {
    return null;
  }

  @Override
  public FailureLog getFailureLog() {
    return failureLog;
  }

  /** The rows use the connections of the instance's other scripts. */
  @Override
  public void connect() {}

  @Override
  public List<PeriodicTask> startTasks(TaskExecutor executor) {
    return List.of(
        executor.startPeriodicTask("permits", new PrimaryPermitTask(partitions, quorum, clock)));
  }

  @Override
  public List<String> listInstances() {
    Set<String> names = new LinkedHashSet<>();
    for (Partition partition : partitions.all()) {
      names.addAll(Member.readAll(partition, partition.leaseState.awaitWritableEpoch()).keySet());
    }
    return List.copyOf(names);
  }

  @Override
  public SortedSet<String> listCaches() {
    SortedSet<String> caches = new TreeSet<>();
    partitions.all().forEach(partition -> caches.addAll(getRows(partition).listCaches()));
    return caches;
  }

  @Override
  public void dropNamespace(Runnable clearCaches) {
    clearCaches.run();
  }

  @Override
  public void close() {
    if (quorum != null) {
      quorum.close();
    }
  }
}
