package dev.picket.internal.cluster.recovery;

import static java.util.stream.Collectors.toSet;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.InDoubtException;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Marks the targets of failed writes in doubt, and publishes that to the other instances. */
public final class FailedWriteReporter {
  /** Covers the detection of an outage, and then the end of every permit and lease. */
  private static final Duration INVALIDATION_TIMEOUT = Duration.ofSeconds(6);

  private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(50);

  private final Partitioned<LockService> partitions;
  private final InDoubtRegistry inDoubt;
  private final FailureLog failureLog;

  /** The records that {@link #reportFailure} is publishing, which may yet get an abandoned lock. */
  private final Set<InDoubtRecord> reporting = ConcurrentHashMap.newKeySet();

  public FailedWriteReporter(
      Partitioned<LockService> partitions, InDoubtRegistry inDoubt, FailureLog failureLog) {
    this.partitions = partitions;
    this.inDoubt = inDoubt;
    this.failureLog = failureLog;
  }

  /**
   * Marks one cache's targets in doubt on each server that is up, so that they are misses on other
   * instances too, which can repair them if this one dies. Each must be in a single partition.
   *
   * @return the exception to throw in place of {@code failure}
   */
  public InDoubtException reportFailure(List<Target> targets, CacheUnavailableException failure) {
    List<InDoubtRecord> reported = new ArrayList<>(targets.size());
    // In batches, so that a large bulk write does not fill inDoubt with unstored records.
    for (List<Target> batch : Batches.of(targets)) {
      Map<Target, InDoubtRecord> records = new LinkedHashMap<>();
      for (Target target : batch) {
        // In this order, a fetch either sees the record or loses its placeholder.
        InDoubtRecord record = inDoubt.add(target);
        reporting.add(record);
        getLocks(record.target()).partition().nearCaches.invalidate(record.target());
        if (records.put(record.target(), record) instanceof InDoubtRecord replaced) {
          reporting.remove(replaced);
        }
      }
      try {
        splitIntoBatches(records.values()).forEach(this::publishRecords);
      } finally {
        records.values().forEach(reporting::remove);
      }
      reported.addAll(records.values());
    }
    return new InDoubtException(failure, () -> awaitInvalidation(reported));
  }

  private void publishRecords(List<InDoubtRecord> batch) {
    Consumer<List<InDoubtRecord>> store = failureLog.prepareToStore(batch);
    store.accept(tryAbandon(batch));
  }

  /** Stores the unstored records, except those that an abandoned lock represents. */
  public void storePending() {
    splitIntoBatches(findPending())
        .forEach(batch -> failureLog.prepareToStore(batch).accept(batch));
  }

  /** As {@link #storePending}, but first tries to give each record an abandoned lock. */
  public void publishPending() {
    splitIntoBatches(findPending()).forEach(this::publishRecords);
    if (findPending() instanceof List<InDoubtRecord> lost && !lost.isEmpty()) {
      System.getLogger(FailedWriteReporter.class.getName())
          .log(
              System.Logger.Level.WARNING,
              "Closing with %d failed writes that no server has recorded: their older values may still be served. Clear cache '%s'"
                  .formatted(lost.size(), lost.getFirst().target().cache()));
    }
  }

  private List<InDoubtRecord> findPending() {
    return Lists.filter(
        inDoubt.getUnstored(),
        record ->
            !record.isAbandonedIn(
                    getLocks(record.target()).partition().leaseState.getReadableEpoch())
                && !reporting.contains(record));
  }

  private LockService getLocks(Target target) {
    return partitions.select(target).getFirst();
  }

  private List<List<InDoubtRecord>> splitIntoBatches(Collection<InDoubtRecord> records) {
    return partitions.splitIntoBatches(records, InDoubtRecord::target);
  }

  /** Revokes the targets in Redis, and returns the records that must still be stored. */
  private List<InDoubtRecord> tryAbandon(List<InDoubtRecord> batch) {
    LockService locks = getLocks(batch.getFirst().target());
    LeaseState leaseState = locks.partition().leaseState;
    if (!(leaseState.getCurrentEpoch() instanceof Epoch epoch) || !epoch.hasBeenActivated()) {
      return batch;
    }
    try {
      List<Target> abandoned =
          locks.revokeAndMarkInDoubt(epoch, Lists.map(batch, InDoubtRecord::target));
      if (!epoch.equals(leaseState.getReadableEpoch())) {
        return batch;
      }
      // These are not stored, since that would remove the entry of the write that repairs the lock.
      Lists.filter(batch, record -> abandoned.contains(record.target()))
          .forEach(record -> inDoubt.markAbandoned(record, epoch));
      return Lists.filter(batch, record -> !abandoned.contains(record.target()));
    } catch (CacheUnavailableException _) {
      return batch;
    }
  }

  /**
   * Blocks until each record's revocation has been acknowledged or the record has been repaired, or
   * until no other instance can have a lease.
   */
  private void awaitInvalidation(List<InDoubtRecord> reported) {
    var deadline = Deadline.after(INVALIDATION_TIMEOUT);
    Set<String> names = reported.stream().map(InDoubtRecord::getName).collect(toSet());
    List<Target> targets = Lists.map(reported, InDoubtRecord::target);
    do {
      // A record of the whole cache may have replaced those of the keys.
      List<InDoubtRecord> pending =
          Lists.filter(
              inDoubt.findCovering(targets),
              record ->
                  (names.contains(record.getName()) || record.target().digest() == null)
                      && record.abandonedIn() == null);
      try {
        if (pending.isEmpty() || failureLog.isWaitOver(pending, INVALIDATION_TIMEOUT)) {
          return;
        }
        failureLog.refreshRecords(Batches.of(pending).getFirst());
      } catch (CacheUnavailableException _) {
        // The server may be back before the deadline.
      }
    } while (deadline.backOff(MAX_POLL_INTERVAL));
  }
}
