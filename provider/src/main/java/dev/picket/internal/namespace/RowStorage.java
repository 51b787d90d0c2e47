package dev.picket.internal.namespace;

import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.cluster.recovery.FailureLog;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.TaskExecutor;
import java.util.List;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** What differs between the two shared modes: where the rows are, and who permits an epoch. */
sealed interface RowStorage extends AutoCloseable permits ScyllaStorage, RedisStorage {
  EntryStore getRows(Partition partition);

  /** Returns the locks of {@code partition}, with the writer of its rows. */
  LockService createLockService(Partition partition);

  /** Returns why Scylla is unavailable, or null. */
  @Nullable String getScyllaProblem();

  FailureLog getFailureLog();

  /**
   * Connects, while the instance joins in Redis. It throws for invalid settings, not for an outage.
   */
  void connect();

  List<PeriodicTask> startTasks(TaskExecutor executor);

  List<String> listInstances();

  /** Returns the names of the caches that have rows. */
  SortedSet<String> listCaches();

  /** Deletes what belongs to the namespace, once {@code clearCaches} has deleted its rows. */
  void dropNamespace(Runnable clearCaches);

  /** Called after the leases have ended and the tasks have been stopped. */
  @Override
  void close();
}
