package dev.picket.internal.cluster.recovery;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.cluster.lock.RedisLock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockNesting;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Deletes the rows of targets that are in doubt. A write that knows of a record deletes it before
 * locking its key, and a repair reads the record again under its own lock, so no repair removes the
 * entry of such a write.
 */
public final class InDoubtRecovery implements PeriodicTask.Iteration {
  private static final Duration PERIOD = Duration.ofMillis(250);

  /** A repair skips locked keys, so this bounds only its wait for a clear or for tokens. */
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(2);

  private static final Duration MAX_BACKOFF = Duration.ofMillis(10);

  private final Partitioned<LockService> partitions;
  private final InDoubtRegistry inDoubt;
  private final FailureLog failureLog;
  private final FailedWriteReporter reporter;
  private final Partitioned<Set<Target>> abandonedLocks;

  public InDoubtRecovery(
      Partitioned<LockService> partitions,
      InDoubtRegistry inDoubt,
      FailureLog failureLog,
      FailedWriteReporter reporter) {
    this.partitions = partitions;
    abandonedLocks = partitions.map(_ -> ConcurrentHashMap.newKeySet());
    this.inDoubt = inDoubt;
    this.failureLog = failureLog;
    this.reporter = reporter;
  }

  /** Locks one partition's keys for a write, after repairing those that are in doubt. */
  public RedisLock repairAndLock(RedisLock.Request request, Deadline deadline) {
    while (!inDoubt.isEmpty()) {
      List<Target> covering =
          Lists.map(inDoubt.findCovering(request.targets()), InDoubtRecord::target);
      if (covering.isEmpty()) {
        break;
      }
      // Fails fast in an outage, before any record is read.
      covering.stream()
          .flatMap(target -> partitions.select(target).stream())
          .forEach(locks -> locks.partition().leaseState.awaitWritableEpoch());
      splitIntoBatches(covering).forEach(batch -> repairBatch(batch, request.nesting(), deadline));
      if (!inDoubt.findRecords(covering).isEmpty() && !deadline.backOff(MAX_BACKOFF)) {
        throw LockService.createTimeoutException(request);
      }
    }
    return partitions
        .get(requireNonNull(request.targets().getFirst().digest()))
        .acquireLock(request, deadline);
  }

  /**
   * Ends the records of one cache's keys that another instance has repaired, unless there is an
   * outage.
   */
  public void tryRefresh(List<Target> keys) {
    if (!inDoubt.isEmpty()) {
      runIgnoringOutage(() -> failureLog.refreshRecords(inDoubt.findCovering(keys)));
    }
  }

  /** Queues the repair of an abandoned lock that a heartbeat has found. */
  public void addAbandonedLock(int partitionIndex, Target target) {
    abandonedLocks.get(partitionIndex).add(target);
  }

  /** Whether the servers of {@code target} are up, and the epochs of its partitions are active. */
  public boolean canWrite(Target target) {
    return partitions.select(target).stream().allMatch(LockService::canWrite);
  }

  @Override
  public Duration run() {
    if (partitions.all().stream().anyMatch(locks -> locks.rowHealth().isUp())) {
      reporter.storePending();
      runIgnoringOutage(failureLog::loadRecords);
      for (List<Target> batch : shuffleBatches(inDoubt.getTargets())) {
        if (canWrite(batch.getFirst())) {
          runIgnoringOutage(
              () -> repairBatch(batch, LockNesting.OUTERMOST, Deadline.after(LOCK_TIMEOUT)));
        }
      }
    }
    partitions.all().forEach(this::recoverAbandonedLocks);
    return PERIOD;
  }

  private void recoverAbandonedLocks(LockService locks) {
    Set<Target> reported = abandonedLocks.get(locks.partition().index);
    // Later heartbeats report the unrepaired ones again.
    List<Target> abandoned = List.copyOf(reported);
    abandoned.forEach(reported::remove);
    for (List<Target> batch : shuffleBatches(abandoned)) {
      if (locks.canWrite()) {
        runIgnoringOutage(
            () -> locks.deleteTargets(batch, RedisLock.Mode.RECOVER, Deadline.after(LOCK_TIMEOUT)));
      }
    }
  }

  /** Every instance runs repairs, so a random order reduces contention. */
  private List<List<Target>> shuffleBatches(List<Target> targets) {
    List<List<Target>> batches = new ArrayList<>(splitIntoBatches(targets));
    Collections.shuffle(batches);
    return batches;
  }

  private List<List<Target>> splitIntoBatches(List<Target> targets) {
    return partitions.splitIntoBatches(new LinkedHashSet<>(targets), target -> target);
  }

  /** Repairs those of the targets that are still in doubt, and that no other call has locked. */
  private void repairBatch(List<Target> batch, LockNesting nesting, Deadline deadline) {
    List<Target> targets =
        findCurrentRecords(batch).stream().map(InDoubtRecord::target).distinct().toList();
    if (targets.isEmpty()) {
      return;
    }
    var request = RedisLock.Request.of(targets, RedisLock.Mode.REPAIR, nesting);
    Iterator<LockService> remaining = partitions.select(targets.getFirst()).iterator();
    List<InDoubtRecord> repaired = repairInPartition(remaining.next(), request, deadline);
    // The whole cache of an earlier release or another partition count is in every partition.
    while (remaining.hasNext() && !repaired.isEmpty()) {
      var alsoRepaired =
          Lists.map(
              repairInPartition(remaining.next(), request, deadline), InDoubtRecord::controlRecord);
      repaired = Lists.filter(repaired, record -> alsoRepaired.contains(record.controlRecord()));
    }
    if (!repaired.isEmpty()) {
      failureLog.deleteRecords(repaired);
    }
  }

  /** Returns the records that no longer apply to the partition of {@code locks}. */
  private List<InDoubtRecord> repairInPartition(
      LockService locks, RedisLock.Request request, Deadline deadline) {
    try (RedisLock lock = locks.acquireLock(request, deadline)) {
      if (!lock.isHeld()) {
        return List.of();
      }
      List<InDoubtRecord> records = findCurrentRecords(lock.getLockedTargets());
      // A record whose abandoned lock is gone has been repaired, and the key perhaps written since.
      Set<Target> stale = new LinkedHashSet<>(lock.getTakenOverTargets());
      Lists.filter(records, record -> !record.isAbandonedIn(lock.getEpoch()))
          .forEach(record -> stale.add(record.target()));
      locks.rowWriter().deleteAndUnlock(lock, List.copyOf(stale));
      return records;
    }
  }

  private List<InDoubtRecord> findCurrentRecords(List<Target> targets) {
    failureLog.refreshRecords(inDoubt.findRecords(targets));
    return inDoubt.findRecords(targets);
  }

  private static void runIgnoringOutage(Runnable task) {
    try {
      task.run();
    } catch (CacheUnavailableException _) {
      // The targets stay in doubt, and the next iteration tries again.
    }
  }
}
