package dev.picket.internal.cluster.lock;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.RevocationSender;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.ScriptResult;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.internal.cluster.lock.RedisLock.Priority;
import dev.picket.internal.cluster.lock.RedisLock.Request;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockNesting;
import dev.picket.internal.util.LockTimeoutException;
import dev.picket.internal.util.ServerHealth;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Acquires write locks in one partition, retrying while they are busy and recovering abandoned
 * ones.
 *
 * @param rowHealth the health of the server that has the rows
 * @param keysScript the variant of {@code lock_keys.lua}, which decides whether it runs at {@code
 *     maxmemory}
 */
public record LockService(
    Partition partition,
    ServerHealth rowHealth,
    Script keysScript,
    Consumer<Epoch> onTokensExhausted,
    RowWriter rowWriter) {
  /** For an operation near the head of the queue. */
  private static final Duration MAX_BACKOFF = Duration.ofMillis(4);

  /** Makes the load of a queue's polling grow only with the logarithm of its length. */
  private static final Duration BACKOFF_PER_WAITER = Duration.ofNanos(300_000);

  /** The backoff is at least the time waited divided by this, which limits the load on Redis. */
  private static final int WAIT_PER_BACKOFF = 50;

  /**
   * After this wait an operation bypasses the queues. Its predecessor may be on a dead instance, or
   * wait for a lock whose holder needs, in a nested call, a key that this one holds in its JVM.
   */
  private static final Duration MAX_QUEUE_WAIT = Duration.ofSeconds(5);

  /** Returns a lock on those targets of {@code request} that its mode does not skip. */
  public RedisLock acquireLock(Request request, Deadline deadline) {
    var lock = new RedisLock(partition, keysScript, request);
    try {

      retryUntilAcquired(lock, request, deadline);
      return lock;
    } catch (RuntimeException | Error e) {
      lock.close();
      throw e;
    }
  }

  private void retryUntilAcquired(RedisLock lock, Request request, Deadline deadline) {
    long timeoutNanos = deadline.getRemainingNanos();
    // A new deadline, whose backoff excludes the wait in this instance's own queue.
    var backoff = Deadline.after(Duration.ofNanos(timeoutNanos));
    var scanDeadline = Deadline.after(Deadline.CALL_TIMEOUT);
    Priority priority =
        request.nesting() == LockNesting.NESTED ? Priority.NESTED : Priority.OUTERMOST;
    while (true) {
      rowHealth.checkAvailable();
      Epoch epoch = partition.leaseState.awaitWritableEpoch();

      ScriptResult.Success result = lock.tryAcquire(epoch, priority);
      ReplyReader reply = result.reply();
      long waitersAhead = 0;
      switch (result.status()) {
        case OK, NOTHING_TO_LOCK -> {
          return;
        }
        case SCANNING -> {
          // The search is no wait for another operation. A timeout would discard its progress.
          if (!scanDeadline.isExpired()) {
            backoff = Deadline.after(Duration.ofNanos(timeoutNanos));
            continue;
          }
        }
        case BUSY, STALE, LOST -> waitersAhead = reply.hasNext() ? reply.readLong() : 0;
        case NEEDS_REPAIR ->
            deleteTargets(Target.parseAll(lock.cache, reply.readString()), Mode.RECOVER, deadline);
        case NO_TOKENS -> onTokensExhausted.accept(epoch);
      }
      long waitedNanos = timeoutNanos - backoff.getRemainingNanos();
      if (priority == Priority.OUTERMOST && waitedNanos > MAX_QUEUE_WAIT.toNanos()) {
        priority = Priority.OVERDUE;
      }
      long nanos =
          Math.max(
              BACKOFF_PER_WAITER.toNanos() * (waitersAhead + 1),
              Math.min(waitedNanos / WAIT_PER_BACKOFF, MAX_BACKOFF.toNanos()));
      if (!backoff.backOff(Duration.ofNanos(nanos))) {
        throw createTimeoutException(request);
      }
    }
  }

  public static LockTimeoutException createTimeoutException(Request request) {
    return new LockTimeoutException(
        "Cache '%s' stayed locked by another call. Is an entry processor or CacheWriter stuck?"
            .formatted(request.targets().getFirst().cache()));
  }

  /** Whether the servers are up, and the epoch is active. */
  public boolean canWrite() {
    return rowHealth.isUp() && partition.leaseState.canLock();
  }

  public void clearCache(String cache) {
    deleteTargets(
        List.of(Target.ofCache(cache)), Mode.OVERWRITE, Deadline.after(Deadline.CALL_TIMEOUT));
  }

  /** Invalidates all fences of {@code cache}, after the writes in progress have completed. */
  public void invalidateFences(String cache) {
    var request = Request.of(List.of(Target.ofCache(cache)), Mode.OVERWRITE);
    try (RedisLock lock = acquireLock(request, Deadline.after(Deadline.CALL_TIMEOUT))) {
      // The lock may have replaced the abandoned lock of a failed clear, which it then completes.
      rowWriter.deleteAndUnlock(lock, lock.getTakenOverTargets());
    }
  }

  /** Deletes the rows of those {@code targets} that a lock in {@code mode} does not skip. */
  public void deleteTargets(List<Target> targets, Mode mode, Deadline deadline) {
    try (RedisLock lock = acquireLock(Request.of(targets, mode), deadline)) {
      if (lock.isHeld()) {
        rowWriter.deleteAndUnlock(lock, lock.getLockedTargets());
      }
    }
  }

  /**
   * Revokes one batch of a cache's targets without locking them, and gives them abandoned locks.
   *
   * @return the targets that now have one; another operation holds the locks of the others
   */
  public List<Target> revokeAndMarkInDoubt(Epoch epoch, List<Target> targets) {
    var call =
        partition.session.createCall(Script.MARK_IN_DOUBT, epoch, targets.getFirst().cache());
    ReplyReader reply = call.addTargets(targets).executeExpectingOk();
    Fence revocation = epoch.advanceTo(reply.readLong());
    targets.forEach(target -> partition.nearCaches.revoke(target, revocation));
    ReplyReader sharers = reply.readArray();
    Map<Target, Set<Long>> sharersByTarget = new HashMap<>();
    for (Target target : targets) {
      sharersByTarget.put(target, RevocationSender.parseOtherSharers(epoch, sharers.readString()));
    }
    partition.sender.revokeSharers(revocation, sharersByTarget);
    return Lists.filter(targets, _ -> reply.readBoolean());
  }
}
